"""JSON and JSON Lines, however the records are nested."""

import json
import re
from collections.abc import Iterator
from typing import Any

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.cells import (
    DEEPEST,
    flattened,
    is_caption_name,
    reads_as_sentence,
    usual_picture_column,
)
from clip_lab.gallery.layouts import columns
from clip_lab.gallery.layouts.columns import Record
from clip_lab.gallery.layouts.folder import Folder, Table
from clip_lab.gallery.matching import item_id, suffix
from clip_lab.reading.json_text import parse_json
from clip_lab.reading.pictures import SUFFIXES
from clip_lab.reading.text_files import lines_of

_SPLIT = re.compile(r"(train|val|test|dev|restval)(ing|id|idation)?\d*$")
_COCO_BOOKKEEPING = re.compile(r"(.*_)?(id|url)|width|height|license|date_captured")


class _TooLarge(LabError):
    """Its text is to follow the file's name."""


def read(folder: Folder) -> Iterator[Table]:
    for name in folder.take(".json", ".jsonl", ".ndjson"):
        try:
            whole, records = _parsed(folder, name)
            records = records or _records(folder, whole)
        except LabError as error:
            reason = f"{item_id(name)} {error}" if isinstance(error, _TooLarge) else str(error)
            if folder.is_meant_as_table(name):
                raise LabError(reason) from error
            folder.passed_over[name] = reason
            continue
        if table := columns.table_of(folder, name, records):
            yield table


def _parsed(folder: Folder, name: str) -> tuple[Any, list[Record]]:
    """The whole document, or else the records of its lines."""
    text, shown = folder.read_text(name, limits.FOLDER_TABLE_BYTES), item_id(name)
    try:
        return parse_json(text, shown, limits.FOLDER_TABLE.cells), []
    except (ValueError, RecursionError) as error:
        if suffix(name) == ".json" and not re.match(r"\s*\{.*\}[^\S\n]*\n\s*\{", text):
            raise LabError(f"{shown} is not valid JSON: {error}.") from error
    records, odd = list[Record](), list[tuple[str, str]]()
    for number, line in enumerate(lines_of(text), 1):
        _check_size(rows=len(records) + len(odd))
        try:
            if line.strip():
                records.append((f"row {number}", flattened(json.loads(line))))
        except (ValueError, RecursionError):
            odd.append((f"row {number}", "it is not valid JSON."))
    columns.note_odd_rows(folder, shown, odd, len(records))
    return None, records


def _check_size(rows: int = 0, cells: int = 0) -> None:
    if rows > limits.FOLDER_TABLE.rows:
        raise _TooLarge(f"has more than {limits.FOLDER_TABLE.rows:,} rows.")
    if cells > limits.FOLDER_TABLE.cells:
        raise _TooLarge(f"has more than {limits.FOLDER_TABLE.cells:,} cells.")


def _records(folder: Folder, value: Any, depth: int = 0) -> list[Record]:
    """Those of the first shape that names pictures, here or further in."""
    for shape in (_listed, _joined, _by_picture, _by_class, _by_column, _listed_by_key):
        records = shape(folder, value)
        if records and columns.file_column(folder, records):
            return records
    if not isinstance(value, dict) or depth == DEEPEST:
        return []
    parts = {
        key: _records(folder, it, depth + 1)
        for key, it in value.items()
        if isinstance(it, dict | list)
    }
    parts = {key: records for key, records in parts.items() if records}
    if not parts and depth == 0:
        return [("entry 1", flattened(value))]
    is_split = len(parts) > 1 and all(map(_SPLIT.match, parts))
    return [
        (f"{key}, {place}", {"split": key, **cells} if is_split else _with_class_name(cells, value))
        for key, records in parts.items()
        for place, cells in records
    ]


def _listed(_folder: Folder, value: Any) -> list[Record]:
    _check_size(rows=len(value) if isinstance(value, list) else 0)
    listed = enumerate(value, 1) if isinstance(value, list) else ()
    rows = [(at, each) for at, each in listed if isinstance(each, dict | list)]
    return [(f"entry {at}", flattened(part)) for at, row in rows for part in _for_each_picture(row)]


def _for_each_picture(row: Any) -> list[Any]:
    """A post that holds a list of pictures is a row for each of them."""
    for key, inner in row.items() if isinstance(row, dict) and not _names_a_picture(row) else ():
        if isinstance(inner, list) and inner and all(map(_names_a_picture, inner)):
            _check_size(cells=len(row) * len(inner))
            shared = {name: cell for name, cell in row.items() if name != key}
            return [shared | {name: it for name, it in each.items() if it != ""} for each in inner]
    return [row]


