"""How long jobs report. A callback that raises `Cancelled` stops the job at its next step."""

import time
from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all


def silent(stage: str, done: int, total: int) -> None:
    """The callback for callers who do not watch."""


def renamed(progress: Progress, name: str) -> Progress:
    """`progress`, with a job's own name for the stage."""
    return lambda _stage, done, total: progress(name, done, total)


class Stopwatch:
    """Turns progress calls into a sentence with the time left."""

    def __init__(self) -> None:
        self._stage = ""
        self._start = (0.0, 0)

    def describe(self, stage: str, done: int, total: int) -> str:
        now = time.monotonic()
        if stage != self._stage or done <= self._start[1]:
            self._stage, self._start = stage, (now, done)
        started, done_then = self._start
        sentence = f"{stage}: {done:,} of {total:,}"
        if done_then < done < total:
            left = (now - started) / (done - done_then) * (total - done)
            amount = f"{left / 60:.0f} min" if left >= 90 else f"{max(left, 1):.0f} s"
            sentence += f", about {amount} left"
        return sentence
