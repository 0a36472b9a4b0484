"""What can be marked by machine: steps done, arithmetic, figures, and identical work. Not prose."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from clip_lab.course import exercises
from clip_lab.course.hand_ins import HandIn
from clip_lab.course.journal import SET_ASIDE, Answer, Claim, Journal, KeptResult
from clip_lab.course.outline import Course, Lesson, Step
from clip_lab.course.wording import worded
from clip_lab.errors import LabError
from clip_lab.progress import Progress, silent
from clip_lab.views.common.figures import Figures

_SHORTEST_COPY = 40  # characters; many students write "the image tower" by themselves
_MOST_NAMED = 5


class CannotCheck(LabError):
    """Nothing need be wrong with the claim, but it cannot be computed again here."""


Recompute = Callable[[Claim], Figures]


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


@dataclass
class Student:
    hand_in: HandIn
    steps: dict[str, MarkedStep]  # those that set a task, by key
    agreed: int = 0  # results whose figures were computed again, and are the same
    disagrees: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    identical: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    verdicts: dict[str, str] = field(default_factory=dict)  # by an entry's id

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


def mark_steps(journal: Journal, lessons: Sequence[Lesson]) -> dict[str, MarkedStep]:
    def marked(step: Step) -> MarkedStep:
        answer = journal.answers.get(step.key, Answer())
        kind = answer.exercise if answer.exercise in exercises.KINDS else step.exercise
        is_solved = (
            bool(step.exercise)
            and _is_theirs(answer, journal)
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


def mark(
    hand_ins: Sequence[HandIn],
    course: Course,
    lessons: Sequence[Lesson],
    recompute: Recompute,
    progress: Progress = silent,
) -> list[Student]:
    students, known = [], {step.key for step in course.steps}
    for done, hand_in in enumerate(hand_ins):
        progress("Marking", done, len(hand_ins))
        journal = hand_in.journal
        student = Student(hand_in, mark_steps(journal, lessons))
        for name, claim in claims(journal):
            _check(student, name, claim, recompute)
        others = {each.name for each in journal.answers.values() if not _is_theirs(each, journal)}
        student.remarks += [
            f"Arithmetic done as “{name}” earns no mark." for name in sorted(others)
        ]
        student.remarks += [
            f"The arithmetic of {key} was right once, but is not for this name."
            for key, each in student.steps.items()
            if each.answer.solved and not each.is_solved and _is_theirs(each.answer, journal)
        ]
        if unknown := sorted(key for key in step_keys(journal) - known if SET_ASIDE not in key):
            student.remarks.append(f"This course has no step {_some(unknown)}.")
        students.append(student)
    progress("Marking", len(hand_ins), len(hand_ins))
    _find_identical(students)
    return sorted(students, key=lambda each: (exercises.plain_name(each.name), each.hand_in.file))


def _check(student: Student, name: str, claim: Claim, recompute: Recompute) -> None:
    wrong, unchecked = [], ""
    if isinstance(claim, KeptResult) and claim.id in student.hand_in.edited:
        wrong.append("It was changed after it was kept.")
    try:
        figures = recompute(claim)
    except CannotCheck as error:
        figures, unchecked = {}, str(error)
    shared = [key for key in figures if key in claim.figures]
    if figures and not shared:
        unchecked = "It has none of this view's figures."
    for key in shared:
        figure, claimed = figures[key], claim.figures[key]
        if not figure.agrees_with(claimed, claim.exact):
            wrong.append(f"It gives {figure.show(claimed):.60} for {figure.what}, not {figure}.")
    if wrong:
        student.disagrees.append(f"{name}: {' '.join(wrong)}")
    elif unchecked:
        student.unchecked.append(f"{name}: {unchecked}")
    else:
        student.agreed += 1
    if isinstance(claim, KeptResult):
        student.verdicts[claim.id] = " ".join(wrong) or unchecked


def _find_identical(students: Sequence[Student]) -> None:
    """Equal figures mean nothing, since the same settings give everyone the same."""
    holders: defaultdict[tuple[str, str], list[Student]] = defaultdict(list)
    for student in students:
        for mark in _marks_of_identity(student.hand_in.journal):
            holders[mark].append(student)
    for student in students:
        sharers: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for mark in _marks_of_identity(student.hand_in.journal):
            others = [each.label for each in holders[mark] if each is not student]
            sharers[mark[0]] |= dict.fromkeys(others)
        student.identical = [
            f"{what} as {_some(list(who))}." for what, who in sharers.items() if who
        ]


def _marks_of_identity(journal: Journal) -> list[tuple[str, str]]:
    texts = [each.text for each in journal.answers.values()] + [e.note for e in journal.entries]
    words = ("".join(filter(str.isalnum, text.casefold())) for text in texts)
    marks = [
        *(("The very same kept result", entry.id) for entry in journal.entries),
        *(("The same written answer", each) for each in words if len(each) >= _SHORTEST_COPY),
        ("The same name", exercises.plain_name(journal.name)),
    ]
    return [mark for mark in dict.fromkeys(marks) if mark[1]]


def _is_theirs(answer: Answer, journal: Journal) -> bool:
    names = map(exercises.plain_name, (answer.name, journal.name))
    return not answer.tries or len(set(names)) == 1


def step_keys(journal: Journal) -> set[str]:
    return {*journal.answers, *(entry.step for entry in journal.entries if entry.step)}


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
