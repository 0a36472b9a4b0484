"""The class that is running, if any, the screens that watch it, and those that have ended."""

import asyncio
import contextlib
import threading
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator
from typing import Any

from clip_lab import limits
from clip_lab.errors import LabError, NotReady
from clip_lab.files import cache_dir, digest, read_cached, write_cached
from clip_lab.web.events import Event
from clip_lab.web.live.state import LiveClass

PRESENTER = "presenter"  # in place of a member's id, for the projector and the remote
EVERYONE = "everyone"
_PRESENTER_PAUSE_SECONDS = 0.2  # a burst of votes is drawn once
_REDRAW_SECONDS = 2  # for how many are waiting, which is no change to the class
_LONGEST_IDLE_SECONDS = 6 * 3600
Screen = dict[str, Any]  # its parts by name


def member_id(code: str, owner: str) -> str:
    """It must not give the owner's name away, nor be the same in another class."""
    return digest(code, owner)


class LiveClasses:
    """The class is read and changed only with the lock held, and never for long."""

    def __init__(self) -> None:
        self.current: LiveClass | None = None
        # Their codes outlast a restart, so that a device which missed the end brings none back.
        self._ended_file = cache_dir() / "ended-classes.json"
        self.ended: deque[str] = deque(read_cached(self._ended_file) or (), maxlen=100)
        self.lock = threading.RLock()
        self._watching: dict[Callable[[], object], str] = {}  # how to wake a screen -> whose it is

    def find(self, code: str) -> LiveClass:
        if self.current and self.current.code == code:
            return self.current
        if code in self.ended:
            raise LabError("This class has ended.")
        raise NotReady("Waiting for the presenter.")

    @contextlib.contextmanager
    def changing(self, concerns: str = PRESENTER) -> Iterator[None]:
        """The presenter's screens hear of every change, and a phone of those that concern it."""
        with self.lock:
            yield
            for wake, whose in self._watching.items():
                if whose in (concerns, PRESENTER) or concerns == EVERYONE:
                    wake()

    def end(self, code: str) -> None:
        """Also one that is waiting to be resumed."""
        with self.changing(EVERYONE):
            if code not in self.ended:
                self.ended.append(code)
                write_cached(self._ended_file, list(self.ended))
            if self.current and self.current.code == code:
                self.current = None

    def expire(self) -> None:
        with self.lock:
            if self.current and time.monotonic() - self.current.moved_at > _LONGEST_IDLE_SECONDS:
                self.end(self.current.code)

    def forget(self, owner: str) -> None:
        with self.changing():
            if self.current:
                self.current.forget(member_id(self.current.code, owner))

    async def watch(self, whose: str, draw: Callable[[], Screen]) -> AsyncGenerator[Event, None]:
        """A screen, and from then on the parts of it that change. In between, it only sleeps."""
        loop, changed, shown = asyncio.get_running_loop(), asyncio.Event(), Screen()

        def wake() -> None:
            loop.call_soon_threadsafe(changed.set)

        with self.lock:
            if whose != PRESENTER and len(self._watching) >= 2 * limits.CLASS_MEMBERS:
                return  # the phone tries again
            self._watching[wake] = whose
        try:
            while True:
                changed.clear()
                with self.lock:
                    screen = draw()
                if new := {name: it for name, it in screen.items() if shown.get(name, ...) != it}:
                    shown |= new
                    yield {"type": "state", **new}
                if whose == PRESENTER:
                    await asyncio.sleep(_PRESENTER_PAUSE_SECONDS)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(
                        changed.wait(), _REDRAW_SECONDS if whose == PRESENTER else None
                    )
        finally:
            with self.lock:
                del self._watching[wake]
