"""What of a journal is done, step by step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clip_lab.course import exercises
from clip_lab.course.journal import Answer, Claim, Journal, KeptResult
from clip_lab.course.outline import Course, Lesson, Step
from clip_lab.course.wording import worded


@dataclass(frozen=True)
class MarkedStep:
    step: Step
    answer: Answer
    entries: list[KeptResult]
    is_solved: bool

    @property
    def is_begun(self) -> bool:
        return bool(self.entries) or self.answer.is_begun

    @property
    def is_done(self) -> bool:
        done = {
            "predict": self.answer.prediction is not None,
            "exercise": self.is_solved,
            "keep": bool(self.entries),
            "write": bool(self.answer.text.strip()),
        }
        return all(done[task] for task in self.step.tasks)

    @property
    def model_said(self) -> float | str:
        claim, asked = self.answer.claim, self.answer.predict or self.step.predict
        if self.answer.prediction in [worded(choice).plain for choice in self.step.choices]:
            return worded(self.step.answer).plain
        return claim.figures.get(asked, "") if claim else ""

    @property
    def automatic_points(self) -> float:
        """A prediction earns them for being made, since the view can be opened beforehand."""
        step = self.step
        if step.exercise:
            is_earned = self.is_solved
        elif step.answer:
            is_earned = self.answer.prediction == worded(step.answer).plain
        else:
            is_earned = self.is_done
        return (step.points - step.points_by_hand) * is_earned

    @property
    def has_work_to_score(self) -> bool:
        return bool(self.step.points_by_hand and (self.answer.text.strip() or self.entries))


def mark_steps(journal: Journal, lessons: Sequence[Lesson]) -> dict[str, MarkedStep]:
    def marked(step: Step) -> MarkedStep:
        answer = journal.answers.get(step.key, Answer())
        kind = answer.exercise if answer.exercise in exercises.KINDS else step.exercise
        is_solved = (
            bool(step.exercise)
            and is_theirs(answer, journal)
            and any(
                exercises.draw(kind, journal.name, step.key, at).is_right(typed)
                for at, typed in enumerate(answer.tries)
            )
        )
        entries = [entry for entry in journal.entries if entry.step == step.key]
        return MarkedStep(step, answer, entries, is_solved)

    return {step.key: marked(step) for lesson in lessons for step in lesson.steps if step.tasks}


def lessons_walked(course: Course, journals: Sequence[Journal]) -> list[Lesson]:
    keys = {key for journal in journals for key in step_keys(journal)}
    return [lesson for lesson in course.lessons if any(step.key in keys for step in lesson.steps)]


def claims(journal: Journal) -> Iterator[tuple[str, Claim]]:
    """Each result in it, with a name to call it by."""
    for number, entry in enumerate(journal.entries, 1):
        yield f"Result {number}", entry
    for key, answer in journal.answers.items():
        if answer.claim:
            yield f"The answer to {key}", answer.claim


def is_theirs(answer: Answer, journal: Journal) -> bool:
    names = map(exercises.plain_name, (answer.name, journal.name))
    return not answer.tries or len(set(names)) == 1


def step_keys(journal: Journal) -> set[str]:
    return {*journal.answers, *(entry.step for entry in journal.entries if entry.step)}
