"""Two requests to glibc that keep a server's memory level. Other systems ignore them."""

import contextlib
import ctypes

_M_ARENA_MAX = -8


def share_two_heaps() -> None:
    """Threads otherwise get up to eight heaps a core, each with gaps that no other can fill.

    Call it before threads start.
    """
    _ask_glibc("mallopt", _M_ARENA_MAX, 2)


def return_free_memory() -> None:
    """glibc keeps what has been freed, a few hundred megabytes, unless asked."""
    _ask_glibc("malloc_trim", 0)


def _ask_glibc(function: str, *arguments: int) -> None:
    with contextlib.suppress(OSError, AttributeError):
        getattr(ctypes.CDLL("libc.so.6"), function)(*arguments)
