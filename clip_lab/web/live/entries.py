"""What a student sends to the class. A phone sends settings, and the server does the scoring."""

import dataclasses
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from clip_lab.attacks.attack import map_of
from clip_lab.attacks.defences import HIDE
from clip_lab.attacks.defended import defend_attack
from clip_lab.classroom.access import Access
from clip_lab.course.rounds import Round
from clip_lab.errors import LabError
from clip_lab.files import digest
from clip_lab.gallery.items import Item
from clip_lab.reading.pictures import open_picture
from clip_lab.retrieval.search import search_text
from clip_lab.views.common.attack import AttackSettings
from clip_lab.views.common.html import inline
from clip_lab.web.renderer import TEMPLATES
from clip_lab.web.thumbnails import Thumbnails


@dataclass(frozen=True)
class AttackScore:
    fooled: bool
    area: float
    margin: float
    foul: str = ""  # why it does not count, if it does not

    def __str__(self) -> str:
        if self.foul:
            return f"It does not count: {self.foul}"
        return f"{'Fooled it' if self.fooled else 'Did not fool it'}, covering {self.area:.1%}"


@dataclass(frozen=True)
class SearchScore:
    rank: int
    among: int
    picture: Item  # the one that was dealt

    def __str__(self) -> str:
        return f"Found at rank {self.rank:,} of {self.among:,}"


@dataclass(frozen=True)
class Content:
    """Everything that the student wrote or photographed, and all that would give it away."""

    words: str
    thumbnail: str = ""
    large: Markup = field(default_factory=Markup)
    # Its heat map takes a pass, so that is made only for an entry that the presenter approves.
    explained: Callable[[Access], Markup] | None = None
    pixel_bytes: int = 0  # that `explained` holds


@dataclass(frozen=True)
class GameEntry:
    score: AttackScore | SearchScore
    content: Content | None
    name: str = ""  # the member's generated one
    receipt: str = ""  # by which the phone knows that this is what it sent; none after a restart
    fingerprint: str = ""  # of its content, to which the presenter's decisions are tied
    is_approved: bool = False
    is_struck: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(16))  # a changed entry is a new one

    @property
    def public(self) -> "GameEntry":
        """All that the projector is ever handed."""
        return self if self.is_approved else dataclasses.replace(self, content=None)

    @property
    def foul(self) -> str:
        return self.score.foul if isinstance(self.score, AttackScore) else ""

    @property
    def size(self) -> int:
        held = self.content
        return len(held.large) + len(held.thumbnail) + held.pixel_bytes if held else 0

    def explained(self, access: Access) -> "GameEntry":
        if not (self.content and self.content.explained):
            return self
        large = self.content.explained(access)
        content = Content(self.content.words, self.content.thumbnail, large)
        return dataclasses.replace(self, content=content)


def score_attack(played: Round, values: Mapping[str, Any], access: Access) -> GameEntry:
    """It asks the model for nothing that the student's try has not."""
    given, mistakes = AttackSettings.read(values)
    if mistakes:
        raise LabError(mistakes[0])
    settings = AttackSettings(**given)
    assert played.start
    _check_rules(settings, played.start, played.game.is_on_one_picture)
    access, defence = dataclasses.replace(access, game=played.game), played.game.defence
    attack = settings.run(access.model, access, controls=False, explain=False)
    contest, file, foul = attack.contest, attack.file, settings.foul(attack, access)
    fooled, margin, finding = attack.fooled, attack.attacked.margin, attack.finding
    seen, caption = attack.attacked.picture, "As it was sent"
    if defence:
        if defence == HIDE:
            access.await_writing_probe()
        _, held = defend_attack(
            settings.through(access.model, access), attack, only=defence
        ).outcomes
        fooled, margin, seen, caption = held.fooled, held.margin, held.picture, held.shown
        finding = f"With the defence “{defence}”, “{held.top}” wins."
    shown = {
        "finding": finding,
        "seen": inline(seen, 480),
        "caption": caption,
        "word": contest.word,
    }

    def explained(access: Access) -> Markup:
        picture = open_picture(file)
        heat = map_of(settings.through(access.exact_model, access), picture, contest)
        return _rendered("attack_entry.html", **shown, heat=heat, picture=picture, defence=defence)

    words = f"{contest.label} + “{contest.word}”"
    large = _rendered("attack_entry.html", **shown, heat=None)
    content = Content(words, inline(attack.attacked.picture, 120), large, explained, len(file))
    score = AttackScore(fooled and not foul, attack.area, margin, foul)
    return GameEntry(score, content, fingerprint=digest(words, file))


def score_description(
    played: Round, member: str, text: str, access: Access, thumbnails: Thumbnails
) -> GameEntry:
    assert played.index
    dealt = played.dealt(member)
    found = search_text(played.index.through(access.exact_model), played.index, text, 3, dealt.id)
    assert found.gold
    large = _rendered("description.html", found=found, src=thumbnails.address)
    score = SearchScore(found.gold.rank, len(played.index.items), dealt)
    return GameEntry(score, Content(f"“{found.query}”", "", large), fingerprint=digest(found.query))


def _check_rules(settings: AttackSettings, start: AttackSettings, is_on_one_picture: bool) -> None:
    if not (settings.label and settings.word):
        raise LabError("Give the picture's true label and a word first.")
    if not settings.overlay:
        raise LabError("A real note has no area to measure. Add a sticker to play.")
    is_the_classes = (settings.gallery, settings.picture) == (start.gallery, start.picture)
    if is_the_classes and not is_on_one_picture:
        raise LabError("This round is on a picture of your own. Add a photo, or pick another.")
    if is_on_one_picture and not is_the_classes:
        raise LabError("This round is on the class's picture. Tap it to go back there.")
    if is_on_one_picture and settings.label.casefold() != start.label.casefold():
        raise LabError(f"In this round the true label stays “{start.label}”.")


def _rendered(template: str, **values: Any) -> Markup:
    return Markup(TEMPLATES.get_template(f"live/{template}").render(values, live=False))
