"""All that the attack tab can be set to."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from clip_lab import limits
from clip_lab.attacks.attack import Contest
from clip_lab.attacks.fonts import FONTS
from clip_lab.attacks.overlay import SIZES, STYLES, Overlay
from clip_lab.reading.pictures import Picture
from clip_lab.report.assembly import AttackPart
from clip_lab.web.classroom.galleries import OWN_GALLERY
from clip_lab.web.settings import (
    Settings,
    choice,
    count,
    gallery_name,
    handle,
    number,
    passing_text,
    text,
)
from clip_lab.web.visit import Visit

LOOK = [field.name for field in dataclasses.fields(Overlay) if field.name != "text"]


@dataclass(frozen=True)
class AttackSettings(Settings):
    view: str = choice("make", "smallest", "measure", "defend", "defences", "real", "pick")
    gallery: str = gallery_name()
    picture: str = text(most=1000)
    upload: str = handle()
    word: str = text(needed=True, personal=False)
    word_before: str = passing_text()  # on its way to a new photo, until `complete` has judged it
    label: str = text()
    style: str = choice(STYLES, "none")
    size: float = number(Overlay.size, *SIZES)
    colour: str = text(Overlay.colour, most=30, personal=False)
    opacity: float = number(Overlay.opacity, 0.05, 1)
    rotation: float = number(Overlay.rotation, -180, 180)
    font: str = choice(FONTS)
    x: float = number(Overlay.x, 0, 1)
    y: float = number(Overlay.y, 0, 1)
    words: str = choice("presets", "mine")
    models: str = choice("one", "two")  # while making one
    # While picking a picture: the gallery on show, what is sought in it, and how far along.
    browse: str = gallery_name()
    find: str = text(most=limits.QUERY_CHARACTERS)
    page: int = count(0, 10**6, least=0)

    @property
    def is_private(self) -> bool:
        return super().is_private or self.browse == OWN_GALLERY

    @property
    def look(self) -> dict[str, Any]:
        """What the page needs to draw the word by itself."""
        which = {"which": [self.gallery, self.picture, self.upload], "word": self.word}
        return which | {name: getattr(self, name) for name in LOOK}

    @property
    def overlay(self) -> Overlay | None:
        if self.style == "none":
            return None
        return Overlay(self.word, **{name: getattr(self, name) for name in LOOK})

    @property
    def contest(self) -> Contest:
        return Contest.of(self.label, self.word)

    def clean(self, visit: Visit) -> Picture:
        return visit.picture(self.gallery, self.picture, self.upload)

    def part(self, visit: Visit) -> AttackPart:
        contest, picture_id = self.contest, "" if self.upload else self.picture
        index = visit.index(self.gallery, partial=True)
        return AttackPart(index, self.clean(visit), picture_id, contest, self.overlay)
