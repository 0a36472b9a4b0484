"""How long jobs report. A callback that raises `Stopped` stops the job at its next step."""

import time
from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is being done, steps done, steps in all


def silent(stage: str, done: int, total: int) -> None:
    """The callback for callers who do not watch."""


def is_long(steps: int) -> bool:
    """Whether a job of so many pictures or texts takes more than a few seconds."""
    return steps > 12


def part_of(progress: Progress, name: str, part: int, parts: int, steps: int) -> Progress:
    """`progress` for one of a job's `parts`, counted from 0, so that it tells of the whole job."""
    furthest = 0

    def report(_stage: str, done: int, total: int) -> None:
        nonlocal furthest
        if total:  # it counts only what is left to do, and may do so in several passes
            whole = max(total, steps)
            furthest = max(furthest, (whole - total + done) * steps // whole)
        progress(name, part * steps + furthest, parts * steps)

    return report


def time_left(seconds: float) -> str:
    amount = f"{seconds / 60:.0f} min" if seconds >= 90 else f"{max(seconds, 1):.0f} s"
    return f"about {amount} left"


class Stopwatch:
    """Turns progress calls into a sentence with the time left."""

    def __init__(self) -> None:
        self._total = self._done = 0
        self._start = (0.0, 0)

    def describe(self, stage: str, done: int, total: int) -> str:
        now = time.monotonic()
        if total != self._total or done < self._done or done <= self._start[1]:  # another job
            self._start = now, done
        self._total, self._done = total, done
        started, done_then = self._start
        sentence = f"{stage}: {done:,} of {total:,}" if total else stage
        if done_then < done < total:
            left = (now - started) / (done - done_then) * (total - done)
            sentence += f", {time_left(left)}"
        return sentence
