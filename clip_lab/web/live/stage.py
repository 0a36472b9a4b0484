"""A step made ready for the room, once, so that following it needs no model."""

import contextlib
import dataclasses
import functools
import threading
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from clip_lab.course.games import GAMES, Game
from clip_lab.course.journal import Subject
from clip_lab.course.outline import Lesson, Step
from clip_lab.errors import Interrupted, LabError, NotReady
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Item
from clip_lab.progress import silent
from clip_lab.report import views
from clip_lab.retrieval.recall import measure_recall
from clip_lab.web.classroom.room import Classroom
from clip_lab.web.lessons.steps import NO_LABEL, Asked, StepMistake, Steps, outcome_of
from clip_lab.web.outcome import Outcome
from clip_lab.web.renderer import Renderer, ViewRequest
from clip_lab.web.settings import Settings
from clip_lab.web.tabs.attack_settings import AttackSettings
from clip_lab.web.thumbnails import Thumbnails
from clip_lab.web.visit import Visit

_PATIENCE_SECONDS = 30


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
        return _as_asked("attack", self.start) if self.start else None

    def dealt(self, member: str) -> Item:
        """It follows from the member's id alone, so it is the same after a restart."""
        assert self.index
        return self.index.items[int(member, 16) % len(self.index.items)]


@dataclass(frozen=True, eq=False)
class Stage:
    step: Step
    asked: Asked
    view: dict[str, Any] | None = None  # as a phone asks for it
    html: Markup = field(default_factory=Markup)  # as the projector shows it
    rounds: dict[str, Round] = field(default_factory=dict)  # by game
    failure: str = ""

    @functools.cached_property
    def claim(self) -> dict[str, Any] | None:
        """What a journal keeps of the model's answer."""
        return self.asked.claim.model_dump() if self.asked.claim else None


class Stages:
    """Those of one class. They are made ahead, since in class the model may be busy for minutes."""

    def __init__(self, steps: Steps, renderer: Renderer, thumbnails: Thumbnails) -> None:
        self._steps, self._renderer, self._thumbnails = steps, renderer, thumbnails
        self._ready: dict[str, Stage] = {}

    def get(self, step: Step, visit: Visit, about: Subject | None = None) -> Stage:
        """`about` is what this class was asked about before a restart."""
        known = self._ready.get(step.key)
        if known and about in (None, known.asked.subject):
            return known
        stage = self._stage(step, visit.for_the_record(), about)
        for view in filter(None, [stage.view, *(each.view for each in stage.rounds.values())]):
            with contextlib.suppress(LabError):  # each phone is then told why
                self._renderer.show(ViewRequest(**view), visit.for_the_record(), lambda _: None)
        if about:
            self._ready[step.key] = stage
        return self._ready.setdefault(step.key, stage)

    def prepare(self, lesson: Lesson, room: Classroom) -> None:
        def each_in_turn() -> None:
            for step in lesson.steps:
                with room.surviving("Preparing the class"), contextlib.suppress(NotReady):
                    self.get(step, Visit(room, silent, _PATIENCE_SECONDS))

        threading.Thread(target=each_in_turn, name="stages", daemon=True).start()

    def _stage(self, step: Step, visit: Visit, about: Subject | None) -> Stage:
        """A step that cannot be run in this lab says so, and the class goes on."""
        try:
            asked = self._steps.asked(step, visit, about)
            outcome = outcome_of(asked.subject, visit) if asked.subject else None
            rounds = rounds_of(step, outcome, visit)
        except (Interrupted, NotReady):
            raise
        except LabError as error:
            failure = f"This step cannot be run in this lab. {error}"
            return Stage(step, Asked("", "", subject=about), failure=failure)
        if outcome is None:
            return Stage(step, asked, rounds=rounds)
        view = _as_asked(outcome.tab.id, outcome.settings)
        html = outcome.printed(self._thumbnails.address) if outcome.view.result is not None else ""
        return Stage(step, asked, view, Markup(html), rounds)


def rounds_of(step: Step, outcome: Outcome | None, visit: Visit) -> dict[str, Round]:
    settings = outcome.settings if outcome else None

    def round_of(name: str) -> Round:
        key, game = f"{step.key}/{name}", GAMES[name]
        if not game.is_attack:
            index = visit.index(getattr(settings, "gallery", "") or visit.default_gallery())
            recall = measure_recall(visit.model, index) if index.captions else None
            first = recall.text_to_image.recall(1) if recall else None
            return Round(key, game, game.goal, index=index, captions_recall=first)
        assert isinstance(settings, AttackSettings)
        start = settings.but(view="defend" if game.defence else "make")
        if not game.is_on_one_picture:
            return Round(key, game, game.goal, start)
        if not settings.label:
            raise StepMistake("view", NO_LABEL)
        picture = views.inline(settings.clean(visit), 320)
        return Round(key, game, game.goal.format(label=settings.label), start, picture)

    return {name: round_of(name) for name in step.play}


def _as_asked(tab: str, settings: Settings) -> dict[str, Any]:
    return {"tab": tab, "settings": dataclasses.asdict(settings)}
