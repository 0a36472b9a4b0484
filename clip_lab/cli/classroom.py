"""serve, report, deploy and freeze."""

import gc
import importlib
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from clip_lab.attacks.examples import attack_presets, is_drawn
from clip_lab.attacks.scenes import holds_real_attacks
from clip_lab.bias.groups import groupings
from clip_lab.bias.probe import run_probe
from clip_lab.classroom import presets
from clip_lab.classroom.room import Classroom
from clip_lab.cli import common
from clip_lab.cli.common import Arguments, TerminalProgress, add_command, whole
from clip_lab.cli.course_options import collections_of, course_of, with_course
from clip_lab.cli.output import hand_over
from clip_lab.course.course_file import read_course
from clip_lab.course.embed import embed_code
from clip_lab.course.reports.document import MISSES, Report
from clip_lab.deploy import space, staging
from clip_lab.errors import LabError
from clip_lab.files import write_whole
from clip_lab.model.embedder import FROZEN, load_embedder
from clip_lab.model.hardware import on_zero_gpu
from clip_lab.presenter_key import find_key
from clip_lab.retrieval.recall import find_misses, measure_recall

_STATIC_SPACE = "---\ntitle: CLIP Lab report\nsdk: static\napp_file: index.html\n---\n"


def add_commands(commands: Any) -> None:
    parser = with_course(add_command(commands, "serve", serve))
    parser.add_argument("--port", type=whole(1), metavar="N")
    parser.add_argument("--host", metavar="ADDRESS", help="0.0.0.0 opens it to your network")
    parser.add_argument("--share", action="store_true", help="get a temporary public link")
    parser.add_argument("--compare", metavar="MODEL", help="a second model, loaded on demand")
    parser.add_argument(
        "--no-fast",
        action="store_true",
        default=os.environ.get("CLIP_LAB_FAST") == "0",
        help="never use the 8-bit fast path",
    )

    parser = with_course(add_command(commands, "report", report))
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")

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

    parser = add_command(commands, "freeze", freeze)
    parser.add_argument("--out", type=Path, default=FROZEN, metavar="DIR")


def serve(arguments: Arguments) -> None:
    """Serve the lab's page."""
    gc.disable()  # importing makes a million objects and no garbage; `launch` turns it on again
    course = course_of(arguments)
    if on_zero_gpu():  # a ZeroGPU Space looks for its GPU function as the page is launched
        importlib.import_module("clip_lab.model.zero_gpu")
    from clip_lab.web.server import launch

    room, fast = Classroom(course, arguments.compare), not arguments.no_fast
    launch(course, room, fast, arguments.host, arguments.port, arguments.share).block_thread()


def report(arguments: Arguments) -> None:
    """Write the report for the presets, ready for a free Static Space."""
    course = course_of(arguments)
    collections, embedder = collections_of(arguments, course), load_embedder(course.model)
    usable = [each for each in collections if not holds_real_attacks(each)]
    public = [each for each in usable if each.open_to_visitors]
    captioned = [each for each in public if any(item.captions for item in each.items)]
    probeable = presets.for_probing(usable)
    named = {preset.gallery for preset in course.attacks}
    examples = [it for it in public if it.recipe.name in named] or sorted(public, key=is_drawn)[:1]

    def recall() -> dict[str, Any]:
        index = common.index_of(embedder, captioned[0])
        return {
            "recall": measure_recall(embedder, index),
            "misses": find_misses(embedder, index, MISSES),
        }

    def probe() -> dict[str, Any]:
        index, by = common.index_of(embedder, probeable[0]), groupings(probeable[0])[0]
        return {"probe": run_probe(embedder, index, course.plan, by, progress=TerminalProgress())}

    def attack() -> dict[str, Any]:
        indexes = [common.index_of(embedder, each) for each in examples]
        if not (found := attack_presets(embedder, indexes, course.attacks)):
            raise LabError("No picture here makes an example attack.")
        return {"attack": found[0][1], "attacked_id": found[0][0].picture}

    parts: dict[str, Any] = {}
    problems = {}  # one part that fails costs the others nothing
    for run, galleries in ((recall, captioned), (probe, probeable), (attack, examples)):
        try:
            parts |= run() if galleries else {}
        except LabError as error:
            problems[run.__name__] = str(error)
            common.warn(f"Left out the {run.__name__}: {error}")
    files = Report(course.title, course.plan, embedder.traits.argument, problems, **parts).files()
    files["index.html"] = files.pop("report.html")
    files["README.md"] = _STATIC_SPACE.encode()
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in files.items():
            write_whole(Path(scratch) / "report" / name, content)
        hand_over(Path(scratch) / "report", arguments.out)
    common.tell(arguments, f"Wrote {', '.join(files)} in {arguments.out}.", files=list(files))


def deploy(arguments: Arguments) -> None:
    """Create or update a Hugging Face Space, with its vectors ready."""
    target = space.Space(arguments.space, common.warn)
    key = find_key(arguments.space.lower().replace("/", "--"))
    if not arguments.dry_run:
        target.require_account()
    course = course_of(arguments)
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
            prompts=arguments.prompts,
            compare=arguments.compare,
            long_measurements=not arguments.quick,
            with_faces=arguments.with_faces,
            progress=TerminalProgress(),
        )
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


def freeze(arguments: Arguments) -> None:
    """Rebuild the frozen vectors and presets of the built-in galleries."""
    collections = [common.open_collection(name) for name in ("objects", "emoji", "people")]
    embedder = load_embedder(arguments.model)
    files = presets.freeze(
        embedder, collections, read_course(), arguments.out, True, TerminalProgress()
    )
    names = [str(path) for path in files]
    common.tell(arguments, f"Wrote {' and '.join(names)}.", files=names)
