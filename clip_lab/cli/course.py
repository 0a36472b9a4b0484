"""course init and course check."""

import dataclasses
from pathlib import Path
from typing import Any

from clip_lab.classroom.access import access_now
from clip_lab.cli import common
from clip_lab.cli.common import Arguments, TerminalProgress, add_command
from clip_lab.cli.course_options import checked_course
from clip_lab.course.checking import CheckedStep, check_examples, check_step
from clip_lab.course.course_file import built_in_text
from clip_lab.course.outline import Lesson
from clip_lab.errors import LabError
from clip_lab.files import write_whole


def add_commands(commands: Any) -> None:
    about = "Write or check a course file."
    group = commands.add_parser("course", help=about, description=about)
    actions = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    add_command(actions, "init", init).add_argument("file", type=Path, metavar="FILE")
    add_command(actions, "check", check).add_argument("file", metavar="FILE")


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
