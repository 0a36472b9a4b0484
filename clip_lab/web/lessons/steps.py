"""A step as this lab asks it: its wording and its answer come from the model that is running."""

import contextlib
import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from clip_lab.attacks.attack import Attack
from clip_lab.attacks.defended import Defended
from clip_lab.course.figures import Figure, Figures
from clip_lab.course.journal import Claim, Subject
from clip_lab.course.outline import Course, Step
from clip_lab.errors import LabError
from clip_lab.gallery.items import Item
from clip_lab.gallery.results import Recall
from clip_lab.model.protocol import Traits
from clip_lab.progress import silent
from clip_lab.reading.toml_file import suggestion
from clip_lab.report import views
from clip_lab.retrieval.recall import Misses
from clip_lab.retrieval.robustness import Robustness
from clip_lab.retrieval.search import ImageSearch
from clip_lab.web.classroom.room import Classroom
from clip_lab.web.outcome import Outcome, read_settings, run_view
from clip_lab.web.settings import Settings
from clip_lab.web.tabs.tab import Tab
from clip_lab.web.visit import Visit

NO_LABEL = "Its picture has no true label. Name one in an [[attack]]."
_BLANK = re.compile(r"\{(\w+)\}")


class StepMistake(LabError):
    """The course file is at fault, in the step's setting called `key`."""

    def __init__(self, key: str, sentence: str) -> None:
        super().__init__(sentence)
        self.key = key


@dataclass(frozen=True)
class Asked:
    question: str
    write: str
    figure: Figure | None = None  # the one to predict
    claim: Claim | None = None
    picture: str = ""  # what the prediction is about, as a data URL
    subject: Subject | None = None

    def reveal(self, prediction: float | str | None = None) -> str:
        assert self.figure
        figure, answer = self.figure, self.figure.sentence
        if prediction is None:
            return answer
        if prediction == figure.value:
            return f"{answer} That is what you predicted."
        return f"{answer} You predicted {figure.show(prediction)}."

    def wording(self, step: Step) -> dict[str, Any]:
        """The fields of an `Answer` that say what it answers."""
        asked = {"question": self.question, "write": self.write, "subject": self.subject}
        return asked | {"title": step.title, "predict": step.predict, "exercise": step.exercise}


def view_of(course: Course, step: Step) -> tuple[Tab[Any], Settings]:
    return read_settings(course, step.view["tab"], step.view, from_link=True)


def ask(step: Step, outcome: Outcome | None) -> Asked:
    figures: Figures = outcome.figures if outcome else {}
    if outcome and step.predict and outcome.tab.id == "attack" and not figures:
        raise StepMistake("view", NO_LABEL)
    if step.predict and step.predict not in figures:
        sentence = f"Here the view has no figure “{step.predict}”."
        raise StepMistake("predict", f"{sentence} {suggestion(step.predict, figures)}")
    claim = outcome.claim if outcome else None
    words: dict[str, Any] = {name: each for name, each in figures.items() if name != step.predict}
    if claim:
        result = outcome.view.result if outcome else None
        searched = (
            result.size if isinstance(result, Recall | Misses | Robustness) else claim.gallery_size
        )
        words |= claim.settings | {"pictures": f"{searched:,}", "model": claim.model}

    def filled(key: str) -> str:
        def word(blank: re.Match[str]) -> str:
            if blank[1] == step.predict:
                raise StepMistake(key, f"{blank[0]} would give the prediction away.")
            if blank[1] not in words:
                raise StepMistake(key, f"Nothing fills {blank[0]}. {suggestion(blank[1], words)}")
            return str(words[blank[1]])

        return _BLANK.sub(word, getattr(step, key))

    picture = _picture(outcome.view.result) if outcome and step.predict else ""
    return Asked(filled("question"), filled("write"), figures.get(step.predict), claim, picture)


def outcome_of(subject: Subject, visit: Visit) -> Outcome:
    return run_view(*_view_in(subject, visit), visit.for_view(Settings()))


def is_on_this_model(subject: Subject, visit: Visit) -> bool:
    return not subject.revision or subject.revision == visit.model.traits.revision


class Steps:
    """Each is worked out once, so that its gallery, example and model never change under a class.

    `render` gets each step's view ready for everyone.
    """

    def __init__(
        self, course: Course, render: Callable[[Subject, Visit], None] = lambda *_: None
    ) -> None:
        self._course, self._render = course, render
        self._asked: dict[str, Asked] = {}

    def asked(self, step: Step, visit: Visit, about: Subject | None = None) -> Asked:
        """`about` is what a class was asked about before a restart. It then holds for everyone."""
        known = self._asked.get(step.key)
        if known and about in (None, known.subject):
            return known
        if not step.view:
            return ask(step, None)
        visit = visit.for_view(Settings()).for_the_record()  # without anyone's work
        subject = about or self._subject(step, visit)
        _view_in(subject, visit)  # which refuses another model's
        needs_figures = step.predict or _BLANK.search(step.question + step.write)
        asked = ask(step, outcome_of(subject, visit) if needs_figures else None)
        asked = dataclasses.replace(asked, subject=subject)
        self._render(subject, visit)
        if about:
            self._asked[step.key] = asked
        return self._asked.setdefault(step.key, asked)

    def prepare(self, room: Classroom) -> None:
        """Ahead of the class. Whoever reaches a step that fails is told why."""
        visit = Visit(room, silent, patience=0)
        for step in self._course.steps:
            with contextlib.suppress(LabError):
                if subject := self.asked(step, visit).subject:
                    self._render(subject, visit)

    def _subject(self, step: Step, visit: Visit) -> Subject:
        tab, settings = view_of(self._course, step)
        whole = dataclasses.asdict(tab.complete(settings, visit))
        traits = visit.model.traits if "gallery" in whole else Traits("")
        return Subject(tab=tab.id, settings=whole, model=traits.name, revision=traits.revision)


def _view_in(subject: Subject, visit: Visit) -> tuple[Tab[Any], Settings]:
    if not is_on_this_model(subject, visit):
        raise LabError(f"It was asked of {subject.model}, and the lab now runs another model.")
    return read_settings(visit.room.course, subject.tab, subject.settings)


def _picture(result: Any) -> str:
    result = result.attack if isinstance(result, Defended) else result
    if isinstance(result, Attack):
        return views.inline(result.attacked.picture, 480)
    if isinstance(result, ImageSearch) and isinstance(result.query, Item):
        return views.inline(result.query.open(), 480)
    return ""
