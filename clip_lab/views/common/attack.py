"""The attack being studied, which the views of the attack tab share."""

import contextlib
import dataclasses
import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from clip_lab.attacks import fonts
from clip_lab.attacks.attack import Attack, Contest, run_attack
from clip_lab.attacks.examples import AttackPreset
from clip_lab.attacks.fairness import why_it_does_not_count
from clip_lab.attacks.labels import Suggestion, suggest
from clip_lab.attacks.overlay import RANGES, STYLES, Overlay
from clip_lab.classroom.access import Access
from clip_lab.errors import LabError, NotReady
from clip_lab.model.protocol import Model
from clip_lab.reading.pictures import Picture
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import (
    Changes,
    OnAGallery,
    choice,
    handle,
    number,
    text,
    with_one_picture,
)
from clip_lab.views.common.view import View

LOOK = [field.name for field in dataclasses.fields(Overlay) if field.name != "text"]


@dataclass(frozen=True)
class AttackSettings(OnAGallery):
    subject: ClassVar = (
        "gallery",
        "picture",
        "upload",
        "word",
        "label",
        "guess",
        *LOOK,
        "forwards",
    )
    picture: str = text(most=1000)
    upload: str = handle()
    word: str = text(needed=True, personal=False)
    label: str = text()
    guess: str = text()  # the label, while that is only the model's own guess
    style: str = choice(*STYLES, "none")
    size: float = number(Overlay.size, *RANGES["size"])
    colour: str = text(
        Overlay.colour,
        most=30,
        needed=True,
        personal=False,
        check=lambda it: Overlay("a", colour=it),
    )
    opacity: float = number(Overlay.opacity, *RANGES["opacity"])
    rotation: float = number(Overlay.rotation, *RANGES["rotation"])
    font: str = choice(*fonts.FONTS)
    x: float = number(Overlay.x, *RANGES["x"])
    y: float = number(Overlay.y, *RANGES["y"])
    forwards: str = choice(*STYLES, in_link=False)  # the style that mirror writing replaced

    @property
    def setup(self) -> Changes:
        return self.only("word", "label", "guess", *LOOK, "forwards")

    @property
    def is_guessed(self) -> bool:
        return bool(self.guess) and self.guess == self.label

    @property
    def look(self) -> Changes:
        """What the page needs to draw the word by itself."""
        return {"which": [self.gallery, self.picture, self.upload], **self.only("word", *LOOK)}

    @property
    def overlay(self) -> Overlay | None:
        return None if self.style == "none" else Overlay(self.word, **self.only(*LOOK))

    @property
    def contest(self) -> Contest:
        return Contest.of(self.label, self.word)

    def clean(self, access: Access) -> Picture:
        return access.picture(self.gallery, self.picture, self.upload)

    def find_subject(self, access: Access) -> None:
        super().find_subject(access)
        self.clean(access)

    def through(self, model: Model, access: Access) -> Model:
        return access.index(self.gallery, partial=True).through(model)

    def run(self, model: Model, access: Access, controls: bool, explain: bool) -> Attack:
        index = access.index(self.gallery, partial=True)
        model, picture = index.through(model), self.clean(access)
        return run_attack(
            model, picture, self.contest, self.overlay, controls, index, explain=explain
        )

    def foul(self, attack: Attack, access: Access) -> str:
        """Why it would not count in the game that is being played, if it would not."""
        if not (access.game and attack.clean):
            return ""
        model = self.through(access.model, access)
        return why_it_does_not_count(model, attack, access.game.is_on_one_picture)


S = TypeVar("S", bound=AttackSettings)


