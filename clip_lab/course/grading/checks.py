"""Checking each hand-in, and the class against itself. A flag is a reason to look."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from clip_lab.course.exercises import plain_name
from clip_lab.course.grading.hand_ins import HandIn
from clip_lab.course.grading.recomputing import CannotCheck, Recomputer
from clip_lab.course.grading.students import Student
from clip_lab.course.journal import SET_ASIDE, Claim, Journal, KeptResult
from clip_lab.course.marking import claims, is_theirs, mark_steps, step_keys
from clip_lab.course.outline import Course, Lesson
from clip_lab.progress import Progress, silent

_SHORTEST_COPY = 40  # characters; many students write "the image tower" by themselves
_MOST_NAMED, _MOST_REPEATS = 5, 2


def mark(
    hand_ins: Sequence[HandIn],
    course: Course,
    lessons: Sequence[Lesson],
    recompute: Recomputer,
    progress: Progress = silent,
) -> list[Student]:
    students = []
    for done, hand_in in enumerate(hand_ins):
        progress("Marking", done, len(hand_ins))
        student = Student(hand_in, mark_steps(hand_in.journal, lessons))
        for name, claim in claims(hand_in.journal):
            _check(student, name, claim, recompute)
        if hand_in.edits_in_the_page:
            student.disagrees.append(f"The page was edited, in {_some(hand_in.edits_in_the_page)}.")
        student.untouched = {
            entry.id
            for each in student.steps.values()
            for entry in each.entries
            if recompute.is_the_example(entry, each.step)
        }
        student.remarks = [
            *hand_in.remarks,
            *_on_whose_it_is(student, course),
            *_on_effort(student),
        ]
        students.append(student)
    progress("Marking", len(hand_ins), len(hand_ins))
    _give_keys(students)
    _find_identical(students)
    return sorted(students, key=lambda each: (plain_name(each.name), each.hand_in.file))


def _on_whose_it_is(student: Student, course: Course) -> list[str]:
    journal, known = student.hand_in.journal, {step.key for step in course.steps}
    others = {each.name for each in journal.answers.values() if not is_theirs(each, journal)}
    remarks = [f"Arithmetic done as “{name}” earns no mark." for name in sorted(others)]
    remarks += [
        f"The arithmetic of {key} was right once, but is not for this name."
        for key, each in student.steps.items()
        if each.answer.solved and not each.is_solved and is_theirs(each.answer, journal)
    ]
    if unknown := sorted(key for key in step_keys(journal) - known if SET_ASIDE not in key):
        remarks.append(f"This course has no step {_some(unknown)}.")
    return remarks


def _on_effort(student: Student) -> list[str]:
    texts = [each.answer.text.strip() for each in student.steps.values()]
    counts = Counter(" ".join(_letters(text).split()) for text in texts if text)
    remarks = [
        f"“{text:.40}” is the answer to {count} questions."
        for text, count in counts.items()
        if count > _MOST_REPEATS
    ]
    short = [text for text in texts if 0 < len(text) < 12]
    if not remarks and len(short) > max(_MOST_REPEATS, sum(map(bool, texts)) / 2):
        remarks.append(f"{len(short)} written answers are a word or two.")
    kept = [entry for each in student.steps.values() for entry in each.entries]
    if len(kept) > _MOST_REPEATS and len(student.untouched) == len(kept):
        remarks.append(f"All {len(kept)} kept results are the steps' own examples, untouched.")
    return remarks


def _check(student: Student, name: str, claim: Claim, recompute: Recomputer) -> None:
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


def _give_keys(students: Sequence[Student]) -> None:
    """They must stay when a late hand-in joins, so a namesake who saved later gives way."""
    taken: Counter[str] = Counter()
    for student in sorted(students, key=lambda it: (it.hand_in.journal.saved, it.hand_in.file)):
        key = f"{student.hand_in.account.key}/{student.hand_in.name}"
        taken[key] += 1
        student.key = key if taken[key] == 1 else f"{key} ({taken[key]})"


def _find_identical(students: Sequence[Student]) -> None:
    """Equal figures mean nothing, since the same settings give everyone the same."""
    holders: defaultdict[tuple[str, str], list[Student]] = defaultdict(list)
    for student in students:
        for _, mark in _marks_of_identity(student.hand_in.journal):
            holders[mark].append(student)
    for student in students:
        sharers: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for what, mark in _marks_of_identity(student.hand_in.journal):
            others = (it for it in holders[mark] if not _are_one_party(it.hand_in, student.hand_in))
            sharers[what] |= dict.fromkeys(each.label for each in others)
        student.identical = [
            f"{what} as {_some(list(who))}." for what, who in sharers.items() if who
        ]


def _are_one_party(one: HandIn, other: HandIn) -> bool:
    """Moodle gives each member of a group a copy of its file, under GROUP-NAME."""
    if one is other or "" != one.account.key == other.account.key:
        return True
    groups = {each.account.name.rpartition("-")[0].partition("-")[0] for each in (one, other)}
    is_one_file = one.content == other.content and one.account.hub == "Moodle"
    return is_one_file and len(groups) == 1 and "" not in groups


def _marks_of_identity(journal: Journal) -> list[tuple[str, tuple[str, str]]]:
    """How to say each, and what another's must equal."""
    texts = [
        (f"written answer to “{it.title or key}”", it.text) for key, it in journal.answers.items()
    ]
    texts += [(f"note on result {number}", it.note) for number, it in enumerate(journal.entries, 1)]
    written = ((what, "".join(_letters(text).split())) for what, text in texts)
    marks = [
        *(("The very same kept result", ("result", entry.id)) for entry in journal.entries),
        *((f"The same {what}", ("text", it)) for what, it in written if len(it) >= _SHORTEST_COPY),
        ("The same name", ("name", plain_name(journal.name))),
    ]
    return [each for each in dict.fromkeys(marks) if each[1][1]]


def _letters(text: str) -> str:
    return "".join(it for it in text.casefold() if it.isalnum() or it.isspace()) or text


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
