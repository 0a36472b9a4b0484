"""Whose turn it is. A lane runs the model at full speed; everyone else waits in line."""

import atexit
import concurrent.futures
import itertools
import threading
import weakref
from collections.abc import Callable, Hashable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

# A caller sets this to hear how many are ahead while it waits. By raising, it leaves the line.
on_wait: ContextVar[Callable[[int], None] | None] = ContextVar("on_wait", default=None)


@dataclass(order=True)
class _Job:
    priority: int
    ticket: int  # one for each call to `run`, so a place counts people, not pictures
    key: Hashable = field(compare=False)
    work: Callable[[], Any] = field(compare=False)
    future: concurrent.futures.Future[Any] = field(compare=False)
    waiters: int = field(compare=False, default=0)

    @property
    def has_started(self) -> bool:
        return self.future.running() or self.future.done()


class Lane:
    """Runs `at_once` jobs at a time, lowest priority number first. Equal keys share one run."""

    def __init__(self, name: str) -> None:
        self.at_once = 1
        self._name = name
        self._changed = threading.Condition()
        self._jobs: dict[Hashable, _Job] = {}  # waiting or running
        self._tickets = itertools.count()
        self._workers: set[threading.Thread] = set()
        self._is_held = False
        _lanes.add(self)

    @property
    def length(self) -> int:
        """How many jobs are running or waiting."""
        return len(self._jobs)

    def run(self, jobs: Sequence[tuple[Hashable, Callable[[], Any]]], priority: int = 0) -> list:
        """The jobs' results, in order."""
        with self._changed:
            if threading.current_thread() is threading.main_thread():
                self._is_held = False  # a later exit handler may still use the model
            ticket = next(self._tickets)
            mine = [
                self._jobs.setdefault(
                    key, _Job(priority, ticket, key, work, concurrent.futures.Future())
                )
                for key, work in jobs
            ]
            for job in mine:
                job.waiters += 1
            while len(self._workers) < self.at_once:
                worker = threading.Thread(target=self._work, name=self._name, daemon=True)
                worker.start()
                self._workers.add(worker)
            self._changed.notify_all()
        report = on_wait.get()
        try:
            while concurrent.futures.wait([job.future for job in mine], timeout=0.2).not_done:
                if report:
                    report(self._place(max(mine)))
        finally:
            self._leave(mine)
        return [job.future.result() for job in mine]

    def wait_until_idle(self, timeout: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._jobs, timeout)

    def hold(self, timeout: float) -> None:
        """Let the running jobs end, and start no other."""
        with self._changed:
            self._is_held = True
            self._changed.wait_for(
                lambda: not any(job.future.running() for job in self._jobs.values()), timeout
            )

    def is_current_thread(self) -> bool:
        return threading.current_thread() in self._workers

    def _leave(self, jobs: list[_Job]) -> None:
        with self._changed:
            for job in jobs:
                job.waiters -= 1
                if not job.waiters and job.future.cancel():  # which fails once it has started
                    del self._jobs[job.key]
            self._changed.notify_all()

    def _place(self, job: _Job) -> int:
        with self._changed:
            return len({other.ticket for other in self._jobs.values() if other < job})

    def _next(self) -> _Job | None:
        waiting = (job for job in self._jobs.values() if not job.has_started)
        return None if self._is_held else min(waiting, default=None)

    def _work(self) -> None:
        while True:
            with self._changed:
                # An idle lane lets its thread go, and with it the model it refers to.
                if not (job := self._changed.wait_for(self._next, timeout=600)):
                    self._workers.remove(threading.current_thread())
                    return
                job.future.set_running_or_notify_cancel()
            try:
                job.future.set_result(job.work())
            except Exception as error:
                job.future.set_exception(error)
            with self._changed:
                del self._jobs[job.key]
                self._changed.notify_all()


_lanes: weakref.WeakSet[Lane] = weakref.WeakSet()


@atexit.register
def _hold_all() -> None:
    """Python ends daemon threads where they stand, and inside torch that aborts the process."""
    for lane in list(_lanes):
        lane.hold(timeout=30)
