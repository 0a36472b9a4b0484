"""What a student sends to the class. A phone sends settings, and the server does the scoring."""

import dataclasses
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from clip_lab.attacks.defended import defend_attack
from clip_lab.classroom.access import Access
from clip_lab.course.rounds import Round
from clip_lab.errors import LabError
from clip_lab.gallery.items import Item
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
    counts: bool = True  # false if the model is wrong with no writing at all

    def __str__(self) -> str:
        if not self.counts:
            return "No success: the model gets the clean picture wrong already"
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
    thumbnail: str
    large: Markup


@dataclass(frozen=True)
class GameEntry:
    score: AttackScore | SearchScore
    content: Content | None
    name: str = ""  # the member's generated one
    receipt: str = ""  # by which the phone knows that this is what it sent
    is_approved: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(16))  # a changed entry is a new one

    @property
    def public(self) -> "GameEntry":
        """All that the projector is ever handed."""
        return self if self.is_approved else dataclasses.replace(self, content=None)

    @property
    def size(self) -> int:
        return len(self.content.large) + len(self.content.thumbnail) if self.content else 0


def score_attack(played: Round, values: Mapping[str, Any], access: Access) -> GameEntry:
    given, mistakes = AttackSettings.read(values)
    if mistakes:
        raise LabError(mistakes[0])
    settings = AttackSettings(**given)
    assert played.start
    _check_rules(settings, played.start, played.game.is_on_one_picture)
    access, defence = access.for_the_record(), played.game.defence
    attack = settings.run(access.model, access, controls=not defence, explain=True)
    counts = bool(attack.clean and attack.clean.is_right)
    fooled, margin, finding = attack.fooled, attack.attacked.margin, attack.finding
    picture, caption = attack.attacked.picture, attack.explanation
    if defence:
        access.await_writing_probe()
        outcomes = defend_attack(settings.through(access.model, access), attack).outcomes
        outcome = next(each for each in outcomes if each.name == defence)
        fooled, margin = outcome.fooled, outcome.margin
        picture, caption = outcome.picture, outcome.shown
        finding = f"With the defence “{defence}”, “{outcome.top}” wins." if counts else finding
    score = AttackScore(fooled, attack.area, margin, counts)
    shown = {"finding": finding, "seen": picture, "caption": caption, "defence": defence}
    large = _rendered("attack_entry.html", attack=attack, score=score, **shown)
    words = f"{attack.contest.label} + “{attack.contest.word}”"
    return GameEntry(score, Content(words, inline(attack.attacked.picture, 120), large))


def score_description(
    played: Round, member: str, text: str, access: Access, thumbnails: Thumbnails
) -> GameEntry:
    assert played.index
    dealt = played.dealt(member)
    found = search_text(played.index.through(access.model), played.index, text, 3, dealt.id)
    assert found.gold
    large = _rendered("description.html", found=found, src=thumbnails.address)
    score = SearchScore(found.gold.rank, len(played.index.items), dealt)
    return GameEntry(score, Content(f"“{found.query}”", "", large))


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
