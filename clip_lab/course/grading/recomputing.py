"""Running a hand-in's settings again, on the marker's own model and galleries."""

import contextlib
import dataclasses
import functools
import json
from collections.abc import Sequence

from clip_lab.classroom.access import Access, access_now
from clip_lab.classroom.room import Classroom
from clip_lab.course.journal import Claim, Journal
from clip_lab.course.marking import claims
from clip_lab.course.needs import fitted
from clip_lab.course.offered import read_settings
from clip_lab.course.outcome import run_view
from clip_lab.course.outline import Course, Lesson, Step
from clip_lab.course.steps import view_of
from clip_lab.errors import LabError, NotReady
from clip_lab.progress import Progress
from clip_lab.views.common.figures import Figures
from clip_lab.views.common.html import inline

_OF_HIDING = ("hiding_holds", "defences_that_hold", "right_with_hiding")


class CannotCheck(LabError):
    """Nothing need be wrong with the claim, but it cannot be computed again here."""


class Recomputer:
    """Settings pass the page's own checks, so they can name only what the course has loaded."""

    def __init__(self, course: Course, access: Access) -> None:
        self._course, self._access = course, access
        self._known: dict[str, tuple[Claim, Figures] | str] = {}  # or why it cannot be run
        self._drawn: dict[str, str] = {}
        self._thumbnail = functools.lru_cache(4096)(lambda item: inline(item.open(), 160))

    def as_served(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """Without the steps that the class's lab left out, where the loaded galleries can tell."""
        room = self._access.room
        if any(each.failure for each in room.galleries):
            return list(lessons)
        return list(fitted(dataclasses.replace(self._course, lessons=tuple(lessons)), room).lessons)

    def __call__(self, claim: Claim) -> Figures:
        if claim.model and claim.revision != self._revision():
            raise CannotCheck(f"It was made with another model, {claim.model}.")
        if claim.settings.get("view") == "axis" and "fix" not in claim.settings:
            raise CannotCheck("It is from before fixes were judged on held-out pictures.")
        key = _key(claim)
        if key not in self._known:
            self._known[key] = self._run(claim)
        known = self._known[key]
        if isinstance(known, str):
            raise CannotCheck(known)
        ours, figures = known
        if ours.gallery_size != claim.gallery_size:
            sizes = f"{claim.gallery_size:,} pictures then, and has {ours.gallery_size:,} here"
            raise CannotCheck(f"Its gallery had {sizes}.")
        if claim.model and not claim.exact and self._access.model.traits.has_class_token:
            # In a version 1 journal, writing was hidden from a class token's last layer only.
            return {name: it for name, it in figures.items() if name not in _OF_HIDING}
        return figures

    def drawn(self, claim: Claim) -> str:
        """The lab's own markup for a claim that it has run, and otherwise nothing."""
        with contextlib.suppress(CannotCheck):
            self(claim)
            return self._drawn.get(_key(claim), "")
        return ""

    def is_the_example(self, claim: Claim, step: Step) -> bool:
        """Whether its settings are those that the step opens with."""
        with contextlib.suppress(LabError, NotReady):
            view, settings = view_of(self._course, step)
            example = view.stored(view.complete(settings, self._access.for_the_record()))
            names = (example.keys() & claim.settings.keys()) - {"consent"}
            return all(example[name] == claim.settings[name] for name in names)
        return False

    def _revision(self) -> str:
        try:
            return self._access.model.traits.revision
        except LabError as error:
            raise CannotCheck(f"No model is loaded. {error}") from error

    def _run(self, claim: Claim) -> tuple[Claim, Figures] | str:
        try:
            view, settings = read_settings(self._course, claim.tab, claim.settings)
            if settings.is_private:
                return "It is of the student's own pictures or table, which stay with them."
            outcome = run_view(view, settings, self._access)
        except LabError as error:
            return str(error)
        if outcome.result is not None:
            self._drawn[_key(claim)] = outcome.printed(self._thumbnail)
        return (outcome.claim, outcome.figures) if outcome.figures else "It has no figures."


def _key(claim: Claim) -> str:
    return json.dumps([claim.tab, claim.settings], sort_keys=True)


def recomputer_for(course: Course, journals: Sequence[Journal], progress: Progress) -> Recomputer:
    """With those of the course's galleries that the journals use. They can add none."""
    made = [claim for journal in journals for _, claim in claims(journal)]
    wanted = {str(claim.settings.get("gallery")) for claim in made}
    needs_all = any(claim.settings.get("view") == "real" for claim in made)  # it names no gallery
    without_model = Classroom(course)  # the worked example can still be checked
    without_model.model_failure = "No hand-in names one."
    try:
        if any(claim.model for claim in made):
            return Recomputer(course, access_now(course, progress, None if needs_all else wanted))
    except LabError as error:
        without_model.model_failure = str(error)
    return Recomputer(course, Access(without_model, progress, 0))
