"""What belongs to one visitor, and the desk that keeps the queue fair."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from cachetools import TTLCache

from clip_lab.errors import LabError
from clip_lab.experiments.toy import Space
from clip_lab.gallery.index import Index
from clip_lab.ui.turns import Turn

KEEP_UPLOADS_SECONDS = 58 * 60  # swept often, so within the hour
KEEP_SETTINGS_SECONDS = 4 * 3600
MOST_VISITORS = 400
MOST_REQUESTS = 160
MOST_FROM_ONE_ADDRESS = 120  # a whole class may share an address
MOST_FROM_ONE_VISITOR = 6


@dataclass
class Visitor:
    """One open page. All of this is in memory only, and no other visitor can name it."""

    settings: dict[str, dict[str, Any]] = field(default_factory=dict)  # by tab
    ran: dict[str, dict[str, Any]] = field(default_factory=dict)  # the last that gave a result
    boxes: dict[str, dict[str, Any]] = field(default_factory=dict)  # see boxes.py
    turns: dict[str, Turn] = field(default_factory=dict)  # the newest request for each tab
    uploads: dict[str, bytes] = field(default_factory=dict)  # by tab, re-encoded without metadata
    gallery: Index | None = None
    vectors: Space | None = None
    first_upload: float | None = None  # when the oldest of the three above arrived

    def forget_uploads(self) -> None:
        self.uploads, self.gallery, self.vectors, self.first_upload = {}, None, None, None


class Desk:
    def __init__(self) -> None:
        self._visitors: TTLCache[str, Visitor] = TTLCache(MOST_VISITORS, KEEP_SETTINGS_SECONDS)
        self._waiting: Counter[tuple[str, str]] = Counter()
        self._lock = threading.Lock()

    def visitor(self, session: str) -> Visitor:
        with self._lock:
            visitor = self._visitors[session] = self._visitors.get(session) or Visitor()
            return visitor

    def forget_old_uploads(self) -> None:
        oldest = time.monotonic() - KEEP_UPLOADS_SECONDS
        with self._lock:
            for visitor in list(self._visitors.values()):
                if visitor.first_upload is not None and visitor.first_upload < oldest:
                    visitor.forget_uploads()

    @contextlib.contextmanager
    def admit(self, session: str, address: str) -> Iterator[None]:
        shares = {
            ("visitor", session): MOST_FROM_ONE_VISITOR,
            ("address", address): MOST_FROM_ONE_ADDRESS,
            ("everyone", ""): MOST_REQUESTS,
        }
        with self._lock:
            if any(self._waiting[who] >= most for who, most in shares.items()):
                raise LabError("The lab is busy, try again in a moment.")
            self._waiting += Counter(shares.keys())
        try:
            yield
        finally:
            with self._lock:
                self._waiting -= Counter(shares.keys())


def identify(request: Any) -> tuple[str, str]:
    """(session, address). Cookies are no use in a course hub's frame, so a session is a page."""
    forwarded = request.headers.get("x-forwarded-for", "").partition(",")[0].strip()
    address = forwarded or (request.client.host if request.client else "")
    return request.session_hash or address, address
