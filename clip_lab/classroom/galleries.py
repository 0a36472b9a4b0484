"""The galleries that a server offers, each at whatever stage it has reached."""

import dataclasses
import logging
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from clip_lab import limits
from clip_lab.attacks.scenes import holds_real_attacks
from clip_lab.classroom.presets import for_probing
from clip_lab.errors import SEE_THE_LOG, LabError
from clip_lab.gallery.derived import renamed
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Collection
from clip_lab.gallery.recipes import Recipe, built_in_names, find_recipe
from clip_lab.progress import time_left

log = logging.getLogger(__name__)

OWN_GALLERY = "my pictures"  # each visitor's private one, so no served gallery may be called that
WAITING = "Waiting its turn"
_USEFUL = 100  # pictures, among which a search has something to find
_WANTED_SECONDS = 10  # a page that waits asks again sooner than that
_CAPTION_COST = 0.2  # of a picture's, roughly


@dataclass
class ServedGallery:
    name: str
    argument: str  # as the command or the course file named it
    recipe: Recipe | None
    failure: str = ""
    collection: Collection | None = None
    so_far: Index | None = None  # as much as has been indexed
    status: str = WAITING
    share_done: float = 0.0
    wanted_until: float = 0.0

    def want(self) -> None:
        """Someone is waiting for the whole of it."""
        self.wanted_until = time.monotonic() + _WANTED_SECONDS

    @property
    def is_wanted(self) -> bool:
        return time.monotonic() < self.wanted_until

    @property
    def is_useful(self) -> bool:
        return bool(self.index or (self.so_far and len(self.so_far.items) >= _USEFUL))

    @property
    def work(self) -> float:
        """To embed all of it, in pictures."""
        return self.size + _CAPTION_COST * len(self.collection.captions) if self.collection else 0

    @property
    def work_left(self) -> float:
        return (1 - self.share_done) * self.work

    @property
    def index(self) -> Index | None:
        return self.so_far if self.so_far and not self.so_far.awaited else None

    @property
    def is_pending(self) -> bool:
        is_ready = self.index or (self.collection and holds_real_attacks(self.collection))
        return not (is_ready or self.failure)

    @property
    def is_tried_again(self) -> bool:
        return bool(self.failure and self.recipe and self.recipe.repo)

    @property
    def stage(self) -> tuple[str, int, int]:
        return self.failure, self.size, len(self.so_far.items) if self.so_far else 0

    @property
    def is_folder(self) -> bool:
        return self.recipe is not None and self.recipe.source == "folder"

    @property
    def size(self) -> int:
        known = self.index or self.collection  # an index leaves out what could not be read
        return len(known.items) if known else 0


class Galleries:
    """In order of preference."""

    def __init__(self, given: Sequence[str | Index]) -> None:
        self._by_name: dict[str, ServedGallery] = {}
        self.pace = 0.0  # seconds for a unit of `work`, as last measured
        for each in given:
            if isinstance(each, str):
                self._add(each)
            else:
                self._add_ready(each)

    def __iter__(self) -> Iterator[ServedGallery]:
        return iter(self._by_name.values())

    def __getitem__(self, name: str) -> ServedGallery:
        return self._by_name[limits.checked_choice(name, "gallery called", self._by_name)]

    def searchable(self) -> list[str]:
        return self._names(lambda each: each.open_to_visitors and not holds_real_attacks(each))

    def captioned(self) -> list[str]:
        names = self._names(lambda each: len(each.captions) > 0)
        return [name for name in self.searchable() if name in names]

    def probeable(self) -> list[str]:
        loaded = [each.collection for each in self if each.collection]
        return [collection.recipe.name for collection in for_probing(loaded)]

    def real_attacks(self) -> Collection | None:
        names = self._names(holds_real_attacks)
        return self[names[0]].collection if names else None

    def first_ready(self, names: Sequence[str]) -> Index | None:
        return next(filter(None, (self[name].index for name in names)), None)

    def best(self, names: Sequence[str]) -> Index | None:
        """The first of them, unless one that is still to be loaded might go before it."""
        for each in self:
            if [each.name] == names[:1]:
                return each.index
            if each.is_pending and not each.collection:
                break
        return None

    @property
    def indexes(self) -> list[Index]:
        return [each.index for each in self if each.index]

    @property
    def activity(self) -> str:
        """What is being prepared, and the time for that and for all that is waited for."""
        pending = [each for each in self if each.is_pending]
        wanted = [each for each in pending if each.is_wanted]
        busy = [each for each in pending if each.status != WAITING] or wanted or pending
        if not busy:
            return ""
        now = max(busy, key=lambda each: bool(each.collection))  # another may be downloading
        left = self.pace * sum(each.work_left for each in pending if each is now or each.is_wanted)
        return f"{now.name}: {now.status}" + (f", {time_left(left)}" if left else "")

    def in_need(self) -> ServedGallery | None:
        """One that must have some pictures embedded before anything else is done."""
        first = self.searchable()[:1]
        for each in self._to_index():
            if ([each.name] == first and not each.is_useful) or (
                each.is_folder and not each.so_far
            ):
                return each
        return None

    def next_to_index(self) -> ServedGallery | None:
        """What is waited for, the quickest first. Then in a lesson's order: search, and probe."""
        if wanted := [each for each in self._to_index() if each.is_wanted]:
            return min(wanted, key=lambda each: each.work_left)
        firsts = [*self.searchable()[:1], *self.probeable()[:1]]

        def place(each: ServedGallery) -> tuple[int, bool, float]:
            return [*firsts, each.name].index(each.name), not each.is_folder, each.work_left

        return min(self._to_index(), key=place, default=None)

    def _to_index(self) -> list[ServedGallery]:
        return [each for each in self if each.is_pending and each.collection]

    def _names(self, wanted: Callable[[Collection], bool]) -> list[str]:
        return [each.name for each in self if each.collection and wanted(each.collection)]

    def _add(self, argument: str) -> None:
        try:
            recipe, failure = find_recipe(argument), ""
        except LabError as error:
            recipe, failure = None, f"It could not be found. {SEE_THE_LOG}"
            log.warning("%s", error)
        name = (
            recipe.name
            if recipe
            else re.split(r"[/\\]", argument.partition("?")[0].rstrip("/\\"))[-1]
        )
        if name in self._by_name and argument in built_in_names():
            return  # the instructor's own gallery of that name takes its place
        name = self._free(name)
        recipe = recipe and dataclasses.replace(recipe, name=name)
        self._by_name[name] = ServedGallery(name, argument, recipe, failure)

    def _add_ready(self, index: Index) -> None:
        index = renamed(index, self._free(index.name))
        recipe = index.collection.recipe
        self._by_name[index.name] = ServedGallery(
            index.name, recipe.argument, recipe, collection=index.collection, so_far=index
        )

    def _free(self, name: str) -> str:
        while name in self._by_name or name == OWN_GALLERY:
            name += "+"
        return name
