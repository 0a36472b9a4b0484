"""A gallery with its vectors: embedded once, ranked many times."""

import contextlib
import dataclasses
import functools
import logging
import math
import threading
from collections.abc import Callable, Hashable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache, cached

from clip_lab.errors import LabError, PictureError
from clip_lab.gallery.items import Collection, Item, seeded_sample
from clip_lab.gallery.packed import Vectors, folder_for, read_packed, write_packed
from clip_lab.gallery.rows import joined
from clip_lab.measures.recall import Ranks, rank_both_ways
from clip_lab.measures.twins import first_alike
from clip_lab.model.embedder import Embedder, key_of
from clip_lab.model.protocol import Model
from clip_lab.model.transformed import Transform, TransformedModel
from clip_lab.model.work_queue import QUEUE
from clip_lab.progress import Progress, part_of, silent
from clip_lab.reading.pictures import pixel_key

log = logging.getLogger(__name__)

T = TypeVar("T")
PACKED_FROM = 20_000  # pictures; a smaller gallery's vectors are simply read from the store
_RUN = 4096  # pictures that are packed at a time
_PICTURES = "Embedding pictures"


def _answers_in(cache: MutableMapping[Hashable, Any]) -> Any:
    """Only those who ask the same question wait for each other."""
    keeping = cached(cache, key=lambda question, _: question, condition=threading.Condition())
    return keeping(lambda _, compute: compute())


@dataclass(frozen=True, eq=False)
class Index:
    collection: Collection  # the items that could be read
    pictures: np.ndarray  # [items, dimensions]
    caption_vectors: np.ndarray  # [captions, dimensions]
    owners: np.ndarray  # [captions]: the item that each caption describes, in rising order
    marks: np.ndarray  # [captions]: equal for equal texts, and quick to look through
    encoded: int = 0  # pictures that had to be encoded to build this
    awaited: int = 0  # pictures that are not in it yet
    transforms: tuple[Transform, ...] = ()  # that its vectors have been through, in order
    _kept: Any = field(default_factory=lambda: _answers_in({}), repr=False)
    _latest: Any = field(default_factory=lambda: _answers_in(LRUCache(32)), repr=False)

    @property
    def name(self) -> str:
        return self.collection.recipe.name

    @property
    def items(self) -> Sequence[Item]:
        return self.collection.items

    @property
    def captions(self) -> Sequence[str]:
        return self.collection.captions

    def through(self, model: Model) -> Model:
        """`model` as it must be to query this gallery, whose vectors may have been transformed."""
        return functools.reduce(TransformedModel, self.transforms, model)

    def described_by(self, caption: str) -> list[int]:
        """The positions of the pictures that have this very caption."""
        return np.unique(self.owners[self.marks == marks_of([caption])[0]]).tolist()

    @functools.cached_property
    def shared_captions(self) -> int:
        """How many captions also belong, word for word, to another picture."""
        _, first, text = np.unique(self.marks, return_index=True, return_inverse=True)
        is_shared = np.bincount(text, self.owners != self.owners[first][text]) > 0
        return int(is_shared[text].sum())

    @property
    def caution(self) -> str:
        """Why its recall is lower than it looks, if it is."""
        if self.shared_captions <= 0.05 * len(self.captions):
            return ""
        return (
            f"{self.shared_captions:,} of {len(self.captions):,} captions fit several pictures "
            "word for word. Only one of those is gold, so even a perfect model would miss."
        )

    @property
    def is_ranked(self) -> bool:
        """Whether its recall has been measured."""
        return "ranks" in self._kept.cache or "sampled ranks" in self._kept.cache

    def ranks_both_ways(self) -> tuple[Ranks, Ranks]:
        vectors = self.pictures, self.caption_vectors, self.owners
        return self.once("ranks", lambda: rank_both_ways(*vectors))

    def once(self, question: Hashable, compute: Callable[[], T]) -> T:
        """Something that follows from the vectors alone, computed for the first who asks."""
        # A question with parameters is a tuple. There is no end to those.
        if isinstance(question, tuple):
            return self._latest(question, compute)
        # It can take seconds, and those who wait for it must not hold the queue's turns.
        with contextlib.nullcontext() if question in self._kept.cache else QUEUE.aside():
            return self._kept(question, compute)

    def examples(self) -> list[Item]:
        return self.once("examples", lambda: seeded_sample(self.items, 6, 3))

    def position(self, item_id: str) -> int:
        if (position := self.collection.find(item_id)) is None:
            raise LabError(f"There is no picture “{item_id:.80}” in {self.name}.")
        return position

    def require_searchable(self) -> None:
        if self.collection.recipe.probe_only:
            raise LabError(f"{self.name} shows real people, so it is for the probe only.")

    def require_captions(self) -> None:
        self.require_searchable()
        if not self.captions:
            raise LabError(f"{self.name} has no captions, and recall needs them.")


def marks_of(texts: Sequence[str]) -> np.ndarray:
    return np.array([int(key_of(text)[:16], 16) for text in texts], np.uint64)


def owners_of(items: Sequence[Item]) -> np.ndarray:
    return np.repeat(np.arange(len(items)), [len(item.captions) for item in items])