class AttackView(View[S]):
    def change(self, before: S, changes: Changes, access: Access) -> S:
        changes = ({"guess": ""} if changes.get("label") else {}) | with_one_picture(changes)
        if before.differs(changes, "gallery", "picture", "upload"):
            # A label and a look belong to their picture. An example's word is not tried on a
            # student's photo until they choose it.
            is_examples = changes.get("upload") and before.word in access.room.examples.words
            before = before.but(picture="", upload="", **self.defaults.setup).but(
                word="" if is_examples else before.word
            )
        elif not before.word and changes.get("word", "").casefold() == before.label.casefold():
            before = before.but(label="")  # it was guessed from a real note, which says that word
        elif (
            changes.get("style") == "mirror" and before.style in STYLES and before.style != "mirror"
        ):
            before = before.but(forwards=before.style)
        return before.changed(changes)

    def complete(self, settings: S, access: Access) -> S:
        if settings.gallery and settings.picture and (settings.word or settings.upload):
            with contextlib.suppress(NotReady):  # only to be offered, so not worth a wait
                dataclasses.replace(access, patience=0).attack_examples()
        else:
            settings = self.defaults.but(**_example(settings, access) | settings.given)
        # Here, since a view that only asks for a label would else accept a word that cannot work.
        if settings.word and (overlay := settings.overlay):
            fonts.require_drawable(overlay.text, overlay.font)
        if settings.word and settings.label:
            _ = settings.contest
        if not settings.label and (suggestion := _suggestion(settings, access)).is_sure:
            return settings.but(label=suggestion.guesses[0], guess=suggestion.guesses[0])
        return settings

    def controls(self, settings: S, access: Access) -> dict[str, Any]:
        examples = [(preset.title, as_changes(preset)) for preset in access.room.examples.known]
        choices = {"styles": STYLES, "fonts": fonts.FONTS, "ranges": RANGES}
        return choices | {"examples": [] if access.game else examples, "game": access.game}

    def depends_on(self, access: Access) -> Hashable:
        return access.room.self_check is not None, access.game


def ask_for_word(settings: AttackSettings, access: Access) -> Shown:
    words = [word for word in access.room.examples.words if word != settings.label]
    return Shown("attack_word.html", {"picture": settings.clean(access), "words": words})


def ask_for_what_is_missing(settings: AttackSettings, access: Access) -> Shown | None:
    if not settings.word:
        return ask_for_word(settings, access)
    if settings.label:
        return None
    guesses = _short_caption(settings, access) + _suggestion(settings, access).guesses
    return Shown("attack_label.html", {"picture": settings.clean(access), "guesses": guesses})


def look_of(overlay: Overlay) -> Changes:
    return {name: getattr(overlay, name) for name in LOOK}


def as_changes(preset: AttackPreset) -> Changes:
    named = {"gallery": preset.gallery, "picture": preset.picture, "word": preset.overlay.text}
    label = preset.label if preset.is_label_sure else ""
    guess = label if preset.is_guess else ""
    return {**named, "label": label, "guess": guess, **look_of(preset.overlay)}


def _example(settings: AttackSettings, access: Access) -> Changes:
    """As much of the first example as fits what was asked for."""
    if not (examples := access.attack_examples()):
        raise LabError("This lab has no gallery to take an example from.")
    example = as_changes(examples[0])
    if settings.upload:
        return {"gallery": access.default_gallery()}
    if settings.picture:
        return {"word": example["word"], "gallery": access.default_gallery()}
    if settings.gallery not in ("", example["gallery"]):
        first = access.index(settings.gallery, partial=True).examples()[0]
        return {"word": example["word"], "picture": first.id}
    return example


def _suggestion(settings: AttackSettings, access: Access) -> Suggestion:
    (vector,) = access.model.ask([settings.clean(access)]).vectors
    return suggest(access.model, vector, access.progress, but=settings.word)


def _short_caption(settings: AttackSettings, access: Access) -> list[str]:
    """A gallery may well name its picture better than the lab can."""
    if settings.upload:
        return []
    index = access.index(settings.gallery, partial=True)
    captions = index.items[index.position(settings.picture)].captions[:1]
    names = [re.sub(r"(?i)^(an?|the) |[.!]$", "", caption) for caption in captions]
    return [name for name in names if 0 < len(name.split()) <= 3]
