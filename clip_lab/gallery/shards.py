"""Shards as img2dataset writes them -> items. Each is read once, and its listing is kept."""

import dataclasses
import functools
import json
import logging
import posixpath
import re
import tarfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from clip_lab import limits
from clip_lab.errors import LabError, PictureError, first_line
from clip_lab.files import cache_dir, digest, is_lfs_pointer
from clip_lab.gallery import catalogue
from clip_lab.gallery.catalogue import Catalogue
from clip_lab.gallery.items import Collection, Item, Skipped
from clip_lab.gallery.layouts import sub_folders
from clip_lab.gallery.matching import encoding_notes, suffix
from clip_lab.gallery.parquet_samples import parquet_picture, parquet_samples
from clip_lab.gallery.recipes import SHARDS, Recipe
from clip_lab.gallery.rows import Columns, joined, table_to_collection
from clip_lab.gallery.sampling import sampled
from clip_lab.gallery.tar_samples import Sample, tar_samples
from clip_lab.progress import Progress
from clip_lab.reading.pictures import Picture, file_key, open_picture
from clip_lab.reading.text_files import decode, read_bytes

log = logging.getLogger(__name__)

_READ_ERRORS = (OSError, EOFError, tarfile.TarError, pa.ArrowException, LabError)
_CLASS_LISTS = ("classnames.txt", "classes.txt")
_BOOKKEEPING = re.compile(r"(.*/)?(nshards\.txt|\w+_stats\.json)")
_SPLIT = re.compile(r"(?<![a-z])(train|validation|valid|val|test|dev)(?![a-z])")


@dataclasses.dataclass(frozen=True)
class _Shard:
    name: str
    split: str
    classes: dict[str, str]  # by number


def load_shards(
    recipe: Recipe, folder: Path, files: Sequence[str], progress: Progress
) -> Collection:
    # img2dataset puts a table without pictures beside each tar.
    tables_of_tars = {f"{name[:-4]}.parquet" for name in files if suffix(name) == ".tar"}
    files = [it for it in files if it not in tables_of_tars and not _BOOKKEEPING.fullmatch(it)]
    class_lists = {
        name: decode(read_bytes(folder / name, limits.SIDECAR_BYTES), name)
        for name in files
        if posixpath.basename(name) in _CLASS_LISTS
    }
    shards = _with_surroundings(files, {name: text for name, (text, _) in class_lists.items()})
    notes = encoding_notes({name: encoding for name, (_, encoding) in class_lists.items()})
    stamps = [_stamp(folder, shard) for shard in shards]

    def all_together() -> pa.Table:
        listings: list[pa.Table] = []
        for shard, stamp in zip(shards, stamps, strict=True):
            progress("Reading shards", len(listings), len(shards))
            read = functools.partial(_listing, recipe, folder, shard)
            listings.append(_kept(recipe, str(folder / shard.name), stamp, read))
        progress("Reading shards", len(shards), len(shards))
        return _together(recipe, listings)

    stamp = digest(*stamps, repr(Columns.of(recipe)), recipe.image)
    table = _kept(recipe, f"all of {recipe.path}", stamp, all_together)
    about = catalogue.about(table)
    skipped = [Skipped(*each) for each in about["skipped"]]
    if not len(table) and skipped:
        raise LabError(f"{skipped[0].id} gives no pictures. {skipped[0].reason}")
    empty = f"{about['empty']:,} samples have no picture, as after a download that failed."
    unread = [
        Skipped(name, "Only plain .tar and .parquet files are read as shards.")
        for name in files
        if suffix(name) not in SHARDS and posixpath.basename(name) not in _CLASS_LISTS
    ]
    whole = Collection(
        recipe,
        Catalogue(table, functools.partial(_open, folder), about["columns"], stamp),
        skipped,
        [empty] * bool(about["empty"]) + about["notes"] + notes,
        unread,
        captions_from="the shards",
    )
    return sampled(whole)


