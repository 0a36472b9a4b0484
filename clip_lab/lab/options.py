"""How this process was told to serve: by its command line, or by `clip-lab deploy`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from clip_lab.classroom.room import Classroom
from clip_lab.course.outline import Course
from clip_lab.files import digest


@dataclass
class Rehearsal:
    """What an app asked for while `deploy` ran it."""

    models: list[str | None] = field(default_factory=list)
    galleries: list[object] = field(default_factory=list)
    rooms: list[Classroom] = field(default_factory=list)


@dataclass(frozen=True)
class Options:
    course: Course | None = None  # with its model and galleries
    compare: str | None = None
    fast: bool = True
    host: str | None = None
    port: int | None = None
    share: bool | None = None
    rehearsal: Rehearsal | None = None
    # On a Space: where each model and gallery that the app names was staged, by `key_of` its name.
    places: Mapping[str, str] | None = None

    def place_of(self, name: str | Path) -> str:
        return (self.places or {}).get(key_of(name), str(name))


def key_of(name: str | Path) -> str:
    """A path would tell every visitor about the owner's computer."""
    return digest(str(name))[:12]


current = Options()
