"""A step as this lab asks it: its wording and its answer come from the model that is running."""

import contextlib
import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from clip_lab.classroom.access import Access
from clip_lab.classroom.room import Classroom
from clip_lab.course.journal import Claim, Subject
from clip_lab.course.needs import lacking
from clip_lab.course.offered import read_settings
from clip_lab.course.outcome import Outcome, run_view
from clip_lab.course.outline import Course, Step
from clip_lab.course.wording import BLANK, NO_WORDS, Wording, worded
from clip_lab.errors import LabError, NotReady
from clip_lab.gallery.results import display_of
from clip_lab.model.protocol import Traits
from clip_lab.progress import silent
from clip_lab.reading.toml_file import suggestion
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.common.html import inline
from clip_lab.views.common.settings import Settings
from clip_lab.views.common.view import View

NO_LABEL = "Its picture has no true label. Name one in an [[attack]]."


class StepMistake(LabError):
    """The course file is at fault, in the step's setting called `key`."""

    def __init__(self, key: str, sentence: str) -> None:
        super().__init__(sentence)
        self.key = key


@dataclass(frozen=True)
class Asked:
    question: Wording = NO_WORDS
    write: Wording = NO_WORDS
    explain: Wording = NO_WORDS
    figure: Figure | None = None  # the one to predict
    claim: Claim | None = None
    picture: str = ""  # what the prediction is about, as a data URL
    subject: Subject | None = None
    own_choices: tuple[Wording, ...] = ()  # the instructor's, behind the figure's

    def label(self, choice: str) -> str:
        return next((it.inline for it in self.own_choices if it.plain == choice), choice)

    def reveal(self, prediction: float | str | None = None) -> str:
        assert self.figure
        figure, verb = self.figure, "chose" if self.own_choices else "predicted"
        answer = figure.sentence if figure.value != "" else "This question has no one right answer."
        if prediction is None:
            return answer
        if prediction == figure.value:
            return f"{answer} That is what you {verb}."
        return f"{answer} You {verb} {figure.show(prediction)}."

    def wording(self, step: Step) -> dict[str, Any]:
        """The fields of an `Answer` that say what it answers."""
        asked = {
            "question": self.question.plain,
            "write": self.write.plain,
            "subject": self.subject,
        }
        return asked | {"title": step.title, "predict": step.predict, "exercise": step.exercise}


def view_of(course: Course, step: Step) -> tuple[View[Any], Settings]:
    return read_settings(course, step.view["tab"], step.view, from_link=True)


def ask(step: Step, outcome: Outcome | None) -> Asked:
    figures: Figures = outcome.figures if outcome else {}
    if outcome and step.predict and outcome.view.tab == "attack" and not figures:
        raise StepMistake("view", NO_LABEL)
    if step.predict and step.predict not in figures:
        sentence = f"Here the view has no figure “{step.predict}”."
        raise StepMistake("predict", f"{sentence} {suggestion(step.predict, figures)}")
    claim = outcome.claim if outcome else None
    words: dict[str, Any] = dict(figures)
    result = outcome.result if outcome else None
    if claim:
        searched = (result and display_of(result).ranked_among(result)) or claim.gallery_size
        words = {
            **step.view,
            **words,
            **claim.settings,
            "pictures": f"{searched:,}",
            "model": claim.model,
        }

    def filled(key: str) -> Wording:
        def word(blank: re.Match[str]) -> str:
            if blank[1] == step.predict and key != "explain":
                raise StepMistake(key, f"{blank[0]} would give the prediction away.")
            if blank[1] not in words:
                raise StepMistake(key, f"Nothing fills {blank[0]}. {suggestion(blank[1], words)}")
            return str(words[blank[1]])

        return worded(getattr(step, key), word)

    about = display_of(result).picture(result) if result and step.predict else None
    choices = tuple(map(worded, step.choices))
    own = Figure.choice("the answer", worded(step.answer).plain, (it.plain for it in choices))
    return Asked(
        question=filled("question"),
        write=filled("write"),
        explain=filled("explain"),
        figure=own if choices else figures.get(step.predict),
        claim=claim,
        picture=inline(about, 480) if about else "",
        own_choices=choices,
    )


def is_on_this_model(subject: Subject, access: Access) -> bool:
    return not subject.revision or subject.revision == access.model.traits.revision


def _require_what_it_needs(step: Step, access: Access) -> None:
    if what := lacking(step, access.room):
        raise LabError(f"It needs {what}.")


class Steps:
    """Each is worked out once, so that its gallery, example and model never change under a class.

    `render` gets each step's view ready for everyone.
    """

    def __init__(
        self, course: Course, render: Callable[[Subject, Access], None] = lambda *_: None
    ) -> None:
        self.course, self._render = course, render
        self._asked: dict[str, Asked] = {}

    def asked(self, step: Step, access: Access, about: Subject | None = None) -> Asked:
        """`about` is what a class was asked about before a restart. It then holds for everyone."""
        known = self._asked.get(step.key)
        if known and about in (None, known.subject):
            return known
        _require_what_it_needs(step, access)
        if not step.view:
            return ask(step, None)
        access = access.without_work().for_the_record()
        subject = about or self._subject(step, access)
        _require_what_it_needs(step, access)  # by now the galleries are known
        self._view_in(subject, access)  # which refuses another model's
        needs_figures = step.predict or BLANK.search(step.question + step.write + step.explain)
        asked = ask(step, self.outcome_of(subject, access) if needs_figures else None)
        asked = dataclasses.replace(asked, subject=subject)
        self._render(subject, access)
        if about:
            self._asked[step.key] = asked
        return self._asked.setdefault(step.key, asked)

    def prepare(self, room: Classroom) -> None:
        """Ahead of the class. Whoever reaches a step that fails is told why."""
        access = Access(room, silent, patience=0)
        for step in self.course.steps:
            with contextlib.suppress(LabError, NotReady):
                if subject := self.asked(step, access).subject:
                    self._render(subject, access)

    def outcome_of(self, subject: Subject, access: Access) -> Outcome:
        return run_view(*self._view_in(subject, access), access.without_work())

    def _subject(self, step: Step, access: Access) -> Subject:
        view, settings = view_of(self.course, step)
        whole = view.stored(view.complete(settings, access))
        traits = access.model.traits if view.needs_model else Traits("")
        return Subject(tab=view.tab, settings=whole, model=traits.name, revision=traits.revision)

    def _view_in(self, subject: Subject, access: Access) -> tuple[View[Any], Settings]:
        if not is_on_this_model(subject, access):
            raise LabError(f"It was asked of {subject.model}, and the lab now runs another model.")
        return read_settings(self.course, subject.tab, subject.settings)
