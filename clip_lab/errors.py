"""Failures that a user can act on. Their text is shown as it is, never with a traceback."""

# For the public page. A cause can name the server's folders, or someone's files.
SEE_THE_LOG = "The lab's log says why."


class LabError(Exception):
    """Something is wrong with the input or the machine; the message names the cause."""


class PictureError(LabError):
    """A file that cannot be read as a picture."""


class Stopped(Exception):
    """Nobody wants the result any more. A progress callback raises it to end a long job."""


class NotReady(Exception):
    """Nothing is wrong, and asking again later will work. The message says what is awaited."""


def first_line(error: BaseException) -> str:
    """A library's exception, short enough to end one of our sentences."""
    lines = str(error).strip().splitlines()
    return lines[0][:200].rstrip(".") if lines else type(error).__name__
