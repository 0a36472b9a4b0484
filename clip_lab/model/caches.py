"""Places to keep vectors or results by key. They stack: each of these lies over another."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Generic, Protocol, TypeVar

from cachetools import TTLCache

T = TypeVar("T")


class Cache(Protocol[T]):
    def get(self, keys: Iterable[str]) -> dict[str, T]:
        """Those of `keys` that it holds."""

    def put(self, values: Mapping[str, T]) -> None: ...


class Memory:
    """A bounded place in memory, whose entries each have an owner and expire one by one."""

    def __init__(self, size: int, seconds: float, size_of: Any = None) -> None:
        self._entries: TTLCache[tuple[str, Hashable], Any] = TTLCache(
            size, seconds, getsizeof=size_of
        )
        self._lock = threading.Lock()

    def get(self, owner: str, key: Hashable) -> Any:
        with self._lock:
            return self._entries.get((owner, key))

    def use(self, owner: str, key: Hashable) -> Any:
        """Like `get`, and its time starts again."""
        with self._lock:
            if (value := self._entries.get((owner, key))) is not None:
                self._entries[owner, key] = value
            return value

    def put(self, owner: str, key: Hashable, value: Any) -> None:
        with self._lock:
            self._entries[owner, key] = value

    def forget(self, owner: str, key: Hashable | None = None) -> None:
        """With no key, all of that owner's."""
        with self._lock:
            for whose, which in list(self._entries):
                if whose == owner and key in (None, which):
                    self._entries.pop((whose, which), None)

    def expire(self) -> None:
        with self._lock:
            self._entries.expire()


class InMemory(Generic[T]):
    """Reads through to `beneath`, and never writes to it.

    Reading keeps an entry, or a job that is often interrupted would lose its start before its end.
    """

    def __init__(self, memory: Memory, owner: str, kind: str, beneath: Cache[T] | None) -> None:
        self._memory, self._owner, self._kind, self._beneath = memory, owner, kind, beneath

    def get(self, keys: Iterable[str]) -> dict[str, T]:
        keys = list(keys)
        found = self._beneath.get(keys) if self._beneath else {}
        for key in set(keys).difference(found):
            if (value := self._memory.use(self._owner, (self._kind, key))) is not None:
                found[key] = value
        return found

    def put(self, values: Mapping[str, T]) -> None:
        for key, value in values.items():
            self._memory.put(self._owner, (self._kind, key), value)


class Recording(Generic[T]):
    """Notes everything that passes, in either direction."""

    def __init__(self, beneath: Cache[T]) -> None:
        self.seen: dict[str, T] = {}
        self._beneath = beneath

    def get(self, keys: Iterable[str]) -> dict[str, T]:
        found = self._beneath.get(keys)
        self.seen |= found
        return found

    def put(self, values: Mapping[str, T]) -> None:
        self._beneath.put(values)
        self.seen |= values


class Diverted(Generic[T]):
    """The `usual` cache, except that `instead` takes its place while `is_diverted()`."""

    def __init__(self, usual: Cache[T], instead: Cache[T], is_diverted: Callable[[], bool]) -> None:
        self._current = lambda: instead if is_diverted() else usual

    def get(self, keys: Iterable[str]) -> dict[str, T]:
        return self._current().get(keys)

    def put(self, values: Mapping[str, T]) -> None:
        self._current().put(values)
