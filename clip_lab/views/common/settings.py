"""A view's settings: a frozen dataclass whose every field knows how to check itself.

Links, taps, text boxes and a browser's storage are all untrusted, and all pass through here.
"""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.classroom.galleries import OWN_GALLERY
from clip_lab.classroom.work import UPLOAD
from clip_lab.errors import LabError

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
    check: Callable[[str], object] = str,
) -> str:
    """None always asks for the example; a blank does too, unless the text is `needed`.

    What is `personal` can hold a name or words from a student's own work.
    """

    def parse(value: Any, name: str) -> str:
        is_blank = value is None or (isinstance(value, str) and not (needed or value.strip()))
        if is_blank:
            return ""
        check(cleaned := limits.checked_text(value, name, most))
        return cleaned

    return _field(default, parse, personal=personal)


def gallery_name() -> str:
    return text(personal=False)


def count(default: int, most: int, least: int = 1) -> int:
    return _field(default, lambda value, name: limits.checked_count(value, name, most, least))


def stop(default: int, stops: range) -> int:
    """A slider's place. Its results are remembered, so there are only a few."""

    def parse(value: Any, name: str) -> int:
        return int(
            limits.checked_choice(
                str(limits.checked_count(value, name, least=0)), name, map(str, stops)
            )
        )

    return _field(default, parse)


def number(default: float, low: float, high: float, personal: bool = False) -> float:
    def parse(value: Any, name: str) -> float:
        return round(limits.checked_number(value, name, low, high), 3)

    return _field(default, parse, personal=personal)


def choice(*names: str, in_link: bool = True) -> str:
    """The first is the default."""
    return _field(names[0], lambda value, name: limits.checked_choice(value, name, names), in_link)


def consent() -> bool:
    """Something that only the student can say, never a link."""
    return _field(False, lambda value, _: value is True, in_link=False)


def handle() -> str:
    """One of the student's uploads."""

    def parse(value: Any, name: str) -> str:
        return limits.checked_text(value, name) if value else ""

    return _field("", parse, in_link=False)


def with_one_picture(changes: Changes) -> Changes:
    """Choosing an upload lets go of a gallery's picture, and the other way round."""
    if changes.get("upload"):
        return changes | {"picture": UPLOAD}
    return changes | {"upload": ""} if "picture" in changes else changes


@dataclass(frozen=True)
class Settings:
    # Those that it shares with the other views of its tab. All the rest are this view's alone.
    subject: ClassVar[tuple[str, ...]] = ()
    # A setting -> those that go back to their defaults when it changes.
    resets: ClassVar[Mapping[str, tuple[str, ...]]] = {}

    @property
    def personal(self) -> list[str]:
        """The fields that no link to a private view has."""
        return [each.name for each in dataclasses.fields(self) if each.metadata["personal"]]

    @property
    def is_private(self) -> bool:
        """Whether the view shows the student's own work."""
        return bool(getattr(self, "upload", "")) or getattr(self, "gallery", "") == OWN_GALLERY

    @property
    def setup(self) -> Changes:
        """What belongs to the picture or table on show, and comes back when that does."""
        return {}

    @property
    def given(self) -> Changes:
        """Those that are not at their defaults."""
        values = {each: getattr(self, each.name) for each in dataclasses.fields(self)}
        return {each.name: value for each, value in values.items() if value != each.default}

    def but(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)

    def only(self, *names: str) -> Changes:
        return {name: getattr(self, name) for name in names}

    def differs(self, changes: Changes, *names: str) -> bool:
        return any(name in changes and changes[name] != getattr(self, name) for name in names)

    def changed(self, changes: Changes) -> Self:
        outdated = [
            it for name in self.resets if self.differs(changes, name) for it in self.resets[name]
        ]
        changes = type(self)().only(*outdated) | changes
        is_leaving_own = self.given.get("gallery") == OWN_GALLERY and self.differs(
            changes, "gallery"
        )
        if is_leaving_own and hasattr(self, "query"):  # it may quote a caption, as the link would
            changes |= {"query": ""}
        return self.but(**changes)

    def find_subject(self, access: Access) -> None:
        """Raise a `LabError` if it is no longer there."""

    def link_names(self) -> list[str]:
        return [each.name for each in dataclasses.fields(self) if each.metadata["in_link"]]

    @property
    def in_link(self) -> Changes:
        """What is left of a private view tells whoever follows it that something is missing."""
        hidden = self.personal if self.is_private else ()
        return {
            name: value
            for name, value in self.given.items()
            if name in self.link_names() and (name not in hidden or value == UPLOAD)
        }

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

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Changes:
        """Like `parse`, but the first mistake is a `LabError`."""
        parsed, mistakes = cls.parse(values)
        if mistakes:
            raise LabError(mistakes[0])
        return parsed

    @classmethod
    def read(cls, values: Mapping[str, Any], from_link: bool = False) -> tuple[Changes, list[str]]:
        """Like `parse`, for whole settings, in which a blank was simply never filled in."""
        return cls.parse({name: it for name, it in values.items() if it != ""}, from_link)


@dataclass(frozen=True)
class OnAGallery(Settings):
    subject: ClassVar[tuple[str, ...]] = ("gallery",)
    gallery: str = gallery_name()

    def find_subject(self, access: Access) -> None:
        find = access.index if self.gallery == OWN_GALLERY else access.served_index
        find(self.gallery, partial=True)
