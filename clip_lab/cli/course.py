"""course init, course check and grade."""

import dataclasses
from pathlib import Path
from typing import Any

from clip_lab import limits
from clip_lab.classroom.access import access_now
from clip_lab.cli import common
from clip_lab.cli.common import Arguments, TerminalProgress, add_command
from clip_lab.cli.course_options import checked_course, course_of, with_course
from clip_lab.course.checking import CheckedStep, check_examples, check_step
from clip_lab.course.course_file import built_in_text
from clip_lab.course.hand_ins import read_hand_ins
from clip_lab.course.marking import lessons_walked, mark, step_keys
from clip_lab.course.outline import Lesson
from clip_lab.course.recomputing import recomputer_for
from clip_lab.course.reports import marks
from clip_lab.errors import LabError
from clip_lab.files import write_whole


def add_commands(commands: Any) -> None:
    about = "Write or check a course file."
    group = commands.add_parser("course", help=about, description=about)
    actions = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    add_command(actions, "init", init).add_argument("file", type=Path, metavar="FILE")
    add_command(actions, "check", check).add_argument("file", metavar="FILE")

    parser = with_course(add_command(commands, "grade", grade))
    parser.add_argument("hand_ins", type=Path, metavar="FOLDER_OR_ZIP")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    parser.add_argument(
        "--lesson", action="append", default=[], metavar="ID", help="default: all that anyone began"
    )


def init(arguments: Arguments) -> None:
    """Write the built-in course, to edit."""
    if arguments.file.exists():
        raise LabError(f"{arguments.file} exists already. Name a new file.")
    write_whole(arguments.file, built_in_text().encode())
    text = f"Wrote {arguments.file}. Edit it, and then run `clip-lab course check` on it."
    common.tell(arguments, text, files=[str(arguments.file)])


def check(arguments: Arguments) -> None:
    """Run every step of a course file, and name the line of any mistake."""

    course = checked_course(arguments.file)
    try:
        served = dataclasses.replace(course, model=arguments.model or course.model)
        access = access_now(served, TerminalProgress())
    except LabError as error:
        is_the_files = course.model and not arguments.model
        raise (course.source.mistake(str(error), "model") if is_the_files else error) from None
    steps = [check_step(course, step, access) for step in course.steps]
    mistakes = [
        *map(str, check_examples(course, access)),
        *(step.mistake for step in steps if step.mistake),
    ]
    lines = [line for lesson in course.lessons for line in _described(lesson, steps)]
    data = [dataclasses.asdict(step) for step in steps]
    ending = [] if mistakes else [f"All {len(steps)} steps run."]
    common.tell(arguments, "\n".join([*lines, *ending]), steps=data, mistakes=mistakes)
    if mistakes:
        raise LabError("\nclip-lab: ".join(mistakes))


def _described(lesson: Lesson, steps: list[CheckedStep]) -> list[str]:
    minutes = sum(step.minutes for step in lesson.steps)
    lines = [lesson.title + (f", {minutes} minutes" if minutes else "")]
    for step in (step for step in steps if step.lesson == lesson.id):
        figures = ", ".join(f"{name} = {value}" for name, value in step.figures.items())
        details = [step.question, step.answer and f"→ {step.answer}", figures and f"({figures})"]
        lines.append(f"  {'✗' if step.mistake else '✓'} line {step.line}: {step.link}")
        lines += [f"      {each}" for each in details if each]
    return lines


def grade(arguments: Arguments) -> None:
    """Mark a folder or zip of hand-ins: a CSV with a row a student, and a page of all answers."""

    course, progress = course_of(arguments), TerminalProgress()
    table, page = arguments.out, arguments.out.with_suffix(".html")
    if table.suffix.lower() != ".csv":
        raise LabError("--out must end in .csv. The page of answers is written beside it.")
    if page.exists() and marks.PAGE_MARK not in page.read_bytes()[:500]:
        raise LabError(f"{page} exists already, and is no page of marks. Choose another --out.")
    by_id = {lesson.id: lesson for lesson in course.lessons}
    named = [by_id[limits.checked_choice(it, "lesson", by_id)] for it in arguments.lesson]
    hand_ins, skipped = read_hand_ins(arguments.hand_ins, {table.resolve(), page.resolve()})
    if not (hand_ins or skipped):
        raise LabError(f"{arguments.hand_ins} holds no files.")
    journals = [each.journal for each in hand_ins]
    recompute = recomputer_for(course, journals, progress)
    lessons = recompute.as_served(named or lessons_walked(course, journals))
    students = mark(hand_ins, course, lessons, recompute, progress)
    write_whole(table, marks.marks_table(students, skipped))
    write_whole(page, marks.marks_page(students, skipped, course, lessons))
    flagged, unchecked = (
        sum(bool(getattr(s, it)) for s in students) for it in ("flags", "unchecked")
    )
    lines = [f"Skipped {each.file}: {each.reason}" for each in skipped] + [
        f"Marked {len(students)}, and skipped {len(skipped)}. Flagged: {flagged}. "
        f"With results that cannot be checked: {unchecked}.",
        f"Wrote {table} and {page}.",
    ]
    known = {step.key for step in course.steps}
    if any(step_keys(each) - known for each in journals):
        common.warn("Some hand-ins answer steps that this course lacks. Is --course right?")
    common.tell(
        arguments,
        "\n".join(lines),
        students=[marks.row_of(student) for student in students],
        skipped=[dataclasses.asdict(each) for each in skipped],
        files=[str(table), str(page)],
    )
