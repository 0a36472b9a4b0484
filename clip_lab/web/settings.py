"""A view's settings: a frozen dataclass whose every field knows how to check itself.

Links, taps, text boxes and a browser's storage are all untrusted, and all pass through here.
"""

import dataclasses
import urllib.parse
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.web.classroom.galleries import OWN_GALLERY

UPLOAD = "(upload)"  # in place of a picture's id
Changes = dict[str, Any]  # some of a view's settings by name, already checked


def _field(
    default: Any, parse: Callable[[Any, str], Any], in_link: bool = True, personal: bool = False
) -> Any:
    about = {"parse": parse, "in_link": in_link, "personal": personal}
    return dataclasses.field(default=default, metadata=about)


def text(
    default: str = "",
    most: int = limits.PROMPT_CHARACTERS,
    needed: bool = False,
    personal: bool = True,
) -> str:
    """None always asks for the example; a blank does too, unless the text is `needed`.

    What is `personal` can hold a name or words from a student's own work.
    """

    def parse(value: Any, name: str) -> str:
        is_blank = value is None or (isinstance(value, str) and not (needed or value.strip()))
        return "" if is_blank else limits.checked_text(value, name, most)

    return _field(default, parse, personal=personal)


def gallery_name() -> str:
    return text(personal=False)


def count(default: int, most: int, least: int = 1) -> int:
    return _field(default, lambda value, name: limits.checked_count(value, name, most, least))


def number(default: float, low: float, high: float, personal: bool = False) -> float:
    def parse(value: Any, name: str) -> float:
        return round(limits.checked_number(value, name, low, high), 3)

    return _field(default, parse, personal=personal)


def choice(*choices: str | Iterable[str]) -> str:
    """The first is the default."""
    names = [name for each in choices for name in ([each] if isinstance(each, str) else each)]
    return _field(names[0], lambda value, name: limits.checked_choice(value, name, names))


def consent() -> bool:
    """Something that only the student can say, never a link."""
    return _field(False, lambda value, _: value is True, in_link=False)


def passing_text() -> str:
    """What `Tab.change` tells `Tab.complete`. No request and no link can set it."""
    return _field("", lambda value, name: "", in_link=False)


def handle() -> str:
    """One of the student's uploads."""

    def parse(value: Any, name: str) -> str:
        return limits.checked_text(value, name) if value else ""

    return _field("", parse, in_link=False)


@dataclass(frozen=True)
class Settings:
    @property
    def personal(self) -> list[str]:
        """The fields that no link to a private view has."""
        return [each.name for each in dataclasses.fields(self) if each.metadata["personal"]]

    @property
    def is_private(self) -> bool:
        """Whether the view shows the student's own work."""
        return bool(getattr(self, "upload", "")) or getattr(self, "gallery", "") == OWN_GALLERY

    @property
    def view_name(self) -> str:
        """Which of its tab's views; empty if the tab has only one."""
        return getattr(self, "view", "")

    @property
    def given(self) -> Changes:
        """Those that are not at their defaults."""
        values = {each: getattr(self, each.name) for each in dataclasses.fields(self)}
        return {each.name: value for each, value in values.items() if value != each.default}

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def differs(self, changes: Changes, *names: str) -> bool:
        return any(name in changes and changes[name] != getattr(self, name) for name in names)

    def link_names(self) -> list[str]:
        return [each.name for each in dataclasses.fields(self) if each.metadata["in_link"]]

    def link(self, tab: str) -> str:
        """What is left of a private view tells whoever follows it that something is missing."""
        hidden = self.personal if self.is_private else ()
        public = self.link_names()
        shown = {
            name: value
            for name, value in self.given.items()
            if name in public and (name not in hidden or value == UPLOAD)
        }
        return "?" + urllib.parse.urlencode({"tab": tab, **shown})

    @classmethod
    def parse(cls, values: Mapping[str, Any], from_link: bool = False) -> tuple[Changes, list[str]]:
        """The values that are sound, and what is wrong with each of the others."""
        parsed, mistakes = {}, []
        for each in dataclasses.fields(cls):
            if each.name in values and (each.metadata["in_link"] or not from_link):
                try:
                    parsed[each.name] = each.metadata["parse"](values[each.name], each.name)
                except LabError as error:
                    mistakes.append(str(error))
        return parsed, mistakes
