"""The card above a step's view: the student's answer so far in, and what to show out."""

from collections.abc import Sequence
from typing import Any

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.course import exercises
from clip_lab.course.html import render
from clip_lab.course.journal import Answer, Subject
from clip_lab.course.outline import Step
from clip_lab.course.steps import Asked, Steps, is_on_this_model
from clip_lab.errors import LabError, NotReady


def step_card(
    steps: Steps, step: Step, name: str, answer: Answer, attempt: Sequence[str], access: Access
) -> dict[str, Any]:
    """`attempt` is a new try at the step's exercise, if there is one.

    Once an answer is begun, its question stays as it was asked, whatever has changed since.
    """
    now = _as_asked_now(steps, step, answer, access)
    if answer.claim and not answer.subject:  # version 1 kept only that
        answer.subject = Subject(**answer.claim.model_dump())
    is_outdated = bool(now and answer.is_begun and _has_changed(answer, step, now))
    if now and not is_outdated:
        vars(answer).update(now.wording(step))
    if answer.prediction is not None and not answer.reveal:
        _reveal(answer, None if is_outdated else now, steps, access)
    kind = answer.exercise if answer.exercise in exercises.KINDS else step.exercise
    values: dict[str, Any] = {
        "step": step,
        "now": now,
        "is_outdated": is_outdated,
        "answer": answer,
        "has_exercise": bool(kind),
        "exercise": _exercise(kind, step, name, answer, attempt) if kind and name.strip() else None,
    }
    html = render(
        "step.html", **values, course=steps.course, limits=limits, most_tries=exercises.MOST_TRIES
    )
    subject = (
        answer.subject if answer.subject and is_on_this_model(answer.subject, access) else None
    )
    return {
        "html": html,
        "answer": answer.model_dump(exclude={"text"}),
        "view": subject and subject.model_dump(include={"tab", "settings"}),
    }


def _as_asked_now(steps: Steps, step: Step, answer: Answer, access: Access) -> Asked | None:
    """None if that cannot be said yet, or at all, and the answer knows its own question."""
    try:
        return steps.asked(step, access)
    except (LabError, NotReady) as error:
        if answer.is_begun and (answer.subject or answer.claim):
            return None
        if isinstance(error, NotReady):
            raise
        raise LabError(f"This step cannot be run in this lab, so skip it. {error}") from error


def _has_changed(answer: Answer, step: Step, now: Asked) -> bool:
    """What an answer of version 1 does not say is taken to be the same."""
    wording = now.wording(step)
    said = [name for name in ("question", "write", "predict", "exercise") if getattr(answer, name)]
    if any(getattr(answer, name) != wording[name] for name in said):
        return True
    if step.choices and now.figure and answer.prediction not in (None, *now.figure.choices):
        return True
    shown = answer.claim.figures.get(step.predict) if answer.claim else None
    if (
        answer.claim
        and now.figure
        and shown is not None
        and not now.figure.agrees_with(shown, answer.claim.exact)
    ):
        return True
    return bool(answer.subject and not (now.subject and answer.subject.is_like(now.subject)))


def _reveal(answer: Answer, asked: Asked | None, steps: Steps, access: Access) -> None:
    """With no `asked`, from what the answer says that it was about, if that can still be run."""
    if not asked and answer.subject:
        try:
            outcome = steps.outcome_of(answer.subject, access)
        except LabError:
            return
        asked = Asked(figure=outcome.figures.get(answer.predict), claim=outcome.claim)
    if asked and asked.figure:
        answer.reveal, answer.claim = asked.reveal(answer.prediction), asked.claim


def _exercise(
    kind: str, step: Step, name: str, answer: Answer, attempt: Sequence[str]
) -> exercises.Exercise:
    """Mark the attempt, and return the numbers to show: the solved ones, or else the next."""
    if exercises.plain_name(answer.name) != exercises.plain_name(name):
        answer.tries, answer.solved, answer.working = [], False, []
    answer.name = name

    def numbers(at: int) -> exercises.Exercise:
        return exercises.draw(kind, name, step.key, at)

    if attempt and not answer.solved and len(answer.tries) < exercises.MOST_TRIES:
        exercise = numbers(len(answer.tries))
        exercise.check(attempt)
        answer.tries = [*answer.tries, list(attempt)]
        answer.solved = exercise.is_right(attempt)
        answer.working = [exercise.text, *exercise.explain(attempt)]
    return numbers(len(answer.tries) - answer.solved)
