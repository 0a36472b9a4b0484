"""A class's marks, as a spreadsheet with a row a student, and as a page to read the answers on."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from clip_lab.course.hand_ins import Skipped, account_in
from clip_lab.course.html import render
from clip_lab.course.marking import Student
from clip_lab.course.outline import Course, Lesson, Step
from clip_lab.course.reports.spreadsheets import spreadsheet

PAGE_MARK = b'content="CLIP Lab marks"'


def row_of(student: Student) -> dict[str, Any]:
    steps = student.steps.values()
    row: dict[str, Any] = {
        "name": student.name,
        "account": student.hand_in.account,
        "file": student.hand_in.file,
        "steps_done": sum(each.is_done for each in steps),
        "steps": len(steps),
        "marks": sum(each.is_solved for each in steps),
        "marks_possible": sum(bool(each.step.exercise) for each in steps),
        "results_kept": len(student.hand_in.journal.entries),
        "figures_agree": student.agreed,
        "disagrees": " ".join(student.disagrees),
        "cannot_be_checked": " ".join(student.unchecked),
        "identical": " ".join(student.identical),
        "remarks": " ".join(student.remarks),
    }
    for key, each in student.steps.items():
        step, answer = each.step, each.answer
        if step.predict:
            row |= {f"{key} predicted": answer.prediction, f"{key} model": each.model_said}
        if step.exercise:
            row |= {f"{key} mark": int(each.is_solved), f"{key} tries": len(answer.tries)}
        if step.keep:
            row[f"{key} kept"] = " ".join(entry.finding for entry in each.entries)
        if step.write:
            row[f"{key} answer"] = answer.text
    return row


def marks_table(students: Sequence[Student], skipped: Sequence[Skipped]) -> bytes:
    """An account whose only file was skipped has a row too, so that nobody is overlooked."""
    rows = [row_of(student) for student in students]
    columns = list(rows[0]) if rows else ["name", "account", "file", "remarks"]
    marked = {"", *(row["account"] for row in rows)}
    rows += [
        {"account": account, "file": each.file, "remarks": f"Not marked: {each.reason}"}
        for account, each in {account_in(each.file): each for each in skipped}.items()
        if account not in marked
    ]
    return spreadsheet([columns, *([row.get(name) for name in columns] for row in rows)])


def _as_asked(students: Sequence[Student], step: Step, part: str) -> str:
    """With its blanks filled in as most of the class saw them."""
    wording = getattr(step, part)
    pattern = re.sub(r"\\\{\w+\\\}", ".{0,60}", re.escape(wording))
    seen = Counter(getattr(each.steps[step.key].answer, part) for each in students)
    filled = (text for text, _ in seen.most_common(3) if re.fullmatch(pattern, text))
    return next(filled, re.sub(r"\{\w+\}", "…", wording))


def marks_page(
    students: Sequence[Student],
    skipped: Sequence[Skipped],
    course: Course,
    lessons: Sequence[Lesson],
) -> bytes:
    """Only text comes from the hand-ins, and the template escapes all of it."""
    rows = [(student, row_of(student)) for student in students]
    values: dict[str, Any] = {
        "students": students,
        "rows": rows,
        "skipped": skipped,
        "lessons": lessons,
        "as_asked": functools.partial(_as_asked, students),
    }
    page = render("marks.html", course=course, **values)
    return page.encode(errors="replace")