def build_index(embedder: Embedder, collection: Collection, progress: Progress = silent) -> Index:
    """Embed whatever is not stored yet. A broken picture is skipped and listed."""
    packed = (
        _packed(embedder, collection, progress) if len(collection.items) >= PACKED_FROM else None
    )
    vectors, encoded = packed or _embedded(embedder, collection.items, progress)
    if not len(vectors.pictures):
        raise PictureError(
            f"No picture of {collection.recipe.name} can be read. {vectors.broken[0]}"
        )
    readable = collection.without(vectors.broken)
    if not packed and (distinct := _without_copies(readable, vectors.pictures)) is not readable:
        readable, (vectors, _) = distinct, _embedded(embedder, distinct.items, progress)
    return Index(
        readable, vectors.pictures, vectors.captions, vectors.owners, vectors.marks, encoded
    )


def _without_copies(collection: Collection, pictures: np.ndarray) -> Collection:
    """Files that differ can hold the same pixels. Equal vectors tell which ones to look at."""
    firsts, items = first_alike(pictures), collection.items
    keys, by_pixels = {}, dict[str, str]()
    for at in np.flatnonzero(np.bincount(firsts)[firsts] > 1).tolist():
        with contextlib.suppress(PictureError):  # it has gone since it was embedded
            keys[at] = by_pixels.setdefault(pixel_key(items[at].open()), items[at].key)
    if len(by_pixels) == len(keys):
        return collection
    rows = [dataclasses.replace(it, key=keys.get(at, it.key)) for at, it in enumerate(items)]
    found = joined(collection.recipe, rows)
    names = {copy: found.other_names.get(it, it) for copy, it in collection.other_names.items()}
    return dataclasses.replace(
        collection,
        items=found.items,
        notes=[*collection.notes, *found.notes],
        other_names=names | dict(found.other_names),
    )


def _embedded(embedder: Embedder, items: Sequence[Item], progress: Progress) -> tuple[Vectors, int]:
    items, reasons = list(items), dict[str, str]()
    by_key = {item.key: item for item in items}
    found, encoded = embedder.many(
        list(by_key), lambda key: by_key[key].open(), progress, _PICTURES, reasons
    )
    readable = [item for item in items if item.key in found]
    pictures = np.array([found[item.key] for item in readable])
    del found  # a second copy of them all
    texts = [caption for item in readable for caption in item.captions]
    vectors = Vectors(
        pictures,
        embedder.texts(texts, progress) if texts else pictures[:0],
        owners_of(readable),
        marks_of(texts),
        {at: reasons[item.key] for at, item in enumerate(items) if item.key in reasons},
    )
    return vectors, encoded


def _packed(
    embedder: Embedder, collection: Collection, progress: Progress
) -> tuple[Vectors, int] | None:
    """None if the disk refuses."""
    folder, items, encoded = folder_for(collection, embedder.traits.id), collection.items, 0

    def runs() -> Iterator[Vectors]:
        nonlocal encoded
        readable = 0
        for start in range(0, len(items), _RUN):
            stage = part_of(progress, _PICTURES, start // _RUN, math.ceil(len(items) / _RUN), _RUN)
            run, count = _embedded(embedder, items[start : start + _RUN], stage)
            broken = {start + at: why for at, why in run.broken.items()}
            yield dataclasses.replace(run, owners=readable + run.owners, broken=broken)
            readable, encoded = readable + len(run.pictures), encoded + count

    if (vectors := read_packed(folder)) is None:
        try:
            write_packed(folder, runs())
        except OSError as error:
            log.warning("Cannot pack the vectors (%s), so they are held in memory.", error.strerror)
        vectors = read_packed(folder)
    return (vectors, encoded) if vectors else None


def index_in_steps(
    embedder: Embedder, collection: Collection, progress: Progress = silent
) -> Iterator[Index]:
    """Ever larger indexes, each of which can be searched. The last is the whole gallery."""
    stored = set(embedder.vectors.get(item.key for item in collection.items))
    missing = list(dict.fromkeys(i.key for i in collection.items if i.key not in stored))
    step = 0
    least, done = max(4, embedder.encoder.batch_size("picture", embedder.may_borrow_gpu)), 0

    def overall(stage: str, done_in_step: int, total: int) -> None:
        """A step's captions count as part of its pictures, so that the whole has one estimate."""
        if missing:
            done_in_step = done_in_step if stage == _PICTURES else step
            stage, done_in_step = _PICTURES, min(done + done_in_step, len(missing) - 1)
        progress(stage, done_in_step, len(missing) or total)

    while True:
        # Each step copies all the vectors so far, so the steps grow with the gallery.
        step = max(least, (len(stored) + done) // 8)
        later = set(missing[done + step :])
        if not later:
            yield build_index(embedder, collection, overall)
            return
        items = [item for item in collection.items if item.key not in later]
        with contextlib.suppress(PictureError):  # none of these can be read, but others may
            index = build_index(embedder, dataclasses.replace(collection, items=items), overall)
            yield dataclasses.replace(index, awaited=len(collection.items) - len(items))
        done += step
