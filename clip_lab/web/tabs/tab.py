"""What a tab is: frozen settings in, a view out."""

import dataclasses
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from clip_lab.gallery.index import Index
from clip_lab.web.settings import Changes, Settings
from clip_lab.web.visit import Visit

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class View:
    """A template, and the values to fill it with."""

    template: str
    values: dict[str, Any]
    may_change: bool = False  # it depends on something unfinished, so the page is to ask again
    notice: str = ""
    is_partial: bool = False  # a fuller one follows in the same answer
    result: Any = None  # what the journal keeps; with none, there is nothing to keep
    detail: tuple[Any, ...] = ()  # what else its figures need

    def of(self, result: Any, *detail: Any) -> "View":
        return dataclasses.replace(self, result=result, detail=detail)


def view(template: str, searched: Index | None = None, **values: Any) -> View:
    """`searched` is the gallery that it shows, if that may be only partly indexed."""
    if not (searched and searched.awaited):
        return View(template, values)
    size = len(searched.items)
    notice = (
        f"{searched.name} is still being indexed. This covers {size:,} of its "
        f"{size + searched.awaited:,} pictures, and fills in by itself."
    )
    return View(template, values, may_change=True, notice=notice)


class Tab(Generic[S]):
    id: ClassVar[str]
    title: ClassVar[str]
    group: ClassVar[str]  # the page has room for five of these in its top row
    # Each view that a course can offer, and its title in a journal. A lone one is called "".
    views: ClassVar[Mapping[str, str]]
    defaults: S

    def change(self, before: S, changes: Changes) -> S:
        """The settings after `changes`. Override to reset what no longer fits."""
        return before.but(**changes)

    def complete(self, settings: S, visit: Visit) -> S:
        """Fill in the settings whose default depends on the galleries."""
        return settings

    def controls(self, settings: S, visit: Visit) -> View:
        """What stands above the result. It must neither wait nor fail, whatever the settings."""
        raise NotImplementedError

    def note_before(self, settings: S, visit: Visit) -> View | None:
        """What a student must read on the page first, in place of the result."""
        return None

    def result(self, settings: S, visit: Visit) -> View:
        raise NotImplementedError

    def stages(self, settings: S, visit: Visit) -> Iterator[View]:
        """Ever fuller views, each shown as it comes. Override where a part is ready early."""
        yield self.result(settings, visit)

    def shared_as(self, settings: S, visit: Visit) -> Hashable | None:
        """All that the result depends on, if it may be shown to others who ask for the same."""
        return None

    def presets(self, visit: Visit) -> list[Changes]:
        """The views to have ready before anyone asks, besides the one that it opens on."""
        return []
