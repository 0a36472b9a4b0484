"""What a folder says about its pictures: in tables, in .txt files, or by its sub-folders."""

import itertools
import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from clip_lab.errors import LabError
from clip_lab.gallery.labels import is_missing, is_personal, label_key, tidy
from clip_lab.gallery.matching import FileMatcher, item_id
from clip_lab.gallery.metadata import TABLE_SUFFIXES, Entry, read_entries
from clip_lab.pictures import SUFFIXES
from clip_lab.tables import read_text

_TABLE_NAMES = ("metadata", "captions", "caption", "labels", "annotations")
_UNREAD_TABLES = (".ods", ".numbers", ".parquet")
_GENDER_WORDS = frozenset({"female", "male", "woman", "man", "women", "men"})


@dataclass
class Description:
    captions: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    translations: dict[str, str] = field(default_factory=dict)


def describe(folder: Path, files: list[str]) -> tuple[dict[str, Description], list[str]]:
    """Each picture's description, in the tables' order, and notes on whatever went unused."""
    pictures = [name for name in files if suffix(name) in SUFFIXES]
    notes: list[str] = []
    tables = _read_tables(folder, files, pictures, notes)
    described = _from_tables(tables, files, notes)  # it may name a picture with an odd suffix
    unlisted = [name for name in pictures if name not in described]
    described |= {name: Description() for name in unlisted}
    _add_text_files(folder, described, files)
    if not tables:
        _add_classes(described)
    elif unlisted:
        notes.append(f"Pictures with no row in the table: {_some(unlisted)}.")
    return described, notes


def suffix(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def _stem(name: str) -> str:
    return unicodedata.normalize("NFC", posixpath.splitext(name)[0]).casefold()


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
    return ", ".join(map(item_id, names[:10])) + more


def _has_usual_name(name: str) -> bool:
    return _stem(posixpath.basename(name)) in _TABLE_NAMES


def _read_tables(
    folder: Path, files: list[str], pictures: list[str], notes: list[str]
) -> dict[str, list[Entry]]:
    """In a directory that has a table with a usual name, tables with other names are not read."""
    candidates = [name for name in files if suffix(name) in TABLE_SUFFIXES]
    beside = {_stem(name) for name in pictures} if candidates else set()
    unused = [name for name in files if suffix(name) in _UNREAD_TABLES]
    tables: dict[str, list[Entry]] = {}
    rivals = defaultdict(list)
    for name in sorted(candidates, key=lambda name: not _has_usual_name(name)):
        directory, is_text = posixpath.dirname(name), suffix(name) == ".txt"
        is_sidecar = _stem(name) in beside or _stem(_stem(name)) in beside
        is_outranked = not _has_usual_name(name) and any(
            _has_usual_name(other) and posixpath.dirname(other) == directory for other in tables
        )
        entries = None if is_sidecar or is_outranked else _read_table(folder, name)
        if entries is None and not is_text:
            unused.append(name)
        elif entries is not None:
            tables[name] = entries
            rivals[_stem(name) if _has_usual_name(name) else f"{directory}/"].append(name)
    for names in rivals.values():
        for one, other in itertools.combinations(names, 2):
            _require_agreement(one, other, tables)
    if unused:
        notes.append(f"Not read as caption tables: {_some(unused)}.")
    return tables


def _read_table(folder: Path, name: str) -> list[Entry] | None:
    is_surely_one = _has_usual_name(name) and suffix(name) != ".txt"
    try:
        entries = read_entries(folder / name, item_id(name))
    except LabError:
        if suffix(name) == ".txt" and not _has_usual_name(name):
            return None  # prose, such as a read-me
        raise
    if entries is None and is_surely_one:
        raise LabError(
            f"{name} has no column that names the pictures. Give it a header row with file_name, "
            "or move it out of the folder."
        )
    return entries


def _require_agreement(one: str, other: str, tables: dict[str, list[Entry]]) -> None:
    """Two tables may describe different pictures, or be copies, but not be two drafts."""

    def facts(entries: list[Entry]) -> dict[str, set[object]]:
        said: dict[str, set[object]] = defaultdict(set)
        for entry in entries:
            said[entry.file] |= {*entry.captions, *entry.attributes.items()}
        return said

    first, second = facts(tables[one]), facts(tables[other])
    for file in first.keys() & second.keys():
        if first[file] and second[file] and first[file] != second[file]:
            raise LabError(f"{one} and {other} describe {file} differently; keep one of them.")


def _from_tables(
    tables: dict[str, list[Entry]], files: list[str], notes: list[str]
) -> dict[str, Description]:
    matcher = FileMatcher(name for name in files if suffix(name) not in TABLE_SUFFIXES)
    rows = [(posixpath.dirname(name), entry) for name in tables for entry in tables[name]]
    found = [matcher.find(entry.file, directory, entry.where) for directory, entry in rows]
    taken, orphans = set(filter(None, found)), []
    described: dict[str, Description] = {}
    per_caption: set[str] = set()
    for (directory, entry), exact in zip(rows, found, strict=True):
        if name := exact or matcher.guess(entry.file, directory, entry.where, taken):
            per_caption |= _merge(described.setdefault(name, Description()), entry)
        else:
            orphans.append(f"{entry.where} (“{entry.file}”)")
    if orphans and not described:
        raise LabError(f"No row names a picture in the folder; the first is {orphans[0]}.")
    if orphans:
        notes.append(f"Rows with no picture: {_some(orphans)}.")
    if per_caption:
        notes.append(f"Left out, since they vary within a picture: {_some(sorted(per_caption))}.")
        for about, column in itertools.product(described.values(), per_caption):
            about.attributes.pop(column, None)
    return described


def _merge(about: Description, entry: Entry) -> set[str]:
    """Add a row, and return the columns that are about its caption and not its picture."""
    is_new_caption = not set(entry.captions) <= set(about.captions)  # else the row is a repeat
    about.captions += entry.captions if is_new_caption else []
    about.translations |= entry.translations
    per_caption = set()
    for column, value in entry.attributes.items():
        earlier = about.attributes.get(column, "")
        if is_missing(earlier):
            about.attributes[column] = value
        elif not is_missing(value) and label_key(earlier) != label_key(value):
            if not entry.captions or is_personal(column) or column == "age":
                raise LabError(
                    f"{entry.where}: {column} of {entry.file} is “{value}” here, and “{earlier}” "
                    "in an earlier row."
                )
            per_caption.add(column)
    return per_caption


def _add_text_files(folder: Path, described: dict[str, Description], files: list[str]) -> None:
    texts = {_stem(name): name for name in files if suffix(name) == ".txt"}
    for name, about in described.items() if texts else ():
        beside = texts.get(_stem(name)) or texts.get(_stem(f"{name}.txt"))
        if beside and not about.captions:
            lines = read_text(folder / beside).splitlines()
            about.captions = [tidy(line) for line in lines if line.strip()]


def _add_classes(described: dict[str, Description]) -> None:
    """Sub-folders are classes: an attribute, and the caption of pictures that have none."""
    classes = {
        name: tidy(item_id(posixpath.basename(posixpath.dirname(name))).replace("_", " "))
        for name in described
    }
    labels = {label_key(label) for label in classes.values() if label}
    for name, label in classes.items() if len(labels) > 1 else ():
        about = described[name]
        if label and len(labels & _GENDER_WORDS) > 1:  # these are people: nothing to search for
            about.attributes["gender"] = label
        elif label:
            about.attributes["label"] = label
            about.captions = about.captions or [label]
