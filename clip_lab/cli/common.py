"""What the commands share: their common options, loading, progress and printing."""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index, build_index
from clip_lab.gallery.items import Collection
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.gallery.summary import reading_notes
from clip_lab.model.embedder import Embedder, load_embedder
from clip_lab.progress import Stopwatch
from clip_lab.views.common.display import as_data

Arguments = argparse.Namespace


def add_command(
    commands: Any, name: str, run: Callable[[Arguments], None], gallery: bool = False
) -> argparse.ArgumentParser:
    """A command whose help is the docstring of `run`."""
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    if gallery:
        parser.add_argument("gallery", metavar="GALLERY")
    parser.add_argument(
        "--model",
        default=os.environ.get("CLIP_LAB_MODEL") or None,
        help="clip, clip-b16, siglip, siglip2, a Hub id or a folder (default: clip, else siglip)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def add_sampling(parser: argparse.ArgumentParser, default: int | None) -> None:
    size = f"pictures to sample (default: {default or 'all'})"
    parser.add_argument("--sample", type=whole(1), default=default, metavar="N", help=size)
    parser.add_argument("--seed", type=whole(0), default=0, metavar="N")


def whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        try:
            return limits.checked_count(text, "it", least=least)
        except LabError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    return parse


def warn(message: str) -> None:
    print(message, file=sys.stderr)


class TerminalProgress:
    """One line that rewrites itself; in a log file, a line now and then."""

    def __init__(self) -> None:
        self._stopwatch, self._shown = Stopwatch(), time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        line = self._stopwatch.describe(stage, done, total)
        if sys.stderr.isatty():
            print(f"\r\x1b[K{line if done < total else ''}", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self._shown > 10:
            self._shown = time.monotonic()
            warn(line)


def open_collection(gallery: str) -> Collection:
    collection = load_collection(find_recipe(gallery), TerminalProgress())
    for note in reading_notes(collection):
        warn(note)
    return collection


def index_of(embedder: Embedder, collection: Collection) -> Index:
    index = build_index(embedder, collection, TerminalProgress())
    for note in index.collection.notes[len(collection.notes) :]:
        warn(note)
    for skipped in index.collection.skipped:
        warn(f"Skipped {skipped.id}: {skipped.reason}")
    return index


def open_index(arguments: Arguments) -> tuple[Embedder, Index]:
    collection = open_collection(arguments.gallery)  # before the model: its mistakes show sooner
    embedder = load_embedder(arguments.model)
    return embedder, index_of(embedder, collection)


def show(arguments: Arguments, result: Any, **extras: Any) -> None:
    """Print a result and any further ones, as text or as one JSON object."""
    extras = {name: extra for name, extra in extras.items() if extra is not None}
    if arguments.json:
        print(json.dumps(as_data(result) | {name: as_data(each) for name, each in extras.items()}))
    else:
        print("\n\n".join(map(str, [result, *extras.values()])))


def tell(arguments: Arguments, text: str, **data: Any) -> None:
    print(json.dumps(data) if arguments.json else text)
