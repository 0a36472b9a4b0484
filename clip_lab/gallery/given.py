"""Pictures that a program hands over: a list, a pandas table or a `datasets.Dataset`."""

import dataclasses
import functools
import os
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any

import numpy as np

from clip_lab.errors import LabError, PictureError
from clip_lab.files import user_path
from clip_lab.gallery import hub
from clip_lab.gallery.cells import header_of, usual_picture_column
from clip_lab.gallery.folder import open_unchanged
from clip_lab.gallery.items import Collection, Item, Skipped
from clip_lab.gallery.recipes import Recipe
from clip_lab.gallery.rows import Columns, table_to_collection
from clip_lab.reading.pictures import file_key, open_picture, pixel_key
from clip_lab.reading.toml_file import suggestion

_RECIPE = Recipe("your pictures")
_CAPTIONS = "the captions"  # a column's name that no attribute has


def item_of(picture: Any, name: str) -> Item:
    """A file is called by its own name, and has the key that it would have in a folder."""
    if isinstance(picture, Mapping):  # as `datasets` writes one
        picture = picture.get("bytes") or picture.get("path") or picture
    if isinstance(picture, str | os.PathLike):
        path = user_path(Path(picture)).absolute()
        try:
            key = file_key(path)
        except (OSError, ValueError) as error:
            raise PictureError(f"There is no picture file at {picture!s:.200}.") from error
        return Item(path.name, key, functools.partial(open_unchanged, path.parent, path.name, key))
    if isinstance(picture, bytes):
        return Item(name, file_key(picture), functools.partial(open_picture, picture, name))
    opened = open_picture(picture, f"Picture {name}")
    return Item(name, pixel_key(opened), opened.copy)


def collection_of(source: Any, image: str, captions: Any, attributes: Any) -> Collection:
    if isinstance(source, Mapping) or (not isinstance(source, Iterable) and not _is_table(source)):
        raise LabError(
            f"A {type(source).__name__} is no gallery. Give a name, a folder, a list of pictures, "
            "a pandas table, or one split of a data set."
        )
    if isinstance(source, np.ndarray) and source.ndim == 3 and source.shape[-1] <= 4:
        source = [source]  # one picture, and not its rows
    if isinstance(source, Set) and not (captions is None and attributes is None):
        raise LabError("A set has no order to pair its pictures up by. Give a list.")
    if not _is_table(source):
        pictures = list(source)
        if not (pictures and all(map(_is_record, pictures))):
            return _from_pictures(pictures, *beside(len(pictures), captions, attributes))
        return _from_records(pictures, image, _named(captions, attributes))
    if not hasattr(source, "__len__"):
        raise LabError(
            "A streamed data set is no gallery. Use Dataset.from_list(list(it.take(N)))."
        )
    named = _named(captions, attributes)
    if hasattr(source, "features") and (column := hub.picture_column(source, image)):
        return hub.read(source.with_format(None), _RECIPE, column, named)[0]
    table = source.to_pandas() if hasattr(source, "to_pandas") else source
    if len(set(table.columns)) < len(table.columns):
        raise LabError("Two of the table's columns have the same name. Rename one.")
    records = hub.records_of(source) if hasattr(source, "features") else table.to_dict("records")
    return _from_records(records, image, named)


def beside(count: int, captions: Any, attributes: Any) -> tuple[list[dict[Any, Any]], Columns]:
    """The records for lists that go with `count` pictures, in their order."""
    if attributes is not None and not hasattr(attributes, "items"):
        raise LabError('attributes must map a name to values, as in {"gender": [...]}.')
    labels = {
        name: one_each(values, f"values of “{name}”", count)
        for name, values in ({} if attributes is None else attributes).items()
    }
    texts = {} if captions is None else {_CAPTIONS: one_each(captions, "captions", count)}
    records = [{name: it[row] for name, it in (labels | texts).items()} for row in range(count)]
    return records, Columns(list(texts), list(labels))


def one_each(values: Any, what: str, count: int) -> list[Any]:
    if isinstance(values, Mapping | Set):
        raise LabError(f"The {what} must be a list, in the order of the pictures.")
    values = (
        values.to_numpy() if hasattr(values, "columns") else values
    )  # a row, not a header, each
    is_many = isinstance(values, Iterable) and not isinstance(values, str)
    if len(listed := list(values) if is_many else [values]) != count:
        raise LabError(f"There are {count:,} pictures, but {len(listed):,} {what}.")
    return listed


def _is_table(source: Any) -> bool:
    return hasattr(source, "column_names") or hasattr(source, "columns")


def _is_record(row: Any) -> bool:
    return isinstance(row, Mapping) and not row.keys() <= {"bytes", "path"}


def _named(captions: Any, attributes: Any) -> Columns:
    def names(given: Any, argument: str) -> list[Any]:
        listed = [given] if isinstance(given, str | int) else given
        if hasattr(listed, "items") or not isinstance(listed, Iterable):
            raise LabError(f"With a table, {argument}= names its columns. Put the values in one.")
        return list(listed)

    return Columns(
        [] if captions is None else names(captions, "captions"),
        None if attributes is None else names(attributes, "attributes"),
    )


def _from_records(records: Sequence[Mapping[Any, Any]], image: str, named: Columns) -> Collection:
    keys = {header_of(key): key for record in records for key in record}
    column = header_of(image) if image != "" else usual_picture_column(list(keys))
    if records and column is None:
        raise LabError(f"Name the column of pictures, with image=: {', '.join(keys)}.")
    if records and column not in keys:
        raise LabError(f"There is no column “{image}”. {suggestion(str(image), keys)}")
    others = [dict(record) for record in records]
    return _from_pictures([each.pop(keys[column or ""], None) for each in others], others, named)


def _from_pictures(
    pictures: list[Any], records: list[dict[Any, Any]], named: Columns
) -> Collection:
    items, kept, skipped = [], [], []
    files: dict[Any, Item] = {}  # a table may name one many times
    for at, (picture, record) in enumerate(zip(pictures, records, strict=True)):
        which = str(picture) if isinstance(picture, str | os.PathLike) else at
        try:
            files[which] = files.get(which) or item_of(picture, str(at))
        except PictureError as error:
            skipped.append(Skipped(str(which), str(error)))
            continue
        items.append(files[which])
        kept.append(record)
    if not items:
        raise LabError(skipped[0].reason if skipped else "A gallery needs at least one picture.")
    return dataclasses.replace(table_to_collection(_RECIPE, items, kept, named), skipped=skipped)
