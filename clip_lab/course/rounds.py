"""A step's games, made ready to be played."""

from dataclasses import dataclass
from typing import Any

from clip_lab.classroom.access import Access
from clip_lab.classroom.games import GAMES, Game
from clip_lab.course.outcome import Outcome
from clip_lab.course.outline import Step
from clip_lab.course.steps import NO_LABEL, StepMistake
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Item
from clip_lab.retrieval.recall import quick_recall
from clip_lab.views import VIEWS
from clip_lab.views.common.attack import AttackSettings
from clip_lab.views.common.html import inline


@dataclass(frozen=True, eq=False)
class Round:
    key: str  # LESSON/STEP/GAME
    game: Game
    goal: str
    start: AttackSettings | None = None  # what an attacker begins with
    picture: str = ""  # the class's one picture, as a data URL
    index: Index | None = None  # what is dealt from, and searched
    captions_recall: float | None = None  # recall@1 of that gallery's own captions

    @property
    def view(self) -> dict[str, Any] | None:
        if not self.start:
            return None
        view = VIEWS["attack/defend" if self.game.defence else "attack/make"]
        return {"tab": view.tab, "settings": view.stored(self.start)}

    @property
    def name(self) -> str:
        """Of its game."""
        return self.key.rpartition("/")[2]

    def dealt(self, member: str) -> Item:
        """It follows from the member's id alone, so it is the same after a restart."""
        assert self.index
        return self.index.items[int(member, 16) % len(self.index.items)]


def rounds_of(step: Step, outcome: Outcome | None, access: Access) -> dict[str, Round]:
    settings = outcome.settings if outcome else None

    def round_of(name: str) -> Round:
        key, game = f"{step.key}/{name}", GAMES[name]
        if not game.is_attack:
            index = access.index(getattr(settings, "gallery", "") or access.default_gallery())
            recall = quick_recall(index.through(access.model), index) if index.captions else None
            first = recall.text_to_image.recall(1) if recall else None
            return Round(key, game, game.goal, index=index, captions_recall=first)
        if not isinstance(settings, AttackSettings):
            raise StepMistake("play", f"The game “{name}” needs a view of one attack.")
        start = AttackSettings(**settings.only(*settings.subject))
        if not game.is_on_one_picture:
            return Round(key, game, game.goal, start)
        if not settings.label:
            raise StepMistake("view", NO_LABEL)
        picture = inline(settings.clean(access), 320)
        return Round(key, game, game.goal.format(label=settings.label), start, picture)

    return {name: round_of(name) for name in step.play}
