"""Finding the mistakes in a course file that only the lab's own views can show."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

from clip_lab.course.outline import Course, Step
from clip_lab.errors import LabError
from clip_lab.reading.toml_file import suggestion
from clip_lab.web.lessons.steps import StepMistake, ask, view_of
from clip_lab.web.live.stage import rounds_of
from clip_lab.web.outcome import run_view
from clip_lab.web.tabs import TABS
from clip_lab.web.visit import Visit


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
    known = [*TABS, *(f"{tab.id}/{view}" for tab in TABS.values() for view in tab.views if view)]
    for at, name in enumerate(course.views):
        if name not in known:
            sentence = f"There is no view “{name}”. {suggestion(name, known)}"
            raise course.source.mistake(sentence, "views", at)
    for step in (step for step in course.steps if step.view):
        with step.source.blaming("view"):
            _, settings = view_of(course, step)
            for name in step.view:
                if name not in ("tab", *settings.link_names()):
                    hint = suggestion(name, settings.link_names())
                    raise LabError(f"This view has no setting “{name}”. {hint}")


def check_examples(visit: Visit) -> Iterator[LabError]:
    """The galleries and attacks that the file names itself."""
    course, file = visit.room.course, visit.room.course.source
    for gallery in visit.room.galleries:
        if gallery.failure and "galleries" in file.values:
            at = course.galleries.index(gallery.argument)
            yield file.mistake(f"{gallery.name} cannot be used. {gallery.failure}", "galleries", at)
    for at, preset in enumerate(course.attacks):
        key = "gallery"
        try:
            index, key = visit.index(preset.gallery), "picture"
            index.position(preset.picture)
        except LabError as error:
            yield file.mistake(str(error), "attack", at, key)


def check_step(step: Step, visit: Visit) -> CheckedStep:
    checked = CheckedStep(step.lesson, step.id, step.source.line(), step.link)
    try:
        outcome = run_view(*view_of(visit.room.course, step), visit) if step.view else None
        # In these a student's own label or pictures can still give a result.
        is_open = outcome and (outcome.tab.id == "attack" or outcome.settings.is_private)
        if outcome and step.keep and not (outcome.view.result or is_open):
            raise StepMistake("keep", "This view has no result to keep.")
        asked = ask(step, outcome)
        rounds_of(step, outcome, visit)
    except LabError as error:
        key = error.key if isinstance(error, StepMistake) else "view"
        return dataclasses.replace(checked, mistake=str(step.source.mistake(str(error), key)))
    return dataclasses.replace(
        checked,
        question=asked.question,
        answer=f"{asked.figure.what}: {asked.figure}" if asked.figure else "",
        figures=dict(asked.claim.figures) if asked.claim else {},
    )
