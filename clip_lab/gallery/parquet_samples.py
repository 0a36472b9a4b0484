"""The samples in a Parquet file, read in place."""

import contextlib
import functools
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from clip_lab.errors import LabError
from clip_lab.gallery.cells import as_text, usual_picture_column
from clip_lab.gallery.items import Skipped
from clip_lab.gallery.recipes import Recipe
from clip_lab.gallery.tar_samples import Sample


def parquet_samples(path: Path, wanted: str, skip: Callable[[Skipped], None]) -> Iterator[Sample]:
    with pq.ParquetFile(path) as file:
        schema = file.schema_arrow
        holders = [field.name for field in schema if holds_bytes(field.type)]
        if not holders:
            raise LabError("It has no column with one picture's bytes in each row")
        if wanted not in (*holders, Recipe.image):
            raise LabError(f"It has no pictures in “{wanted}”, but in: {', '.join(holders)}")
        column = wanted if wanted in holders else usual_picture_column(holders) or holders[0]
        names = [name for name in schema.names if name == column or name not in holders]
        classes, numbers = _class_names(schema), itertools.count()
        for group in range(file.num_row_groups):
            batches = file.iter_batches(64, [group], names)
            for at, cells in enumerate(row for batch in batches for row in batch.to_pylist()):
                for name, labels in classes.items():
                    cells[name] = labels.get(cells[name])
                name = as_text(cells.get("key")) or f"{path.stem}/{next(numbers)}"
                picture = cells.pop(column)
                if isinstance(picture, dict) and picture.get("path") and not picture["bytes"]:
                    skip(Skipped(name, "It has only a path. Save it with the pictures embedded."))
                else:
                    yield Sample(name, _bytes(picture), [column, group, at], cells)


def parquet_picture(path: Path, column: str, group: int, row: int) -> bytes:
    return _bytes(_row_group(path, path.stat().st_mtime_ns, column, group)[row].as_py())


def holds_bytes(kind: pa.DataType) -> bool:
    """Bare, as img2dataset writes them, or beside a path, as `datasets` does."""
    if pa.types.is_struct(kind) and kind.get_field_index("bytes") >= 0:
        kind = kind.field("bytes").type
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind)


def _class_names(schema: pa.Schema) -> dict[str, dict[int, str]]:
    """`datasets` stores a class as its number, and the names beside the table."""
    with contextlib.suppress(KeyError, TypeError, ValueError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        named = [name for name in schema.names if "names" in features.get(name, ())]
        return {name: dict(enumerate(features[name]["names"])) for name in named}
    return {}


def _bytes(cell: Any) -> bytes:
    return (cell["bytes"] if isinstance(cell, dict) else cell) or b""


@functools.lru_cache(2)
def _row_group(path: Path, _changed: int, column: str, group: int) -> pa.ChunkedArray:
    """Parquet gives no single row, and pictures are mostly asked for in order."""
    with pq.ParquetFile(path) as file:
        return file.read_row_group(group, [column])[column]
