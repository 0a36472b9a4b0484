"""A small file for each picture, beside it or in a folder of their own."""

import dataclasses
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.cells import flattened, is_numbers
from clip_lab.gallery.labels import BOOKKEEPING, column_name, tidy
from clip_lab.gallery.layouts import columns
from clip_lab.gallery.layouts.folder import Folder, Mention, Table
from clip_lab.gallery.matching import item_id, stem, suffix
from clip_lab.reading.json_text import parse_json
from clip_lab.reading.pictures import SUFFIXES

_TEXTS = (".txt", ".caption", ".cap")
_CLASS_LISTS = ("classes.txt", "obj.names", "classes.names")
_LONGEST_ATTRIBUTE = 100


def read(folder: Folder) -> Iterator[Table]:
    names = [name for name in folder.unread if suffix(name) in (*_TEXTS, ".json")]
    if folder.recipe.table or not names:
        return
    by_stem = defaultdict(list)
    for picture in folder.pictures:
        for form in (picture, f"{picture}.x"):  # a.txt, and a.jpg.txt
            by_stem[stem(posixpath.basename(form))].append(picture)
    owners = {name: it for name in names if (it := _owner(folder, name, by_stem))}
    texts, objects = {}, {}
    for name, picture in sorted(owners.items(), key=lambda it: -_shared_folders(*it)):
        del folder.unread[name]
        try:
            if suffix(name) == ".json":
                objects[name] = picture, _json_in(folder, name)
            else:
                lines = _lines_in(folder, name)
                texts[name] = picture, [tidy(line) for line in lines if line.strip()]
        except (LabError, ValueError, RecursionError) as error:
            folder.notes.append(f"{item_id(name)} cannot be read: {str(error).rstrip('.')}.")
    yield from _from_texts(folder, texts)
    yield from _from_objects(folder, objects)


def _json_in(folder: Folder, name: str) -> Any:
    text = folder.read_text(name, limits.SIDECAR_BYTES)
    return parse_json(text, "it", limits.SIDECAR_VALUES)


def _lines_in(folder: Folder, name: str) -> list[str]:
    text = folder.read_text(name, limits.SIDECAR_BYTES)
    if text.count("\n") > limits.SIDECAR_VALUES:
        raise LabError(f"{item_id(name)} has more than {limits.SIDECAR_VALUES:,} lines.")
    return text.splitlines()


def _owner(folder: Folder, name: str, by_stem: dict[str, list[str]]) -> str | None:
    """Of the pictures whose name it starts with, the one in the most alike place."""
    base = posixpath.basename(name)
    while "." in base and not by_stem.get(stem(base)):
        base = base.rpartition(".")[0]  # a.jpg.supplemental-metadata.json
    pictures = by_stem.get(stem(base), []) if "." in base else []
    best = sorted(pictures, key=lambda picture: -_shared_folders(name, picture))[:2]
    scores = [_shared_folders(name, picture) for picture in best]
    is_beside = bool(best) and posixpath.dirname(name) == posixpath.dirname(best[0])
    if is_beside or (
        best and len(set(scores)) == len(scores) and not folder.is_meant_as_table(name)
    ):
        return best[0]
    return _named_inside(folder, name) if suffix(name) == ".json" else None


def _shared_folders(one: str, other: str) -> float:
    if posixpath.dirname(one) == posixpath.dirname(other):
        return float("inf")
    return len(set(one.split("/")[:-1]) & set(other.split("/")[:-1]))


def _named_inside(folder: Folder, name: str) -> str | None:
    """Some programs cut a sidecar's name short. It then starts as its picture's does."""
    try:
        is_small = (folder.path / name).stat().st_size < 2**16
        fields = _json_in(folder, name) if is_small else None
        for value in fields.values() if isinstance(fields, dict) else ():
            is_file = isinstance(value, str) and suffix(value) in SUFFIXES
            if is_file and value[:8] == posixpath.basename(name)[:8]:
                return folder.matcher.find(value, posixpath.dirname(name), name)
    except (OSError, LabError, ValueError, RecursionError):
        pass  # whichever layout reads it next says what is wrong
    return None


def _from_texts(folder: Folder, texts: dict[str, tuple[str, list[str]]]) -> Iterator[Table]:
    """A line is a caption. Lines of numbers are boxes, each of a class."""
    worded, boxes = dict[str, Mention](), dict[str, Mention]()
    for name, (picture, lines) in texts.items():
        kind = boxes if lines and all(map(is_numbers, lines)) else worded
        if lines and picture not in kind:
            kind[picture] = Mention(item_id(name), picture, captions=tuple(lines))
        elif lines:
            folder.passed_over[name] = "A nearer file describes its picture."
    if worded:
        yield Table(list(worded.values()), "a text file for each picture")
    if not boxes:
        return
    listed = next((it for it in folder.unread if posixpath.basename(it) in _CLASS_LISTS), None)
    if listed is None:
        example = next(iter(boxes.values())).where
        folder.notes.append(
            f"{len(boxes):,} files such as {example} hold boxes or other numbers, not captions."
        )
        return
    del folder.unread[listed]
    classes = {str(at): tidy(it) for at, it in enumerate(_lines_in(folder, listed))}
    named = [
        dataclasses.replace(it, captions=_classes(it.captions, classes)) for it in boxes.values()
    ]
    yield Table(named, f"the classes of each picture's boxes, as {item_id(listed)} names them")


def _classes(boxes: Sequence[str], classes: dict[str, str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (classes.get(box.split()[0]) for box in boxes))))


def _from_objects(folder: Folder, objects: dict[str, tuple[str, Any]]) -> Iterator[Table]:
    """Only plain fields at the top are attributes: deeper lie such things as where it was taken."""
    records = []
    for name, (picture, value) in objects.items():
        fields = value if isinstance(value, dict) else {"caption": value}
        plain = {
            column_name(key)
            for key, cell in fields.items()
            if not isinstance(cell, dict | list) and len(str(cell)) <= _LONGEST_ATTRIBUTE
            if suffix(str(cell)) not in SUFFIXES
        }
        records.append((item_id(name), flattened(fields) | {"": picture}, plain - BOOKKEEPING))
    texts = columns.caption_columns(folder, [record[:2] for record in records], "")
    kept = [
        (place, {key: cell for key, cell in cells.items() if key in {"", *texts.names, *plain}})
        for place, cells, plain in records
    ]
    if entries := columns.entries_of(folder, kept, "", texts, "the JSON files"):
        yield Table(entries, f"{texts} of a JSON file for each picture")
