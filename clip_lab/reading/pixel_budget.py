"""How many pixels may be decoded at once. Sixty phone photos together would not fit in memory."""

import contextlib
import threading
from collections.abc import Iterator

SMALL = 4_000_000  # these never wait
LARGEST_SHARE = 70_000_000  # so one huge picture leaves room for two from a phone, and no other
WHOLE = 100_000_000


class PixelBudget:
    def __init__(self) -> None:
        self._left = WHOLE
        self._waiting: list[int] = []
        self._changed = threading.Condition()

    @contextlib.contextmanager
    def spending(self, pixels: int) -> Iterator[None]:
        """Waits for room. The smallest picture goes first."""
        if pixels <= SMALL:
            yield
            return
        share = min(pixels, LARGEST_SHARE)
        with self._changed:
            self._waiting.append(share)
            try:
                self._changed.wait_for(lambda: share == min(self._waiting) <= self._left)
            finally:
                self._waiting.remove(share)
                self._changed.notify_all()
            self._left -= share
        try:
            yield
        finally:
            with self._changed:
                self._left += share
                self._changed.notify_all()
