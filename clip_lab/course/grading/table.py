"""A class's marks, as a spreadsheet with a row a student."""

from collections.abc import Sequence
from typing import Any

from clip_lab.course.grading.hand_ins import Skipped
from clip_lab.course.grading.scores import Graded
from clip_lab.course.reports.spreadsheets import spreadsheet


def row_of(graded: Graded) -> dict[str, Any]:
    student, account = graded.student, graded.student.hand_in.account
    steps = student.steps.values()
    row: dict[str, Any] = {
        "name": student.name,
        "account": str(account),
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
        "account_name": account.name,
        "account_id": account.id,
        "points": graded.total,
        "points_possible": graded.possible,
        "unscored": graded.unscored,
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
        if step.points_by_hand:
            row[f"{key} points"] = graded.steps[key].earned
    return row


def marks_table(students: Sequence[Graded], skipped: Sequence[Skipped]) -> bytes:
    """An account whose only file was skipped has a row too, so that nobody is overlooked."""
    rows = [row_of(student) for student in students]
    columns = list(rows[0]) if rows else ["name", "account", "file", "remarks"]
    marked = {"", *(each.student.hand_in.account.key for each in students)}
    for each in {it.account.key: it for it in skipped if it.account.key not in marked}.values():
        who = {"account_name": each.account.name, "account_id": each.account.id}
        rows.append(
            who
            | {
                "account": str(each.account),
                "file": each.file,
                "remarks": f"Not marked: {each.reason}",
            }
        )
    return spreadsheet([columns, *([row.get(name) for name in columns] for row in rows)])
