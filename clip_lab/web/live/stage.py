"""A step made ready for the room, once, so that following it needs no model."""

import contextlib
import functools
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from clip_lab.classroom.access import Access
from clip_lab.classroom.room import Classroom
from clip_lab.course.journal import Subject
from clip_lab.course.offered import read_settings
from clip_lab.course.outcome import run_view
from clip_lab.course.outline import Lesson, Step
from clip_lab.course.rounds import Round, rounds_of
from clip_lab.course.steps import Asked, Steps
from clip_lab.errors import LabError, NotReady
from clip_lab.progress import silent
from clip_lab.web.renderer import Renderer
from clip_lab.web.thumbnails import Thumbnails
from clip_lab.web.view_request import ViewRequest

_PATIENCE_SECONDS = 30


@dataclass(frozen=True, eq=False)
class Stage:
    step: Step
    asked: Asked
    view: dict[str, Any] | None = None  # as a phone asks for it
    html: Markup = field(default_factory=Markup)  # as the projector shows it
    rounds: dict[str, Round] = field(default_factory=dict)  # by game
    failure: str = ""
    rooms_box: tuple[str, str] | None = None  # as its view has it

    @functools.cached_property
    def claim(self) -> dict[str, Any] | None:
        """What a journal keeps of the model's answer."""
        return self.asked.claim.model_dump() if self.asked.claim else None


class Stages:
    """Those of one class. They are made ahead, since in class the model may be busy for minutes."""

    def __init__(self, steps: Steps, renderer: Renderer, thumbnails: Thumbnails) -> None:
        self._steps, self._renderer, self._thumbnails = steps, renderer, thumbnails
        self._ready: dict[str, Stage] = {}

    def get(self, step: Step, access: Access, about: Subject | None = None) -> Stage:
        """`about` is what this class was asked about before a restart."""
        known = self._ready.get(step.key)
        if known and about in (None, known.asked.subject):
            return known
        stage = self._stage(step, access.for_the_record(), about)
        views = {"": stage.view} | {game: each.view for game, each in stage.rounds.items()}
        for request in (ViewRequest(**view, game=game) for game, view in views.items() if view):
            with contextlib.suppress(LabError, NotReady):  # each phone is then told why
                self._renderer.show(request, access.for_the_record(), lambda _: None)
        if about:
            self._ready[step.key] = stage
        return self._ready.setdefault(step.key, stage)

    def prepare(self, lesson: Lesson, room: Classroom) -> None:
        def each_in_turn() -> None:
            for step in lesson.steps:
                with room.surviving("Preparing the class"), contextlib.suppress(NotReady):
                    self.get(step, Access(room, silent, _PATIENCE_SECONDS))

        room.in_background("stages", each_in_turn)

    def with_suggestion(self, stage: Stage | None, text: str, access: Access) -> Markup:
        if not (stage and stage.view and stage.rooms_box):
            raise LabError("This step takes no suggestion.")
        view, settings = read_settings(
            self._steps.course, stage.view["tab"], stage.view["settings"]
        )
        changes = view.defaults.checked({stage.rooms_box[0]: text})
        outcome = run_view(view, view.change(settings, changes, access), access)
        if outcome.result is None:
            raise LabError("That gives no result here.")
        return outcome.printed(self._thumbnails.address)

    def _stage(self, step: Step, access: Access, about: Subject | None) -> Stage:
        """A step that cannot be run in this lab says so, and the class goes on."""
        try:
            asked = self._steps.asked(step, access, about)
            outcome = self._steps.outcome_of(asked.subject, access) if asked.subject else None
            rounds = rounds_of(step, outcome, access)
        except LabError as error:
            failure = f"This step cannot be run in this lab. {error}"
            return Stage(step, Asked(subject=about), failure=failure)
        if outcome is None:
            return Stage(step, asked, rounds=rounds)
        view = {"tab": outcome.view.tab, "settings": outcome.view.stored(outcome.settings)}
        is_projected = outcome.result is not None or outcome.shown.is_whole
        html = outcome.printed(self._thumbnails.address) if is_projected else ""
        return Stage(step, asked, view, Markup(html), rounds, rooms_box=outcome.view.rooms_box)
