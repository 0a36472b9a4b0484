"""The `clip-lab` command: the same experiments as the page, from a terminal."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from clip_lab.cli import attacks, bias, classroom, course, deploy, doctor, grade, retrieval
from clip_lab.errors import LabError
from clip_lab.files import cache_dir
from clip_lab.lab import Lab, apps, options
from clip_lab.lab.lab import PatientLab
from clip_lab.version import __version__


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="clip-lab",
        description="Retrieval, bias and typographic attacks in a CLIP-like space.",
        epilog="GALLERY is a built-in name, a folder, a recipe file or hf:OWNER/NAME. "
        "CLIP_LAB_CACHE moves everything that the lab writes.",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (classroom, deploy, doctor, course, grade, retrieval, bias, attacks):
        module.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _start(argv)
    try:
        arguments.run(arguments)
    except BrokenPipeError:  # as in `clip-lab … | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (LabError, OSError) as error:
        return _refuse(error)
    except KeyboardInterrupt:
        print("\nStopped. Finished vectors are saved; run it again to go on.", file=sys.stderr)
        return 130
    return 0


def lab_from_command_line() -> Lab:
    """For a script: a `Lab` whose model, and whose defaults in `serve`, are the command line's."""
    if not options.current.course:  # else `deploy` has given them
        _take_options(sys.argv[1:])
    return PatientLab()


def run_staged(app: str, arguments: list[str], places: dict[str, str]) -> None:
    """On a Space. `deploy` has put the app's model and galleries in those `places`."""
    _take_options([*arguments, *sys.argv[1:]], places)
    apps.run(Path(app))


def _take_options(argv: Sequence[str], places: dict[str, str] | None = None) -> None:
    """From here on, a mistake ends the script as it ends a command."""
    with_traceback = sys.excepthook
    sys.excepthook = lambda kind, error, traceback: (
        sys.exit(_refuse(error)) if kind is LabError else with_traceback(kind, error, traceback)
    )
    classroom.take_serving_options(_start(["serve", *argv]), places)


def _start(argv: Sequence[str] | None) -> argparse.Namespace:
    arguments = build_parser().parse_args(argv)
    logging.basicConfig(format="%(message)s")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("MPLCONFIGDIR", str(cache_dir() / "matplotlib"))
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # a console that has no "→"
    return arguments


def _refuse(error: BaseException) -> int:
    print(f"clip-lab: {error}", file=sys.stderr)
    return 2
