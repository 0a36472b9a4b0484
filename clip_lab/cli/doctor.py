"""doctor."""

import dataclasses
from typing import Any

from clip_lab.cli import common
from clip_lab.cli.common import Arguments, TerminalProgress, add_command
from clip_lab.cli.course_options import course_of, is_named, with_course
from clip_lab.deploy.checkup import check_here
from clip_lab.deploy.remote_checkup import check_running
from clip_lab.errors import LabError


def add_commands(commands: Any) -> None:
    parser = with_course(add_command(commands, "doctor", doctor))
    parser.add_argument(
        "url", nargs="?", metavar="URL", help="a running lab, in place of this computer"
    )


def doctor(arguments: Arguments) -> None:
    """Check the model, its defences, the galleries and fonts, or a running lab, before class."""
    if arguments.url:
        coming = check_running(arguments.url)
    else:
        course = course_of(arguments)
        coming = check_here(course, lambda it: is_named(it, arguments, course), TerminalProgress())
    checks = []
    for check in coming:
        checks.append(check)
        if not arguments.json:
            print(check, flush=True)
    failed = [check.name for check in checks if check.verdict == "failed"]
    if arguments.json or not failed:
        common.tell(arguments, "Nothing failed.", checks=list(map(dataclasses.asdict, checks)))
    if failed:
        raise LabError(f"Failed: {', '.join(failed)}.")
