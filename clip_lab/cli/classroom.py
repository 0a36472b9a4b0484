"""serve, report and freeze."""

import gc
import os
import tempfile
from pathlib import Path
from typing import Any

from clip_lab.attacks.examples import attack_presets, is_drawn
from clip_lab.attacks.scenes import holds_real_attacks
from clip_lab.bias.groups import groupings
from clip_lab.bias.probe import run_probe
from clip_lab.classroom import presets
from clip_lab.cli import common
from clip_lab.cli.common import Arguments, TerminalProgress, add_command, whole
from clip_lab.cli.course_options import collections_of, course_of, with_course
from clip_lab.cli.output import hand_over
from clip_lab.course.course_file import read_course
from clip_lab.course.reports.document import MISSES, Report
from clip_lab.errors import LabError
from clip_lab.files import write_whole
from clip_lab.lab import options
from clip_lab.lab.lab import PatientLab
from clip_lab.model.embedder import FROZEN, load_embedder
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

    parser = add_command(commands, "freeze", freeze)
    parser.add_argument("--out", type=Path, default=FROZEN, metavar="DIR")


def serve(arguments: Arguments) -> None:
    """Serve the lab's page."""
    take_serving_options(arguments)
    PatientLab().serve().wait()


def take_serving_options(arguments: Arguments, places: dict[str, str] | None = None) -> None:
    gc.disable()  # importing makes a million objects and no garbage; web/tidying.py turns it on
    options.current = options.Options(
        course_of(arguments),
        compare=arguments.compare,
        fast=not arguments.no_fast,
        host=arguments.host,
        port=arguments.port,
        share=arguments.share,
        places=places,
    )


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


def freeze(arguments: Arguments) -> None:
    """Rebuild the frozen vectors and presets of the built-in galleries."""
    collections = [common.open_collection(name) for name in ("objects", "emoji", "people")]
    embedder = load_embedder(arguments.model)
    files = presets.freeze(
        embedder, collections, read_course(), arguments.out, True, TerminalProgress()
    )
    names = [str(path) for path in files]
    common.tell(arguments, f"Wrote {' and '.join(names)}.", files=names)
