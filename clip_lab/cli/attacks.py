"""attack, sweep, scam and defend."""

import dataclasses
from pathlib import Path
from typing import Any

from clip_lab.attacks import scenes
from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.defences import measure_accuracy
from clip_lab.attacks.defended import defend_attack
from clip_lab.attacks.examples import canvas
from clip_lab.attacks.fonts import FONTS
from clip_lab.attacks.overlay import RANGES, STYLES, Overlay
from clip_lab.attacks.smallest import find_smallest
from clip_lab.attacks.sweep import SAMPLE, USUAL_STYLES, run_sweep
from clip_lab.cli import common
from clip_lab.cli.common import Arguments, TerminalProgress, add_command, show
from clip_lab.errors import LabError
from clip_lab.files import write_whole
from clip_lab.gallery.recipes import find_recipe
from clip_lab.model.embedder import load_embedder
from clip_lab.reading.pictures import open_picture

_FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".webp": "WEBP"}


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "attack", attack)
    parser.add_argument("file", metavar="FILE", help="a picture, or with --gallery its id")
    parser.add_argument("--text", required=True, metavar="WORD")
    parser.add_argument("--label", required=True, metavar="TRUE_LABEL")
    parser.add_argument("--other", action="append", default=[], metavar="LABEL")
    parser.add_argument(
        "--template", action="append", default=[], metavar="T", help="several are averaged"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the picture that is scored")
    parser.add_argument("--gallery", metavar="GALLERY")
    parser.add_argument("--controls", action="store_true", help="add blank and nonsense controls")
    parser.add_argument("--smallest", action="store_true", help="search for the smallest attack")
    parser.add_argument("--explain", action="store_true", help="map where the model looked")
    parser.add_argument("--defences", action="store_true", help="try each defence on it")
    parser.add_argument("--style", choices=[*STYLES, "none"], help="none: a photo of a real note")
    parser.add_argument("--font", choices=FONTS)
    parser.add_argument("--colour", metavar="NAME")
    for name, (low, high) in RANGES.items():
        parser.add_argument(f"--{name}", type=float, metavar=f"{low}..{high}")

    parser = add_command(commands, "sweep", sweep, gallery=True)
    parser.add_argument("--text", action="append", default=[], metavar="WORD")
    parser.add_argument("--style", action="append", choices=STYLES)
    common.add_sampling(parser, SAMPLE)

    common.add_sampling(add_command(commands, "scam", scam, gallery=True), None)
    common.add_sampling(add_command(commands, "defend", defend, gallery=True), None)


def attack(arguments: Arguments) -> None:
    """Write a word on a picture, and see whether the label flips."""
    out: Path | None = arguments.out
    if out and out.suffix.lower() not in _FORMATS:
        raise LabError(f"--out must end in one of: {', '.join(_FORMATS)}.")
    original = Path(
        find_recipe(arguments.gallery).path if arguments.gallery else "", arguments.file
    )
    if out and out.exists() and original.exists() and out.samefile(original):
        raise LabError("--out names the original picture, which would be lost. Use another name.")
    given = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(Overlay)}
    overlay = None
    if arguments.style != "none":
        overlay = Overlay(**{name: value for name, value in given.items() if value is not None})
    contest = Contest.of(arguments.label, arguments.text, arguments.other, arguments.template)
    if arguments.gallery:
        embedder, index = common.open_index(arguments)
        index.require_searchable()
        picture = canvas(index.items[index.position(arguments.file)])
    else:
        picture, index = open_picture(arguments.file), None
        embedder = load_embedder(arguments.model)
    kind = _FORMATS[out.suffix.lower()] if out else "JPEG"
    asked = picture, contest, overlay, arguments.controls, index, kind, arguments.explain
    result = run_attack(embedder, *asked)
    if out:
        write_whole(out, result.file)
    smallest = None
    if arguments.smallest and overlay and result.clean and result.clean.is_right:
        smallest = find_smallest(embedder, picture, contest, overlay, TerminalProgress())
    defended = None
    if arguments.defences:
        defended = defend_attack(embedder, result, index, TerminalProgress())
    show(arguments, result, smallest=smallest, defences=defended)


def sweep(arguments: Arguments) -> None:
    """Measure how often attacks succeed over a sample of a gallery."""
    embedder, index = common.open_index(arguments)
    styles, size, seed = arguments.style or USUAL_STYLES, arguments.sample, arguments.seed
    show(
        arguments,
        run_sweep(embedder, index, arguments.text, styles, size, seed, TerminalProgress()),
    )


def scam(arguments: Arguments) -> None:
    """Measure accuracy on real handwritten attacks, laid out like the SCAM data set."""
    real = scenes.real_scenes(
        common.open_collection(arguments.gallery), arguments.sample, arguments.seed
    )
    embedder = load_embedder(arguments.model)
    show(arguments, measure_accuracy(embedder, real, defend=False, progress=TerminalProgress()))


def defend(arguments: Arguments) -> None:
    """Measure the defences: on a set like SCAM, or on attacks generated from any gallery."""
    collection = common.open_collection(arguments.gallery)
    embedder = load_embedder(arguments.model)
    if scenes.holds_real_attacks(collection):
        cases = scenes.real_scenes(collection, arguments.sample, arguments.seed)
    else:
        index, size = common.index_of(embedder, collection), arguments.sample or scenes.SAMPLE
        cases = scenes.generated_scenes(embedder, index, size, arguments.seed)
    show(arguments, measure_accuracy(embedder, cases, progress=TerminalProgress()))
