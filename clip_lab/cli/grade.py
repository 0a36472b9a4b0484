"""grade."""

import dataclasses
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from clip_lab import limits
from clip_lab.cli import common
from clip_lab.cli.common import Arguments, TerminalProgress, add_command
from clip_lab.cli.course_options import course_of, with_course
from clip_lab.cli.output import hand_over
from clip_lab.course.grading import feedback
from clip_lab.course.grading.checks import mark
from clip_lab.course.grading.gradebook import read_sheet
from clip_lab.course.grading.hand_ins import Skipped, read_hand_ins
from clip_lab.course.grading.page import PAGE_MARK, marks_page
from clip_lab.course.grading.recomputing import recomputer_for
from clip_lab.course.grading.roster import enter_marks
from clip_lab.course.grading.scores import Graded, Scores, graded, read_scores
from clip_lab.course.grading.students import lessons_handed_in
from clip_lab.course.grading.table import marks_table, row_of
from clip_lab.course.marking import step_keys
from clip_lab.course.outline import Course
from clip_lab.errors import LabError
from clip_lab.files import write_whole


def add_commands(commands: Any) -> None:
    parser = with_course(add_command(commands, "grade", grade))
    parser.add_argument("hand_ins", type=Path, metavar="FOLDER_OR_ZIP")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    parser.add_argument(
        "--lesson", action="append", default=[], metavar="ID", help="default: the one handed in"
    )
    parser.add_argument("--scores", type=Path, metavar="FILE", help="as marks.html saves them")
    parser.add_argument("--feedback", type=Path, metavar="DIR", help="a page for each student")
    parser.add_argument("--into", type=Path, metavar="GRADEBOOK.csv", help="of Canvas or Moodle")
    parser.add_argument("--column", default="", metavar="NAME", help="the assignment, for --into")


def grade(arguments: Arguments) -> None:
    """Mark a folder or zip of hand-ins: a CSV with a row a student, and a page to score them on."""
    course, progress = course_of(arguments), TerminalProgress()
    table, page, saved, filled = _outputs(arguments)
    # All that can be refused comes before the slow part.
    scores_file = arguments.scores or (saved if saved.exists() else None)
    scores = read_scores(scores_file) if scores_file else Scores(version=1)
    sheet = arguments.into and read_sheet(arguments.into, arguments.column)
    by_id = {lesson.id: lesson for lesson in course.lessons}
    named = [by_id[limits.checked_choice(it, "lesson", by_id)] for it in arguments.lesson]
    ours = table, page, saved, filled, arguments.scores, arguments.into, arguments.feedback
    hand_ins, skipped = read_hand_ins(arguments.hand_ins, {it.resolve() for it in ours if it})
    if not (hand_ins or skipped):
        raise LabError(f"{arguments.hand_ins} holds no files.")
    journals = [each.journal for each in hand_ins]
    if any(step_keys(each) - {step.key for step in course.steps} for each in journals):
        common.warn("Some hand-ins answer steps that this course lacks. Is --course right?")

    recompute = recomputer_for(course, journals, progress)
    lessons = recompute.as_served(named or lessons_handed_in(course, journals))
    checked = mark(hand_ins, course, lessons, recompute, progress)
    scores.follow_renamed(checked)
    students = graded(checked, scores)
    write_whole(table, marks_table(students, skipped))
    write_whole(page, marks_page(students, skipped, course, scores, recompute, saved))
    files, lines = [table, page], _summary(students, skipped, scores_file)
    data: dict[str, Any] = {"lessons": [lesson.id for lesson in lessons]}
    if arguments.feedback:
        files.append(_write_feedback(students, course, arguments.feedback))
    if sheet:
        entered = enter_marks(sheet, students)
        write_whole(filled, sheet.as_file())
        files, lines = [*files, filled], [*lines, str(entered)]
        data |= {"gradebook": str(filled), "entered": dataclasses.asdict(entered)}
    common.tell(
        arguments,
        "\n".join([*lines, f"Wrote {', '.join(map(str, files))}."]),
        students=list(map(row_of, students)),
        skipped=[{"file": each.file, "reason": each.reason} for each in skipped],
        files=list(map(str, files)),
        **data,
    )


def _outputs(arguments: Arguments) -> tuple[Path, Path, Path, Path]:
    table = arguments.out
    page, filled = table.with_suffix(".html"), table.with_suffix(".gradebook.csv")
    if table.suffix.lower() != ".csv":
        raise LabError("--out must end in .csv. The page to score on is written beside it.")
    if page.exists() and PAGE_MARK not in page.read_bytes()[:500]:
        raise LabError(f"{page} exists already, and is no page of marks. Choose another --out.")
    if arguments.column and not arguments.into:
        raise LabError("--column goes with --into.")
    if arguments.into and arguments.into.resolve() in (table.resolve(), filled.resolve()):
        raise LabError(f"That would overwrite {arguments.into}. Choose another --out.")
    return table, page, table.with_suffix(".scores.json"), filled


def _summary(
    students: Sequence[Graded], skipped: Sequence[Skipped], scores: Path | None
) -> list[str]:
    flagged, unchecked = (
        sum(bool(getattr(it.student, what)) for it in students) for what in ("flags", "unchecked")
    )
    lines = [f"Skipped {each.file}: {each.reason}" for each in skipped]
    lines.append(
        f"Marked {len(students)}, and skipped {len(skipped)}. Flagged: {flagged}. "
        f"With results that cannot be checked: {unchecked}."
    )
    lines += [f"The scores are those of {scores}."] if scores else []
    lines += [
        f"Changed since it was scored: “{points.marked.step.title}” of {each.student.label}."
        for each in students
        for points in each.steps.values()
        if points.has_changed
    ]
    if unscored := sum(each.unscored for each in students):
        lines.append(f"Answers still to score, on the page: {unscored}.")
    return lines


def _write_feedback(students: Sequence[Graded], course: Course, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in feedback.feedback_files(students, course).items():
            write_whole(Path(scratch) / name, content)
        hand_over(Path(scratch), folder)
    return folder / feedback.ZIP
