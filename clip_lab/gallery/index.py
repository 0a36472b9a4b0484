"""A gallery with its vectors: embedded once, ranked many times."""

import dataclasses
import functools
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

from clip_lab.errors import LabError
from clip_lab.gallery.embedder import Embedder
from clip_lab.gallery.items import Collection, Item, Skipped
from clip_lab.progress import Progress, silent

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Index:
    collection: Collection  # the items that could be read
    pictures: np.ndarray  # [items, dimensions]
    captions: Sequence[str]
    caption_vectors: np.ndarray  # [captions, dimensions]
    owners: np.ndarray  # [captions]: the item that each caption describes
    encoded: int  # pictures that had to be encoded to build this
    _results: LRUCache[Hashable, Any] = field(default_factory=lambda: LRUCache(32), repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    @property
    def name(self) -> str:
        return self.collection.recipe.name

    @property
    def items(self) -> Sequence[Item]:
        return self.collection.items

    @functools.cached_property
    def _positions(self) -> dict[str, int]:
        return {item.id: position for position, item in enumerate(self.items)}

    @functools.cached_property
    def caption_owner(self) -> dict[str, int]:
        """The first item that each caption's text describes."""
        return dict(zip(reversed(self.captions), reversed(self.owners.tolist()), strict=True))

    @functools.cached_property
    def shared_captions(self) -> int:
        """How many captions also belong, word for word, to another picture."""
        owners = Counter(
            text for text, _ in set(zip(self.captions, self.owners.tolist(), strict=True))
        )
        return sum(owners[text] > 1 for text in self.captions)

    def once(self, question: Hashable, compute: Callable[[], T]) -> T:
        """Something that follows from the vectors alone, computed for the first who asks."""
        with self._lock:
            if question not in self._results:
                self._results[question] = compute()
            return self._results[question]

    def position(self, item_id: str) -> int:
        if item_id not in self._positions:
            raise LabError(f"{self.name} has no picture “{item_id:.80}”.")
        return self._positions[item_id]

    def require_searchable(self) -> None:
        if self.collection.recipe.probe_only:
            raise LabError(f"{self.name} shows real people, so it is for the probe only.")

    def require_captions(self) -> None:
        self.require_searchable()
        if not self.captions:
            raise LabError(f"{self.name} has no captions, and recall needs them.")


def build_index(embedder: Embedder, collection: Collection, progress: Progress = silent) -> Index:
    """Embed whatever is not stored yet. A broken picture is skipped and listed."""
    by_key = {item.key: item for item in collection.items}
    broken: dict[str, str] = {}
    vectors, encoded = embedder.many(
        list(by_key), lambda key: by_key[key].open(), progress, "Embedding pictures", broken
    )
    items = [item for item in collection.items if item.key in vectors]
    skipped = [
        Skipped(item.id, broken[item.key]) for item in collection.items if item.key in broken
    ]
    if not items:
        raise LabError(f"No picture of {collection.recipe.name} can be read. {skipped[0].reason}")
    pictures = np.stack([vectors[item.key] for item in items])
    del vectors  # a second copy of a large gallery
    captions = [caption for item in items for caption in item.captions]
    return Index(
        dataclasses.replace(collection, items=items, skipped=[*collection.skipped, *skipped]),
        pictures,
        captions,
        embedder.texts(captions, progress) if captions else pictures[:0],
        np.repeat(np.arange(len(items)), [len(item.captions) for item in items]),
        encoded,
    )
