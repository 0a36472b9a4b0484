"""What a marker decided, as marks.html saves it, and the points that follow from that."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from clip_lab.course.grading.students import Student
from clip_lab.course.journal import Number
from clip_lab.course.marking import MarkedStep
from clip_lab.course.outline import Step
from clip_lab.errors import LabError
from clip_lab.files import digest
from clip_lab.reading.text_files import read_text

FORMAT_VERSION = 1


class Item(BaseModel):
    text: str
    points: Number
    at: Number = 0  # when it was set on the page; else the course file's points hold


class Score(BaseModel):
    items: list[str] = []
    extra: Number = 0  # points beside the items'
    comment: str = ""
    answer: str = ""  # a digest of what was scored; with none, there is only a comment
    at: Number = 0


class Scores(BaseModel):
    version: Literal[1]
    rubric: dict[str, dict[str, Item]] = {}  # by step, and then by the item's id
    scores: dict[str, dict[str, Score]] = {}  # by student, and then by step

    def items_of(self, step: Step) -> dict[str, Item]:
        """One that was reworded in the course file stays beside its successor while in use."""
        saved = self.rubric.get(step.key, {})
        used = {
            it
            for theirs in self.scores.values()
            if step.key in theirs
            for it in theirs[step.key].items
        }
        items = {it.id: Item(text=it.text, points=it.points) for it in step.rubric}
        return items | {
            name: item
            for name, item in saved.items()
            if item.at or (name not in items and name in used)
        }

    def follow_renamed(self, students: Sequence[Student]) -> None:
        """An account's scores stay with it when a new upload has another name typed inside."""
        present = {each.key for each in students}
        for student in students:
            if student.hand_in.account and student.key not in self.scores:
                start = f"{student.hand_in.account.key}/"
                left = [key for key in self.scores.keys() - present if key.startswith(start)]
                if len(left) == 1:
                    self.scores[student.key] = self.scores.pop(left[0])


def read_scores(path: Path) -> Scores:
    try:
        fields = json.loads(read_text(path, 64 * 2**20))
        if (
            isinstance(fields, dict)
            and type(fields.get("version")) is int
            and fields["version"] > FORMAT_VERSION
        ):
            raise LabError(f"{path.name} was saved by a newer CLIP Lab. Upgrade this one.")
        return Scores.model_validate(fields)
    except (ValueError, RecursionError) as error:
        raise LabError(
            f"{path.name} is no file of scores. Give the one that marks.html saves."
        ) from error


def answer_digest(marked: MarkedStep) -> str:
    kept = (f"{entry.id} {entry.note.strip()}" for entry in marked.entries)
    return digest(" ".join(marked.answer.text.split()), *kept)[:12]


@dataclass(frozen=True)
class Points:
    """Of one student, for one step. marks.js adds them up in the same way."""

    marked: MarkedStep
    score: Score
    items: dict[str, Item]

    @property
    def has_changed(self) -> bool:
        return self.marked.has_work_to_score and self.score.answer not in (
            "",
            answer_digest(self.marked),
        )

    @property
    def applied(self) -> list[Item]:
        is_current = self.score.answer == answer_digest(self.marked)
        return [self.items[it] for it in self.score.items if is_current and it in self.items]

    @property
    def earned(self) -> float | None:
        """None while a marker has yet to score it, or to look at it again."""
        marked = self.marked
        if not marked.has_work_to_score:
            return marked.automatic_points
        if self.score.answer != answer_digest(marked):
            return None
        return round(
            marked.automatic_points + min(max(self.given, 0), marked.step.points_by_hand), 2
        )

    @property
    def given(self) -> float:
        """By the marker, before it is held to the step's range."""
        return round(sum(item.points for item in self.applied) + self.score.extra, 2)


@dataclass(frozen=True)
class Graded:
    student: Student
    steps: dict[str, Points]

    @property
    def unscored(self) -> int:
        return sum(each.earned is None for each in self.steps.values())

    @property
    def total(self) -> float | None:
        return (
            None if self.unscored else round(sum(it.earned or 0 for it in self.steps.values()), 2)
        )

    @property
    def possible(self) -> float:
        return sum(each.marked.step.points for each in self.steps.values())


def graded(students: Sequence[Student], scores: Scores) -> list[Graded]:
    steps = {key: each.step for student in students[:1] for key, each in student.steps.items()}
    items = {key: scores.items_of(step) for key, step in steps.items()}

    def points(student: Student, key: str) -> Points:
        return Points(
            student.steps[key], scores.scores.get(student.key, {}).get(key, Score()), items[key]
        )

    return [Graded(student, {key: points(student, key) for key in steps}) for student in students]