def _with_surroundings(files: Sequence[str], class_lists: dict[str, str]) -> list[_Shard]:
    """A shard's path may say which split it is, and a file above it what its classes are called."""
    splits = {
        name: "".join(_SPLIT.findall(name.lower())[:1]) for name in files if suffix(name) in SHARDS
    }
    classes = {posixpath.dirname(name): _classes_in(text) for name, text in class_lists.items()}

    def classes_for(name: str) -> dict[str, str]:
        above = [place for place in classes if name.startswith(place and f"{place}/")]
        return classes[max(above, key=len)] if above else {}

    has_splits = len(set(splits.values())) > 1
    return [
        _Shard(name, it if has_splits else "", classes_for(name)) for name, it in splits.items()
    ]


def _classes_in(text: str) -> dict[str, str]:
    """Lines count from 0, unless each starts with its own number."""
    lines = text.rstrip().splitlines()
    numbered = [found.groups() for line in lines if (found := re.fullmatch(r"(\d+)\s+(.+)", line))]
    if len(numbered) == len(lines):
        return {str(int(number[:9])): name for number, name in numbered}
    return {str(at): line for at, line in enumerate(lines)}


def _stamp(folder: Path, shard: _Shard) -> str:
    status = (folder / shard.name).stat()
    return digest(repr(shard), f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")


def _kept(recipe: Recipe, place: str, stamp: str, make: Callable[[], pa.Table]) -> pa.Table:
    """The listing of `place`, which is made again only when its `stamp` has changed."""
    name = digest(place, recipe.image, repr(Columns.of(recipe)))
    path = cache_dir() / "shards-v2" / f"{name}.arrow"
    if (table := catalogue.read(path, stamp)) is None:
        table = make()
        try:
            catalogue.write(path, stamp, table)
        except OSError as error:
            log.warning("Cannot keep the listing of %s (%s).", recipe.name, error.strerror)
    return catalogue.read(path, stamp) or table


def _listing(recipe: Recipe, folder: Path, shard: _Shard) -> pa.Table:
    """What comes before any damage is kept."""
    pictures, records, places, skipped, empty = [], [], dict[str, str](), list[Skipped](), 0
    read = tar_samples if suffix(shard.name) == ".tar" else parquet_samples
    encodings: dict[str, str] = {}

    def skip(part: Skipped) -> None:
        skipped.append(Skipped(f"{shard.name}: {part.id}", part.reason))

    try:
        _require_plain(folder / shard.name)
        for sample in _within_limits(read(folder / shard.name, recipe.image, skip)):
            empty += not sample.content
            if sample.content:
                pictures.append(Item(sample.name, file_key(sample.content), _not_yet))
                records.append(sample.cells)
                encodings |= {f"{shard.name}/{file}": it for file, it in sample.encodings.items()}
                places.setdefault(pictures[-1].key, json.dumps([shard.name, *sample.place]))
    except _READ_ERRORS as error:
        kept = f" {len(pictures):,} of its pictures are used." if pictures else ""
        cause = getattr(error, "strerror", None) or first_line(error)
        is_ours = isinstance(error, LabError)
        skipped.append(
            Skipped(shard.name, f"{cause}.{kept}" if is_ours else f"It is damaged: {cause}.{kept}")
        )
    try:
        if not any(records):  # a folder of classes that was packed as it was
            entries = {it.file: it for it in sub_folders.entries_for([it.id for it in pictures])}
            found_in = (entries.get(picture.id) for picture in pictures)
            records = [{"caption": it.captions, **it.attributes} if it else {} for it in found_in]
        records = [
            _with_names(it, picture.id, shard)
            for it, picture in zip(records, pictures, strict=True)
        ]
        named = dataclasses.replace(Columns.of(recipe), id=recipe.id or "key")
        found = table_to_collection(recipe, pictures, records, named)
    except LabError as error:
        raise LabError(f"{shard.name}: {error}") from error
    notes = [*found.notes, *encoding_notes(encodings)]
    about = {"columns": found.columns, "notes": notes, "empty": empty}
    about["skipped"] = list(map(dataclasses.astuple, skipped))
    return catalogue.with_about(catalogue.table_of(found, places), about)


def _within_limits(samples: Iterable[Sample]) -> Iterator[Sample]:
    cells = characters = 0
    for number, sample in enumerate(samples, 1):
        cells, characters = cells + len(sample.cells), characters + len(str(sample.cells))
        if number > limits.SHARD.rows or cells > limits.SHARD.cells:
            raise LabError(
                f"It has over {limits.SHARD.rows:,} samples or "
                f"{limits.SHARD.cells:,} values. Split it"
            )
        if characters > limits.SHARD.unpacked_bytes:
            raise LabError(
                f"It has over {limits.SHARD.unpacked_bytes // 2**20} MB of text. Split it"
            )
        yield sample


def _require_plain(path: Path) -> None:
    if is_lfs_pointer(path):
        raise LabError("It is only a Git LFS pointer. Run git lfs pull")
    with path.open("rb") as file:
        if file.read(2) == b"\x1f\x8b":
            raise LabError("It is compressed, and shards are read in place. Run gunzip on it")


def _with_names(cells: dict[str, Any], name: str, shard: _Shard) -> dict[str, Any]:
    number = str(cells.get("class", ""))
    if number == "-1":  # unlabelled
        cells["class"] = None
    elif shard.classes and number.isdecimal():
        if (number := number.lstrip("0") or "0") not in shard.classes:
            raise LabError(
                f"{name} is of class {number}, which the list of classes lacks. Its lines count "
                "from 0, unless each starts with its number."
            )
        cells["class"] = shard.classes[number]
    return ({"split": shard.split} if shard.split else {}) | cells | {"key": name}


def _together(recipe: Recipe, listings: list[pa.Table]) -> pa.Table:
    """Only the items that share a picture or a name with another shard's are joined again."""
    table = pa.concat_tables(each.replace_schema_metadata() for each in listings)
    again = np.flatnonzero(catalogue.repeats(table["key"]) | catalogue.repeats(table["id"]))
    rows, places, positions = [], dict[str, str](), dict[str, int]()
    for at, listed in zip(again.tolist(), table.take(again).to_pylist(), strict=True):
        row = catalogue.item_of(listed, lambda *_: _not_yet())
        rows += [dataclasses.replace(row, id=it) for it in (row.id, *listed["other_names"])]
        places.setdefault(row.key, listed["place"])
        positions.setdefault(row.key, at)
    found = joined(recipe, rows)
    if rows:
        others = np.delete(np.arange(len(table)), again)
        order = np.argsort(np.concatenate([others, list(positions.values())]))
        table = pa.concat_tables([table.take(others), catalogue.table_of(found, places)]).take(
            order
        )
    abouts = list(map(catalogue.about, listings))
    notes = [*found.notes, *(note for each in abouts for note in each["notes"])]
    about = {
        "columns": list(dict.fromkeys(name for each in abouts for name in each["columns"])),
        "notes": list({note.partition(":")[0]: note for note in reversed(notes)}.values()),
        "empty": sum(each["empty"] for each in abouts),
        "skipped": [part for each in abouts for part in each["skipped"]],
    }
    return catalogue.with_about(table, about)


def _not_yet() -> Picture:
    raise NotImplementedError("A listing keeps a picture's place, and its catalogue opens it.")


def _open(folder: Path, place: str, name: str, key: str) -> Picture:
    shard, *within = json.loads(place)
    try:
        if suffix(shard) == ".tar":
            with (folder / shard).open("rb") as file:
                file.seek(within[0])
                content = file.read(within[1])
        else:
            content = parquet_picture(folder / shard, *within)
    except (*_READ_ERRORS, IndexError, KeyError) as error:
        raise PictureError(f"{name} can no longer be read from {shard}.") from error
    # Else another picture's vector would be stored, for good, under this one's key.
    if file_key(content) != key:
        raise PictureError(f"{shard} changed after the gallery was opened; open it again.")
    return open_picture(content, name)
