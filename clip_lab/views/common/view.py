"""What a view is: frozen settings in, something to show out."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from clip_lab.classroom.access import Access
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Changes, Settings

S = TypeVar("S", bound=Settings)


@dataclass(frozen=True, eq=False)
class View(ABC, Generic[S]):
    """Only `show` must be written. Its folder may also have `controls.html` and `why.html`."""

    key: str  # TAB, or TAB/VIEW where a tab has several, as links and course files name them
    title: str  # in a journal; a helper that has no result, such as a picker, has none
    defaults: S
    _: dataclasses.KW_ONLY
    label: str = ""  # under "Go further", where its page has several views
    rooms_box: tuple[str, str] | None = None  # a setting that a presenter can type, and its label
    needs_model: bool = True
    ahead: bool = False  # whether it is rendered at start-up, with its `presets`

    @abstractmethod
    def show(self, settings: S, access: Access) -> Shown: ...

    def first_look(self, settings: S, access: Access) -> Shown | None:
        """A part that is ready long before the rest."""
        return None

    def note_before(self, settings: S, access: Access) -> Shown | None:
        """What a student must read on the page first, in place of the result."""
        return None

    def change(self, before: S, changes: Changes, access: Access) -> S:
        return before.changed(changes)

    def adopts(self, subject: Changes, access: Access) -> bool:
        """Whether it can work on what the student was studying in another view of its tab."""
        return True

    def from_link(self, given: Changes) -> S:
        return self.defaults.but(**given)

    def complete(self, settings: S, access: Access) -> S:
        """Fill in the settings whose default depends on the galleries."""
        return settings

    def controls(self, settings: S, access: Access) -> dict[str, Any]:
        """For controls.html. It must neither wait nor fail, whatever the settings."""
        return {}

    def is_available(self, access: Access) -> bool:
        """Whether this lab has what the view needs, and so links to it."""
        return True

    def depends_on(self, access: Access) -> Hashable:
        """Whatever changes its result besides the settings, since a rendering is shared."""
        return None

    def presets(self, access: Access) -> list[Changes]:
        return []

    @property
    def tab(self) -> str:
        return self.key.partition("/")[0]

    @property
    def name(self) -> str:
        return self.key.partition("/")[2]

    @property
    def folder(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    def stored(self, settings: S) -> dict[str, Any]:
        """The settings as a browser or a journal keeps them, beside the tab."""
        return ({"view": self.name} if self.name else {}) | dataclasses.asdict(settings)
