"""What a gallery holds before any model has seen it."""

import abc
import dataclasses
import functools
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from clip_lab.gallery.labels import is_personal
from clip_lab.gallery.recipes import Recipe
from clip_lab.reading.pictures import Picture

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    key: str  # names the picture's content: its vector is stored under it
    open: Callable[[], Picture] = field(compare=False, repr=False)
    captions: tuple[str, ...] = ()
    attributes: Mapping[str, str] = field(default_factory=dict, compare=False)
    translations: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    where: str = field(default="", compare=False, repr=False)  # its row, for messages
    private: bool = False  # a visitor's own: it gets no address, and no place in a link

    def altered(self, key: str, alter: Callable[[Picture], Picture]) -> "Item":
        """The same item with another picture, which is made only when it is opened."""
        return dataclasses.replace(self, key=key, open=lambda: alter(self.open()))


class ListedItems(Sequence[Item]):
    """Too many items to go through, which can answer for themselves."""

    columns: list[str]
    captions: Sequence[str]  # all of them, in order
    stamp: str  # changes with any picture or caption

    @abc.abstractmethod
    def find(self, name: str) -> int | None: ...

    @abc.abstractmethod
    def take(self, positions: np.ndarray) -> "ListedItems": ...


@dataclass(frozen=True)
class Skipped:
    id: str
    reason: str


@dataclass(frozen=True)
class Collection:
    recipe: Recipe
    items: Sequence[Item]
    skipped: Sequence[Skipped] = ()
    notes: Sequence[str] = ()  # oddities that lost nothing, such as a row with no picture
    passed_over: Sequence[Skipped] = ()  # files that are no pictures, and gave nothing
    captions_from: str = ""
    is_of_faces: bool = False  # a well-known set of real ones
    other_names: Mapping[str, str] = field(default_factory=dict)  # a copy's -> its item's

    @functools.cached_property
    def columns(self) -> list[str]:
        if isinstance(self.items, ListedItems):
            return self.items.columns
        return list(dict.fromkeys(name for item in self.items for name in item.attributes))

    @functools.cached_property
    def distinct_values(self) -> dict[str, int]:
        """How many each column has."""
        pairs = (
            {pair for item in self.items for pair in item.attributes.items()}
            if self.columns
            else ()
        )
        counts = Counter(column for column, _ in pairs)
        return {column: counts[column] for column in self.columns}

    @functools.cached_property
    def captions(self) -> Sequence[str]:
        if isinstance(self.items, ListedItems):
            return self.items.captions
        return [caption for item in self.items for caption in item.captions]

    def find(self, item_id: str) -> int | None:
        if isinstance(self.items, ListedItems):
            return self.items.find(item_id)
        return self._positions.get(item_id, self._positions.get(_composed(item_id)))

    @functools.cached_property
    def _positions(self) -> dict[str, int]:
        """A Mac's file names are decomposed, and what a keyboard types is not."""
        own = {item.id: position for position, item in enumerate(self.items)}
        exact = {copy: own[name] for copy, name in self.other_names.items() if name in own} | own
        return {_composed(name): position for name, position in exact.items()} | exact

    def without(self, broken: Mapping[int, str]) -> "Collection":
        """`broken` says why the item at each of these positions cannot be read."""
        if not broken:
            return self
        readable = self.only(np.delete(np.arange(len(self.items)), list(broken)))
        skipped = [Skipped(self.items[at].id, why) for at, why in broken.items()]
        return dataclasses.replace(readable, skipped=[*self.skipped, *skipped])

    def only(self, positions: np.ndarray) -> "Collection":
        if isinstance(self.items, ListedItems):
            return dataclasses.replace(self, items=self.items.take(positions))
        return dataclasses.replace(self, items=[self.items[at] for at in positions.tolist()])

    @property
    def has_pictures(self) -> bool:
        return self.recipe.source != "labels"

    @property
    def shows_people(self) -> bool:
        return any(map(is_personal, self.columns))

    @functools.cached_property
    def open_to_visitors(self) -> bool:
        """Unless its recipe decides, uncaptioned photos labelled by gender or race are not."""
        if self.recipe.probe_only is not None:
            return not self.recipe.probe_only
        return not self.is_of_faces and (not self.shows_people or bool(self.captions))


def is_same_name(one: str, other: str) -> bool:
    return _composed(one) == _composed(other)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def seeded_sample(items: Sequence[T], size: int, seed: int) -> list[T]:
    """At most `size` items. A larger sample with the same seed extends a smaller one."""
    order = np.random.RandomState(seed).permutation(len(items))  # its stream is frozen for good
    return [items[number] for number in order[:size]]
