"""deploy."""

import dataclasses
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, cast

from clip_lab.cli import common
from clip_lab.cli.common import Arguments, TerminalProgress, add_command
from clip_lab.cli.course_options import collections_of, course_of, with_course
from clip_lab.cli.output import hand_over
from clip_lab.course.embed import embed_code
from clip_lab.course.outline import Course
from clip_lab.deploy import space, staging
from clip_lab.deploy.own_app import App, lab_app
from clip_lab.errors import LabError
from clip_lab.gallery.recipes import find_recipe
from clip_lab.lab import apps, options
from clip_lab.model.embedder import load_embedder
from clip_lab.presenter_key import find_key


def add_commands(commands: Any) -> None:
    parser = with_course(add_command(commands, "deploy", deploy))
    parser.add_argument("space", metavar="OWNER/NAME")
    parser.add_argument("--dry-run", type=Path, metavar="DIR", help="only stage the files, in DIR")
    parser.add_argument("--zero-gpu", action="store_true", help="ZeroGPU, which a free account has")
    parser.add_argument("--compare", metavar="MODEL", help="a second model, loaded on demand")
    parser.add_argument(
        "--with-faces", action="store_true", help="also publish a probe-only folder's pictures"
    )
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask before publishing")
    parser.add_argument(
        "--quick", action="store_true", help="leave the long measurements to be run on demand"
    )
    parser.add_argument("--app", type=Path, metavar="FILE", help="your own script, for app.py")
    parser.add_argument(
        "--include",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a file that the app reads or imports",
    )


def deploy(arguments: Arguments) -> None:
    """Create or update a Hugging Face Space, with its vectors ready."""
    target = space.Space(arguments.space, common.warn)
    key = find_key(arguments.space.lower().replace("/", "--"))
    if not arguments.dry_run:
        target.require_account()
    app, course, compare = _rehearsed(arguments)
    collections = collections_of(arguments, course, for_space=True)
    embedder = load_embedder(course.model)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "space"
        public = staging.stage(
            folder,
            target.name,
            embedder,
            collections,
            course,
            app,
            prompts=arguments.prompts,
            compare=compare,
            long_measurements=not arguments.quick,
            with_faces=arguments.with_faces,
            progress=TerminalProgress(),
        )
        if arguments.app or course.tabs:
            _require_it_starts(folder, app.script)
        common.warn("\n  ".join([f"This becomes public in {arguments.space}:", *public]))
        if arguments.dry_run:
            hand_over(folder, arguments.dry_run)
            outcome = f"Staged in {arguments.dry_run}; nothing was uploaded. Once published:"
        else:
            if not arguments.yes:
                _confirm()
            target.publish(folder, arguments.zero_gpu, key)
            outcome = target.outcome
    embed = embed_code(target.link)
    text = f"{outcome}\nLink:  {target.link}\nEmbed: {embed}"
    if course.lessons and not arguments.dry_run:
        text += f"\n{key.directions(target.link)}"
    data = {"link": target.link, "embed": embed, "presenter_key_in": key.place}
    common.tell(arguments, text, public=public, private=target.is_private, **data)


def _confirm() -> None:
    """Ask a person at a terminal; a script has already said what it wants."""
    if sys.stdin.isatty():
        print("Publish? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise LabError("Nothing was published.")


def _rehearsed(arguments: Arguments) -> tuple[App, Course, str | None]:
    """The app itself says which model, galleries, course and second model it serves."""
    script = arguments.app or lab_app()
    for file in (script, *arguments.include):
        if not file.is_file():
            raise LabError(f"There is no file {file}.")
    noted = apps.rehearse(script, options.Options(course_of(arguments), arguments.compare))
    if not all(isinstance(each, str | Path) for each in noted.galleries):
        raise LabError(
            f"{script.name} makes a gallery from a list or a table, whose pictures deploy cannot "
            "find. Save them as a folder, and open that."
        )
    room = noted.rooms[-1]
    course = cast(Course, room.materials)
    app = App(
        script,
        arguments.include,
        models={options.key_of(name): name for name in filter(None, noted.models)},
        galleries={
            options.key_of(str(it)): find_recipe(str(it)).argument for it in noted.galleries
        },
        served=course.galleries,
    )
    every = tuple(dict.fromkeys([*course.galleries, *app.galleries.values()]))
    return app, dataclasses.replace(course, galleries=every), room.second_model.name


def _require_it_starts(folder: Path, script: Path) -> None:
    """Better to hear of a missing file now than after the Space's build."""
    variables = os.environ | {apps.ONLY_REHEARSE: "1", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "app.py"]
    started = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if started.returncode:
        cause = started.stderr.strip().rpartition("\n")[2].rstrip(".")
        raise LabError(
            f"{script.name} does not start among the staged files ({cause}). Add each file that "
            "it reads or imports with --include."
        )
