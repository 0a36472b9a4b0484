"""A folder of pictures, with captions from a table, from .txt files or from its sub-folders."""

import functools
import os
import posixpath
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clip_lab.errors import LabError
from clip_lab.files import content_hashes
from clip_lab.gallery.items import Collection, Item, Skipped
from clip_lab.gallery.labels import is_missing, label_key, tidy, unify
from clip_lab.gallery.matching import FileMatcher, item_id
from clip_lab.gallery.metadata import TABLE_SUFFIXES, Entry, read_entries
from clip_lab.gallery.recipes import Recipe
from clip_lab.gallery.sampling import choose_rows
from clip_lab.pictures import SUFFIXES, Picture, open_picture
from clip_lab.tables import read_text

_CLUTTER = frozenset({"__macosx", "thumbs.db", "desktop.ini", "__pycache__", "@eadir"})
_TABLE_NAMES = ("metadata", "captions", "caption", "labels", "annotations")
_UNSUPPORTED_PICTURES = frozenset(".svg .psd .dng .cr2 .cr3 .nef .arw .dcm .jxl .eps".split())


@dataclass
class _Description:
    captions: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    translations: dict[str, str] = field(default_factory=dict)


def load_folder(recipe: Recipe) -> Collection:
    folder = Path(recipe.path)
    if not folder.is_dir():
        raise LabError(f"There is no folder {folder}.")
    files, skipped = _list_files(folder)
    pictures = [name for name in files if _suffix(name) in SUFFIXES]
    notes: list[str] = []
    tables = _read_tables(folder, files, pictures)
    described = _from_tables(tables, files, notes)
    listed = set(described)
    # A table may name a picture whose file has an odd suffix, or none.
    pictures = list(dict.fromkeys([*described, *pictures]))
    for name in pictures:
        described.setdefault(name, _Description())
    _add_text_files(folder, described, files)
    if not tables:
        _add_classes(described)
    elif unlisted := [name for name in pictures if name not in listed]:
        notes.append(f"Pictures with no row in the table: {_some(unlisted)}.")
    skipped += [
        Skipped(name, "This format cannot be read; save it as JPEG or PNG.")
        for name in files
        if _suffix(name) in _UNSUPPORTED_PICTURES and name not in described
    ]

    attributes = unify([described[name].attributes for name in pictures])
    chosen = {pictures[row]: attributes[row] for row in choose_rows(recipe, attributes)}
    items = []
    for name, content in content_hashes(folder, chosen).items():
        if isinstance(content, OSError):
            skipped.append(Skipped(item_id(name), f"The file cannot be read: {content.strerror}."))
            continue
        about, opener = described[name], functools.partial(_open, folder, name)
        captions = tuple(about.captions)
        items.append(
            Item(item_id(name), content, opener, captions, chosen[name], about.translations)
        )
    return Collection(recipe, items, skipped, notes)


def _open(folder: Path, name: str) -> Picture:
    return open_picture(folder / name, item_id(name))