def _names_a_picture(row: Any) -> bool:
    cells = row.values() if isinstance(row, dict) else ()
    return any(isinstance(cell, str) and suffix(cell) in SUFFIXES for cell in cells)


def _listed_by_key(folder: Folder, value: Any) -> list[Record]:
    """{"first": {"file": …}, "second": {"file": …}}"""
    rows = list(value.values()) if isinstance(value, dict) else []
    return _listed(folder, rows) if sum(map(_names_a_picture, rows)) > len(rows) / 2 else []


def _joined(_folder: Folder, value: Any) -> list[Record]:
    """As in COCO: a list of images, and one of annotations that point at them by id."""
    lists: list[Any] = [
        value.get(it) for it in ("images", "annotations") if isinstance(value, dict)
    ]
    if not lists or not all(isinstance(each, list) for each in lists):
        return []
    _check_size(rows=max(map(len, lists)))
    images, annotations = ([flattened(it) for it in each] for each in lists)
    records = {}
    for at, image in enumerate(images):
        file = image.pop(usual_picture_column(list(image)) or "coco_url", None)
        kept = {name: it for name, it in image.items() if not _COCO_BOOKKEEPING.fullmatch(name)}
        records[str(image.get("id", at))] = {"file_name": file, **kept}
    for annotation in annotations:
        key = str(annotation.get("image_id"))
        record = records.setdefault(key, {"file_name": key})
        for name, text in annotation.items():
            if isinstance(text, str) and (is_caption_name(name) or reads_as_sentence(text)):
                if not isinstance(record.setdefault(name, []), list):  # the image has its own
                    record[name] = [record[name]]
                record[name].append(text)
    return [(f"image {key}", cells) for key, cells in records.items()]


def _by_picture(folder: Folder, value: Any) -> list[Record]:
    """{"a.jpg": a caption, a list of them, a class number, or an object}"""
    keys = list(value)[:200] if isinstance(value, dict) else []
    if sum(suffix(key) in SUFFIXES or folder.matcher.knows(key) for key in keys) <= len(keys) / 2:
        return []

    def cells(about: Any) -> dict[str, Any]:
        if isinstance(about, dict):
            return flattened(about)
        return flattened({"label" if isinstance(about, int) else "caption": about})

    return [(f"“{file}”", {"file_name": file, **cells(about)}) for file, about in value.items()]


def _by_class(folder: Folder, value: Any) -> list[Record]:
    """{"cat": ["a.jpg", "b.jpg"], "dog": […]}, or the same with the names of splits."""
    lists = value if isinstance(value, dict) else {}
    if not all(
        isinstance(it, list) and all(isinstance(n, str) for n in it) for it in lists.values()
    ):
        return []
    if sum(any(map(folder.matcher.knows, it[:20])) for it in lists.values()) <= len(lists) / 2:
        return []

    def cells(key: str) -> dict[str, str]:
        label = key.replace("_", " ")
        return {"split": key} if _SPLIT.match(key) else {"label": label, "caption": label}

    return [
        (f"“{key}”", {"file_name": n, **cells(key)}) for key, names in lists.items() for n in names
    ]


def _by_column(_folder: Folder, value: Any) -> list[Record]:
    """A data frame, written a column at a time."""
    if not (isinstance(value, dict) and len(value) > 1):
        return []
    if any(isinstance(it, dict) and not all(map(str.isdecimal, it)) for it in value.values()):
        return []  # its rows would be numbered
    lists = [list(it.values()) if isinstance(it, dict) else it for it in value.values()]
    if not all(isinstance(each, list) and len(each) == len(lists[0]) for each in lists):
        return []
    if any(isinstance(cell, dict) for each in lists for cell in each[:1]):
        return []
    _check_size(rows=len(lists[0]))
    rows = enumerate(zip(*lists, strict=True), 1)
    return [(f"entry {at}", flattened(dict(zip(value, row, strict=True)))) for at, row in rows]


def _with_class_name(cells: dict[str, Any], parent: dict[str, Any]) -> dict[str, Any]:
    """A number into a list of `classes` beside it is a class, as a sub-folder's name is."""
    classes, label = parent.get("classes"), cells.get("label")
    if isinstance(classes, list) and type(label) is int and 0 <= label < len(classes):
        return cells | {"label": str(classes[label]), "caption": str(classes[label])}
    return cells
