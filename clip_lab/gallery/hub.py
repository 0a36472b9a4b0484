"""A data set on the Hugging Face Hub, read through `datasets`."""

import dataclasses
import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clip_lab.errors import LabError, first_line
from clip_lab.files import cache_dir
from clip_lab.gallery.cells import usual_picture_column
from clip_lab.gallery.items import Collection, Item, Skipped
from clip_lab.gallery.recipes import Recipe
from clip_lab.gallery.rows import Columns, table_to_collection
from clip_lab.gallery.sampling import sampled
from clip_lab.reading.pictures import Picture, file_key, open_picture


def load_hub(recipe: Recipe) -> Collection:
    """From the cache if it is there, unless the Hub is in reach and has a newer version."""
    from clip_lab.gallery.hub_copy import read_copy, write_copy  # Arrow takes a while to import

    if Path(recipe.repo).is_dir():
        return _fetched(recipe)[0]
    copy, commit = read_copy(recipe), _commit(recipe)
    if copy and commit in ("", copy[1]):
        return copy[0]
    try:
        collection, contents = _fetched(recipe)
    except LabError:
        if copy:
            return copy[0]
        raise
    write_copy(collection, contents, commit)
    return collection


def _fetched(recipe: Recipe) -> tuple[Collection, Iterator[bytes]]:
    table = _download(recipe)
    column = picture_column(table, "" if recipe.image == Recipe.image else recipe.image)
    if not column:
        names = ", ".join(table.column_names)
        raise LabError(
            f"{recipe.repo} has no pictures in a column “{recipe.image}”. It has: {names}."
        )
    return read(table, recipe, column, Columns.of(recipe))


def _commit(recipe: Recipe) -> str:
    """Empty if the Hub does not say so promptly."""
    from huggingface_hub import HfApi

    if re.fullmatch("[0-9a-f]{40}", recipe.revision):
        return recipe.revision
    try:
        about = HfApi().dataset_info(recipe.repo, revision=recipe.revision or None, timeout=2)
    except Exception:  # the Hub client raises a dozen unrelated types
        return ""
    return about.sha or ""


def picture_column(table: Any, named: str) -> str:
    """Empty if that column, or with none every column, holds something else, such as paths."""
    import datasets

    held = [name for name, kind in table.features.items() if isinstance(kind, datasets.Image)]
    if named or not held:
        return named if named in held else ""
    return usual_picture_column(held) or held[0]


def read(
    table: Any, recipe: Recipe, column: str, named: Columns
) -> tuple[Collection, Iterator[bytes]]:
    """Also each item's file, read as it is asked for."""
    import datasets

    # Undecoded, so that the bytes can be hashed and go through our one door for pixels.
    files = table.select_columns([column]).cast_column(column, datasets.Image(decode=False))
    pictures, records, skipped, rows = [], [], [], dict[str, int]()
    for row, record in enumerate(records_of(table)):
        if content := _content(files, row):
            opener = functools.partial(_open, files, row, f"The picture in row {row}")
            pictures.append(Item(str(row), file_key(content), opener))
            records.append(record)
            rows.setdefault(pictures[-1].key, row)
        else:
            skipped.append(Skipped(str(row), "The row has no picture."))
    found = sampled(table_to_collection(recipe, pictures, records, named))
    contents = (_content(files, rows[item.key]) for item in found.items)
    return dataclasses.replace(found, skipped=skipped), contents


def records_of(table: Any) -> list[dict[str, Any]]:
    """Each row without its files, and with class numbers turned into this copy's own names."""
    records: list[dict[str, Any]] = [{} for _ in range(len(table))]
    for column, kind in table.features.items():
        holds_files = "binary" in str(table.data.schema.field(column).type)
        if not holds_files and column != "__url__":  # the shard's, which `datasets` adds
            names = dict(enumerate(getattr(kind, "names", ())))
            values = table.select_columns([column]).to_dict()[column]
            for record, value in zip(records, values, strict=True):
                record[column] = names.get(value) if names else value
    return records


def _download(recipe: Recipe) -> Any:
    import datasets

    datasets.disable_progress_bars()
    split = recipe.split or "train"
    try:
        loaded = datasets.load_dataset(
            recipe.repo,
            name=recipe.config or None,
            revision=recipe.revision or None,
            # Without these two, every split that the data set declares is fetched or demanded.
            data_files={split: recipe.files} if recipe.files else None,
            verification_mode="no_checks",
            split=recipe.split or None,
            cache_dir=str(cache_dir() / "datasets"),
        )
    except (FileNotFoundError, ConnectionError) as error:
        raise LabError(
            f"{recipe.repo} could not be downloaded: the Hugging Face Hub is out of reach, "
            "refuses it, or has no such data set or files."
        ) from error
    except Exception as error:  # network, Hub and parser errors share no base class
        raise LabError(f"{recipe.repo} could not be loaded ({first_line(error)}).") from error
    if isinstance(loaded, dict):
        return next(loaded[name] for name in ("test", "validation", *loaded) if name in loaded)
    return loaded


def _content(files: Any, row: int) -> bytes:
    from datasets.utils.file_utils import xopen

    (file,) = files[row].values()
    if not file or file["bytes"]:
        return file["bytes"] if file else b""
    with xopen(file["path"], "rb") if "::" in file["path"] else Path(file["path"]).open("rb") as f:
        return f.read()


def _open(files: Any, row: int, name: str) -> Picture:
    return open_picture(_content(files, row), name)
