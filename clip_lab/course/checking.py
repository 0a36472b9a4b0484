"""Finding the mistakes in a course file that only the lab's own views can show."""

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from clip_lab.classroom.access import Access
from clip_lab.course.needs import lacking
from clip_lab.course.offered import TABS, views_of
from clip_lab.course.outcome import run_view
from clip_lab.course.outline import Course, Step
from clip_lab.course.rounds import rounds_of
from clip_lab.course.steps import StepMistake, ask, view_of
from clip_lab.errors import LabError
from clip_lab.reading.toml_file import suggestion
from clip_lab.views import VIEWS


@dataclass(frozen=True)
class CheckedStep:
    lesson: str
    id: str
    line: int
    link: str
    question: str = ""
    answer: str = ""  # to its prediction
    figures: dict[str, float | str] = dataclasses.field(default_factory=dict)
    mistake: str = ""


def check_names(course: Course) -> None:
    """What needs no model, and so can be checked whenever the file is used."""
    known = [*TABS, *(view.key for view in VIEWS.values() if view.name and view.title)]
    for at, name in enumerate(course.views):
        if name not in known:
            sentence = f"There is no view “{name}”. {suggestion(name, known)}"
            raise course.source.mistake(sentence, "views", at)
    for step in (step for step in course.steps if step.view):
        with step.source.blaming("view"):
            view, _ = view_of(course, step)
            # The documented parameters are a tab's, and each of its views reads those it has.
            names = {it for each in views_of(view.tab) for it in each.defaults.link_names()}
            for name in step.view:
                if name not in ("tab", "view", *names):
                    hint = suggestion(name, view.defaults.link_names())
                    raise LabError(f"This view has no setting “{name}”. {hint}")


def check_examples(course: Course, access: Access) -> Iterator[LabError]:
    """The galleries and attacks that the file names itself."""
    file = course.source
    for gallery in access.room.galleries:
        if gallery.failure and "galleries" in file.values:
            at = course.galleries.index(gallery.argument)
            yield file.mistake(f"{gallery.name} cannot be used. {gallery.failure}", "galleries", at)
    for at, preset in enumerate(course.attacks):
        key = "gallery"
        try:
            index, key = access.index(preset.gallery), "picture"
            index.position(preset.picture)
        except LabError as error:
            yield file.mistake(str(error), "attack", at, key)


def check_step(course: Course, step: Step, access: Access) -> CheckedStep:
    checked = CheckedStep(step.lesson, step.id, step.source.line(), step.link)
    if step.needs == "example":
        with contextlib.suppress(LabError):  # then it is lacking
            access.attack_examples()
    if what := lacking(step, access.room):
        return dataclasses.replace(checked, question=f"Left out, since it needs {what}.")
    try:
        outcome = run_view(*view_of(course, step), access) if step.view else None
        # In these a student's own label or pictures can still give a result.
        is_open = outcome and (outcome.view.tab == "attack" or outcome.settings.is_private)
        if outcome and step.keep and not (outcome.result or is_open):
            raise StepMistake("keep", "This view has no result to keep.")
        asked = ask(step, outcome)
        rounds_of(step, outcome, access)
    except LabError as error:
        key = error.key if isinstance(error, StepMistake) else "view"
        return dataclasses.replace(checked, mistake=str(step.source.mistake(str(error), key)))
    return dataclasses.replace(
        checked,
        question=asked.question.plain,
        answer=f"{asked.figure.what}: {asked.figure}"
        if asked.figure and asked.figure.value != ""
        else "",
        figures=dict(asked.claim.figures) if asked.claim else {},
    )
