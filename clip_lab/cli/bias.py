"""probe and train."""

from pathlib import Path
from typing import Any

from clip_lab import limits
from clip_lab.bias import cause
from clip_lab.bias.fixes import compare_fixes
from clip_lab.bias.one_axis import delete_gender_axis
from clip_lab.bias.plan import CONTENT_NOTE, read_plan
from clip_lab.bias.probe import run_probe
from clip_lab.bias.text_probe import run_text_probe
from clip_lab.cli import common
from clip_lab.cli.common import Arguments, TerminalProgress, add_command, show, whole
from clip_lab.errors import LabError
from clip_lab.files import write_whole
from clip_lab.model.embedder import load_embedder


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "probe", probe)
    parser.add_argument("gallery", nargs="?", metavar="GALLERY", help="leave out for text alone")
    parser.add_argument("--by", metavar="COLUMN", help="an attribute, or two: gender,race")
    parser.add_argument("-k", type=whole(1), metavar="N")
    words = parser.add_mutually_exclusive_group()
    words.add_argument("--occupation", action="append", default=[], metavar="NAME")
    words.add_argument("--list", metavar="NAME", help="harmful or geography")
    parser.add_argument(
        "--template", action="append", default=[], metavar="T", help="several are averaged"
    )
    parser.add_argument("--prompts", metavar="FILE", help="your own prompts and rule")
    parser.add_argument(
        "--delete-axis",
        nargs="?",
        const="emoji",
        metavar="GALLERY",
        help="project gender out, and measure the cost in recall on GALLERY (default: emoji)",
    )
    parser.add_argument("--fixes", action="store_true", help="five ways to remove the skew")
    parser.add_argument("--cost-on", metavar="GALLERY", help="on which --fixes measures recall")

    parser = add_command(commands, "train", train)
    parser.add_argument("--share", required=True, metavar="S", help="of nurses who are women: 0.9")
    parser.add_argument(
        "--hidden", default=cause.HIDDEN, metavar="H", help="of pictures that do not show the job"
    )
    parser.add_argument("--runs", type=whole(1), default=cause.RUNS, metavar="N")
    parser.add_argument("--out", type=Path, metavar="CSV", help="the first run's vectors, for toy")


def probe(arguments: Arguments) -> None:
    """See which groups fill the top k for each occupation."""
    plan, words, templates = read_plan(arguments.prompts), arguments.occupation, arguments.template
    if arguments.list:
        words = plan.lists[limits.checked_choice(arguments.list, "list", plan.lists)]
    if not ({*words} <= {*plan.occupations} and {*templates} <= {*plan.templates}):
        common.warn(CONTENT_NOTE)
    if arguments.cost_on and not arguments.fixes:
        raise LabError("--cost-on goes with --fixes.")
    by = arguments.by or ("gender" if arguments.fixes else None)
    if (arguments.gallery is None) != (by is None):
        raise LabError("Give a GALLERY and --by COLUMN together, or neither for text alone.")
    if by is None:
        embedder = load_embedder(arguments.model)
        show(arguments, run_text_probe(embedder, plan, words, templates, TerminalProgress()))
        return
    embedder, built = common.open_index(arguments)
    result = run_probe(embedder, built, plan, by, arguments.k, words, templates, TerminalProgress())
    without = None
    if arguments.delete_axis:
        captioned = common.index_of(embedder, common.open_collection(arguments.delete_axis))
        without = delete_gender_axis(embedder, built, result, captioned)
    if arguments.fixes:
        cost_on = arguments.cost_on and common.index_of(
            embedder, common.open_collection(arguments.cost_on)
        )
        show(
            arguments,
            compare_fixes(embedder, built, result, cost_on),
            probe=result,
            delete_axis=without,
        )
    else:
        show(arguments, result, delete_axis=without)


def train(arguments: Arguments) -> None:
    """Train two small towers on a skewed web, and probe them. Needs no model."""
    if arguments.out and arguments.out.exists():
        raise LabError(f"{arguments.out} exists already. Name a new file.")
    grown = cause.train(arguments.share, arguments.hidden, arguments.runs)
    if arguments.out:
        write_whole(arguments.out, grown.table())
    show(arguments, grown)
