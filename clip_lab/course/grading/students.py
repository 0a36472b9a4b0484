"""What can be marked by machine: steps done, arithmetic, and whether figures hold. Not prose."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from clip_lab.course.grading.hand_ins import HandIn
from clip_lab.course.journal import Answer, Journal
from clip_lab.course.marking import MarkedStep, mark_steps
from clip_lab.course.outline import Course, Lesson


@dataclass
class Student:
    hand_in: HandIn
    steps: dict[str, MarkedStep]  # those that set a task, by key
    key: str = ""  # under which its scores are saved
    agreed: int = 0  # results whose figures were computed again, and are the same
    disagrees: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    identical: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    verdicts: dict[str, str] = field(default_factory=dict)  # by an entry's id
    untouched: set[str] = field(default_factory=set)  # entries that are their step's own example

    @property
    def name(self) -> str:
        return self.hand_in.journal.name.strip() or "(no name)"

    @property
    def label(self) -> str:
        """Names can be the same, and files cannot."""
        return f"{self.name} ({self.hand_in.account or self.hand_in.file})"

    @property
    def other_answers(self) -> list[Answer]:
        """To steps that have since been changed or removed, or that are not being marked."""
        return [it for key, it in self.hand_in.journal.answers.items() if key not in self.steps]

    @property
    def flags(self) -> list[str]:
        return [*self.disagrees, *self.identical, *self.remarks]


def lessons_handed_in(course: Course, journals: Sequence[Journal]) -> list[Lesson]:
    """The one that most students did most in. Written work counts before predictions."""

    def effort(journal: Journal, lesson: Lesson) -> tuple[int, int]:
        begun = [each for each in mark_steps(journal, [lesson]).values() if each.is_begun]
        return sum(each.step.tasks != ["predict"] for each in begun), len(begun)

    efforts = [{it.id: effort(journal, it) for it in course.lessons} for journal in journals]
    chosen = Counter(max(it, key=it.__getitem__) for it in efforts if any(map(any, it.values())))
    main = [name for name, _ in chosen.most_common(1)]
    # A second one counts if most of the class wrote in it too.
    also = [
        it.id for it in course.lessons if sum(bool(e[it.id][0]) for e in efforts) > len(efforts) / 2
    ]
    return [lesson for lesson in course.lessons if lesson.id in {*main, *also}]
