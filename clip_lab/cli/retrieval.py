"""index, search, match, recall and toy."""

import dataclasses
from pathlib import Path
from typing import Any

from clip_lab import limits
from clip_lab.cli import common
from clip_lab.cli.common import Arguments, TerminalProgress, add_command, show, whole
from clip_lab.errors import LabError
from clip_lab.gallery import summary
from clip_lab.gallery.cluster import embed_on_cluster
from clip_lab.gallery.results import Provenance
from clip_lab.model.embedder import load_embedder
from clip_lab.reading.pictures import open_picture
from clip_lab.retrieval import robustness, toy
from clip_lab.retrieval.compare import compare_models
from clip_lab.retrieval.match import match_all
from clip_lab.retrieval.recall import find_misses, measure_recall, recall_by_size
from clip_lab.retrieval.search import search_image, search_text
from clip_lab.retrieval.sureness import measure_calibration
from clip_lab.retrieval.toy_table import read_vectors
from clip_lab.views.common.display import as_data
from clip_lab.views.text import lean_rows


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "index", index, gallery=True)
    parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler, to do the encoding")

    parser = add_command(commands, "search", search, gallery=True)
    query = parser.add_mutually_exclusive_group(required=True)
    query.add_argument("--text", metavar="T")
    query.add_argument("--image", metavar="FILE")
    parser.add_argument("-k", type=whole(1), default=10, metavar="N")
    parser.add_argument("--gold", metavar="ID", help="the picture that --text should find")

    parser = add_command(commands, "match", match)
    for name, each in (("--image", "FILE"), ("--text", "SENTENCE")):
        parser.add_argument(name, action="extend", nargs="+", required=True, metavar=each)

    parser = add_command(commands, "recall", recall, gallery=True)
    parser.add_argument("--size", type=whole(1), metavar="N", help="in seeded galleries of N")
    parser.add_argument(
        "--misses", type=whole(1), nargs="?", const=5, metavar="N", help="the worst queries"
    )
    parser.add_argument("--sizes", action="store_true", help="at each round size up to its own")
    parser.add_argument("--shifts", action="store_true", help="as a sketch, grey, blurred, …")
    parser.add_argument("--languages", action="store_true", help="by caption language")
    parser.add_argument("--calibration", action="store_true", help="how sure its first hits are")
    common.add_sampling(parser, robustness.SAMPLE)
    parser.add_argument("--compare", metavar="MODEL", help="beside a second model")
    parser.add_argument("--text", default="", metavar="T", help="a query for --compare")

    parser = add_command(commands, "toy", worked_example)
    parser.add_argument("table", nargs="?", type=Path, metavar="CSV", help="names and vectors")
    parser.add_argument("--angle", metavar="DEGREES", help="rank a 2-D query at this angle")
    parser.add_argument("--gold", metavar="NAME")


def index(arguments: Arguments) -> None:
    """Embed a gallery's new pictures and captions."""
    collection, encoded = common.open_collection(arguments.gallery), 0
    embedder = load_embedder(arguments.model)
    if arguments.cluster:
        encoded = embed_on_cluster(embedder, collection, arguments.cluster, TerminalProgress())
    built = common.index_of(embedder, collection)
    encoded += built.encoded
    provenance, skipped = Provenance.of(embedder, built.collection), built.collection.skipped
    cut = summary.cut_captions(built.collection, embedder.traits)
    captions = summary.about_captions(built.collection, cut)
    common.tell(
        arguments,
        f"{captions}\nEncoded {encoded:,} pictures and skipped {len(skipped):,}. {provenance}",
        encoded=encoded,
        skipped=[dataclasses.asdict(each) for each in skipped],
        captions=len(built.captions),
        about_captions=captions,
        truncated=cut,
        notes=summary.reading_notes(built.collection),
        passed_over=[dataclasses.asdict(each) for each in collection.passed_over],
        **dataclasses.asdict(provenance),
    )


def search(arguments: Arguments) -> None:
    """Rank a gallery for a text or a picture."""
    if arguments.gold and arguments.image:
        raise LabError("--gold goes with --text.")
    picture = None if arguments.image is None else open_picture(arguments.image)
    embedder, built = common.open_index(arguments)
    if picture:
        show(arguments, search_image(embedder, built, picture, arguments.k))
        return
    found = search_text(embedder, built, arguments.text, arguments.k, arguments.gold)
    for warning in found.warnings if arguments.json else ():
        common.warn(warning)
    show(arguments, found)


def match(arguments: Arguments) -> None:
    """Score each picture against each sentence."""
    pictures = [(Path(file).name, open_picture(file)) for file in arguments.image]
    show(arguments, match_all(load_embedder(arguments.model), pictures, arguments.text))


def recall(arguments: Arguments) -> None:
    """Measure recall@1, 5 and 10 in both directions."""
    embedder, built = common.open_index(arguments)
    result = measure_recall(embedder, built, arguments.size, arguments.seed)
    sampled = embedder, built, arguments.sample, arguments.seed, TerminalProgress()
    comparison = misses = None
    if arguments.misses:
        misses = find_misses(embedder, built, arguments.misses, arguments.size, arguments.seed)
    if arguments.compare:
        second = load_embedder(arguments.compare)
        models = [(embedder, built), (second, common.index_of(second, built.collection))]
        comparison = compare_models(models, arguments.text, 5)
    show(
        arguments,
        result,
        misses=misses,
        calibration=measure_calibration(embedder, built) if arguments.calibration else None,
        sizes=recall_by_size(embedder, built, arguments.seed) if arguments.sizes else None,
        languages=robustness.measure_languages(*sampled) if arguments.languages else None,
        shifts=robustness.measure_shifts(*sampled) if arguments.shifts else None,
        comparison=comparison,
    )


def worked_example(arguments: Arguments) -> None:
    """The lecture's worked example, or your own table of vectors. Needs no model."""
    space = read_vectors(arguments.table) if arguments.table else toy.LECTURE
    if arguments.gold and arguments.angle is None:
        raise LabError("--gold goes with --angle.")
    if arguments.angle is None:
        cosines, rows = toy.cosines_of(space), []
        try:
            rows = toy.occupation_table(space)
        except LabError as error:
            if space.people:
                common.warn(f"There is no miniature probe for it. {error}")
        shown = [*rows, cosines] if len(space.queries) > 2 or not rows else rows
        data = {"rows": lean_rows(rows), "cosines": as_data(cosines)}
        common.tell(arguments, "\n".join(map(str, shown)), **data)
        return
    angle = limits.checked_number(arguments.angle, "The angle", -360, 360)
    show(arguments, toy.turn_query(space, angle, arguments.gold))
