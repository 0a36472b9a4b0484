"""Results that were rendered for one visitor, or ahead of all, and may be shown to anyone."""

import threading
from collections.abc import Hashable

from cachetools import LRUCache

from clip_lab.views.common.settings import Settings

MOST_CHARACTERS = 16 * 2**20


class SharedViews:
    """Keyed by what they show, so another gallery's becoming ready costs none of them."""

    def __init__(self) -> None:
        self._ahead: dict[Hashable, str] = {}  # no crowd of other views pushes these out
        self._recent: LRUCache[Hashable, str] = LRUCache(MOST_CHARACTERS, getsizeof=len)
        self._completed: LRUCache[Hashable, Settings] = LRUCache(2048)
        self._lock = threading.Lock()

    def get(self, key: Hashable, only_ahead: bool = False) -> str:
        """One that was rendered for a visitor may have taken the fast path."""
        with self._lock:
            return self._ahead.get(key, "" if only_ahead else self._recent.get(key, ""))

    def put(self, key: Hashable, html: str, is_ahead: bool) -> None:
        with self._lock:
            if is_ahead:
                self._ahead[key] = html
            elif key not in self._ahead and len(html) <= MOST_CHARACTERS:
                self._recent[key] = html

    def completed(self, asked: Settings, stage: Hashable) -> Settings:
        """The whole settings that `asked` stood for at that stage, if any were noted."""
        with self._lock:
            return self._completed.get((asked, stage), asked)

    def note_completed(self, asked: Settings, stage: Hashable, whole: Settings) -> None:
        if asked != whole and not (asked.is_private or whole.is_private):
            with self._lock:
                self._completed[asked, stage] = whole
