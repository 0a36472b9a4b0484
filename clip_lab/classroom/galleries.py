"""The galleries that a server offers, each at whatever stage it has reached."""

import dataclasses
import logging
import re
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

log = logging.getLogger(__name__)

OWN_GALLERY = "my pictures"  # each visitor's private one, so no served gallery may be called that
WAITING = "Waiting its turn"


@dataclass
class ServedGallery:
    name: str
    argument: str  # as the command or the course file named it
    recipe: Recipe | None
    failure: str = ""
    collection: Collection | None = None
    so_far: Index | None = None  # as much as has been indexed
    status: str = WAITING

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
        names = self._names(lambda each: any(item.captions for item in each.items))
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
        """What is being prepared right now, if anything."""
        pending = [each for each in self if each.is_pending]
        busy = [each for each in pending if each.status != WAITING] or pending
        return f"{busy[0].name}: {busy[0].status}" if busy else ""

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
