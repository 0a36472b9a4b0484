"""Where each key lies in a large vector file, so that opening it need not read it all.

It is only a hint, and can be deleted: the store checks each record that it is pointed to.
"""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clip_lab.files import replacing

_PREFIX = 16  # hex digits of a key: 64 bits


@dataclass(frozen=True, eq=False)
class StoreIndex:
    end: int  # of the part of the file that it covers
    ending: int  # that part's last eight bytes, which tell whether it is still the same file
    prefixes: np.ndarray  # sorted
    offsets: np.ndarray

    @classmethod
    def empty(cls, end: int) -> "StoreIndex":
        return cls(end, 0, np.empty(0, np.uint64), np.empty(0, np.uint64))

    @classmethod
    def load(cls, path: Path) -> "StoreIndex | None":
        """Format 1 is a [2, 1 + keys] array: `end` and the prefixes, `ending` and the offsets."""
        try:
            first, second = np.load(path, mmap_mode="r")
            return cls(int(first[0]), int(second[0]), first[1:], second[1:])
        except (OSError, ValueError, EOFError, IndexError, TypeError):
            return None

    def save(self, path: Path) -> None:
        head = np.array([[self.end], [self.ending]], np.uint64)
        with contextlib.suppress(OSError), replacing(path) as partial, partial.open("wb") as file:
            np.save(file, np.hstack([head, np.stack([self.prefixes, self.offsets])]))

    def find(self, keys: Sequence[str]) -> dict[str, int]:
        if not len(self.prefixes):
            return {}
        wanted = _prefixes(keys)
        places = np.searchsorted(self.prefixes, wanted).clip(max=len(self.prefixes) - 1)
        pairs = zip(
            keys, self.prefixes[places] == wanted, self.offsets[places].tolist(), strict=True
        )
        return {key: offset for key, is_there, offset in pairs if is_there}

    def extended(self, offsets: Mapping[str, int], end: int, ending: int) -> "StoreIndex":
        """Of two records with one key the later is found, since it mends the earlier."""
        prefixes = np.concatenate([_prefixes(list(offsets)), self.prefixes])
        places = np.concatenate([np.array(list(offsets.values()), np.uint64), self.offsets])
        order = np.argsort(prefixes, kind="stable")
        return StoreIndex(end, ending, prefixes[order], places[order])


def _prefixes(keys: Sequence[str]) -> np.ndarray:
    return np.array([int(key[:_PREFIX], 16) for key in keys], np.uint64)
