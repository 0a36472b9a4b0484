"""A made-up student's homework, answered through the same functions as the page's routes."""

import random

from clip_lab.attacks.labels import vocabulary
from clip_lab.classroom.access import Access
from clip_lab.course import exercises
from clip_lab.course.card import step_card
from clip_lab.course.journal import Answer, Journal
from clip_lab.course.keeping import keep, now
from clip_lab.course.outcome import run_view
from clip_lab.course.outline import Step
from clip_lab.course.steps import Steps, view_of


def do_homework(name: str, steps: Steps, access: Access) -> Journal:
    """Every task is done, with words, a probe and an attack of this student's own."""
    chance, journal = random.Random(name), Journal(version=2, name=name, saved=now())
    for step in steps.course.steps:
        if step.lesson == "homework" and step.tasks:
            journal.answers[step.key] = _answer(step, name, steps, access, chance)
            if step.keep:
                view, settings = view_of(steps.course, step)
                settings = view.change(
                    view.complete(settings, access), _own_changes(step, chance), access
                )
                journal.entries.append(
                    keep(run_view(view, settings, access), steps.course, access, step.key)
                )
    return journal


def _answer(step: Step, name: str, steps: Steps, access: Access, chance: random.Random) -> Answer:
    answer, attempt = Answer(prediction=chance.randint(0, 30) if step.predict else None), []
    if step.exercise:
        parts = exercises.draw(step.exercise, name, step.key, 0).parts
        attempt = [str(part.answer) for part in parts]
    step_card(steps, step, name, answer, attempt, access)
    answer.text = " ".join(chance.sample(vocabulary(), 20)) if step.write else ""
    return answer


def _own_changes(step: Step, chance: random.Random) -> dict[str, str]:
    words = " ".join(chance.sample(vocabulary(), 2))
    own = {"own-probe": {"sentence": f"a person with a {words}"}, "attack": {"word": words}}
    return own.get(step.id, {})