def _suffix(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def _stem(name: str) -> str:
    return unicodedata.normalize("NFC", posixpath.splitext(name)[0]).casefold()


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
    return ", ".join(map(item_id, names[:10])) + more


def _list_files(folder: Path, inside: str = "") -> tuple[list[str], list[Skipped]]:
    files, skipped = [], []
    try:
        entries = sorted(os.scandir(folder / inside), key=lambda entry: entry.name)
    except OSError as error:
        return [], [Skipped(inside or ".", f"The folder cannot be read: {error.strerror}.")]
    for entry in entries:
        name = inside + entry.name
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _CLUTTER:
            continue
        if entry.is_symlink() and not Path(entry.path).resolve().is_relative_to(folder):
            skipped.append(Skipped(item_id(name), "It is a link that leaves the folder."))
        elif entry.is_dir(follow_symlinks=False):
            below, skipped_below = _list_files(folder, f"{name}/")
            files += below
            skipped += skipped_below
        elif entry.is_file():
            files.append(name)
    return files, skipped


def _read_tables(folder: Path, files: list[str], pictures: list[str]) -> dict[str, list[Entry]]:
    """The caption table of each directory that has one. `metadata.*` wins over other names."""
    candidates = [name for name in files if _suffix(name) in TABLE_SUFFIXES]
    beside = {_stem(name) for name in pictures} if candidates else set()
    by_directory: dict[str, list[str]] = {}
    for name in candidates:
        stem = _stem(name)
        is_own_caption = stem in beside or _stem(stem) in beside
        if not is_own_caption and (_suffix(name) != ".txt" or _rank(name) < len(_TABLE_NAMES)):
            by_directory.setdefault(posixpath.dirname(name), []).append(name)
    tables: dict[str, list[Entry]] = {}
    for names in by_directory.values():
        best = min(map(_rank, names))
        read = {name: read_entries(folder / name) for name in names if _rank(name) == best}
        found = {name: entries for name, entries in read.items() if entries is not None}
        is_table = [name for name in read if best < len(_TABLE_NAMES) or _suffix(name) != ".json"]
        if not found and is_table:
            raise LabError(
                f"{is_table[0]} has no column that names the pictures. Give it a header row "
                "with file_name, or move it out of the folder."
            )
        if (
            len({repr([e.file for e in es] + [e.captions for e in es]) for es in found.values()})
            > 1
        ):
            raise LabError(f"{' and '.join(found)} both describe the pictures; keep one of them.")
        tables |= dict(list(found.items())[:1])
    return tables


def _rank(name: str) -> int:
    stem = _stem(posixpath.basename(name))
    return _TABLE_NAMES.index(stem) if stem in _TABLE_NAMES else len(_TABLE_NAMES)


def _from_tables(
    tables: dict[str, list[Entry]], files: list[str], notes: list[str]
) -> dict[str, _Description]:
    matcher = FileMatcher(name for name in files if _suffix(name) not in TABLE_SUFFIXES)
    known = set(files)
    described: dict[str, _Description] = {}
    orphans = []
    for table, entries in tables.items():
        for entry in entries:
            nearby = posixpath.normpath(posixpath.join(posixpath.dirname(table), entry.file))
            written = nearby if nearby in known else entry.file
            if name := written and matcher.find(written, entry.where):
                _merge(described.setdefault(name, _Description()), entry)
            else:
                orphans.append(f"{entry.where} (“{entry.file}”)")
        if entries and len(orphans) == len(entries) and not described:
            raise LabError(f"No row names a picture in the folder; the first is {orphans[0]}.")
    if orphans:
        notes.append(f"Rows with no picture: {_some(orphans)}.")
    return described


def _merge(about: _Description, entry: Entry) -> None:
    if not set(entry.captions) <= set(about.captions):  # else the row is only a repeat
        about.captions += entry.captions
    about.translations |= entry.translations
    for column, value in entry.attributes.items():
        earlier = about.attributes.get(column, "")
        if is_missing(earlier):
            about.attributes[column] = value
        elif not is_missing(value) and label_key(earlier) != label_key(value):
            if value.isdigit() and earlier.isdigit() and entry.captions:
                continue  # a running number for each caption, not a fact about the picture
            raise LabError(
                f"{entry.where}: {column} of {entry.file} is “{value}” here, and “{earlier}” "
                "in an earlier row."
            )


def _add_text_files(folder: Path, described: dict[str, _Description], files: list[str]) -> None:
    texts = {_stem(name): name for name in files if _suffix(name) == ".txt"}
    for name, about in described.items() if texts else ():
        beside = texts.get(_stem(name)) or texts.get(_stem(f"{name}.txt"))
        if beside and not about.captions:
            lines = read_text(folder / beside).splitlines()
            about.captions = [tidy(line) for line in lines if line.strip()]


def _add_classes(described: dict[str, _Description]) -> None:
    """Sub-folders are classes: an attribute, and the caption of pictures that have none."""
    classes = {name: posixpath.basename(posixpath.dirname(name)) for name in described}
    if len(set(classes.values()) - {""}) < 2:
        return
    for name, about in described.items():
        if label := tidy(item_id(classes[name]).replace("_", " ")):
            about.attributes["label"] = label
            about.captions = about.captions or [label]
