"""The samples in a Parquet file, read in place."""

import contextlib
import itertools
import json
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from cachetools import LRUCache, cached

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.cells import as_text, usual_picture_column
from clip_lab.gallery.items import Skipped
from clip_lab.gallery.recipes import Recipe
from clip_lab.gallery.tar_samples import Sample

_ROWS_AT_ONCE, _MOST_IN_MEMORY = 16, 16 * 2**20


def parquet_samples(path: Path, wanted: str, skip: Callable[[Skipped], None]) -> Iterator[Sample]:
    with _streamed(path) as file:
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
            _require_modest(file.metadata.row_group(group))
            batches = file.iter_batches(_ROWS_AT_ONCE, [group], names)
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
    return _row_group(path, path.stat().st_mtime_ns, column, group).read(row)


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


def _streamed(path: Path) -> pq.ParquetFile:
    """Otherwise a whole column of a row group is read at once."""
    return pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False)


def _require_modest(group: pq.RowGroupMetaData) -> None:
    """Pictures do not compress, so what unpacks to far more than its size is something else."""
    packed = sum(group.column(at).total_compressed_size for at in range(group.num_columns))
    if group.total_byte_size > packed + limits.SHARD.unpacked_bytes:
        raise LabError(
            f"It unpacks to {group.total_byte_size // 2**20:,} MB, from {packed // 2**20:,} MB"
        )


class _Unpacked:
    """A row group's pictures, end to end. Those of a large one lie in a temporary file."""

    def __init__(self, pictures: Iterable[bytes]) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._ends = [0, *itertools.accumulate(map(self._file.write, pictures))]
        self._lock = threading.Lock()
        self.weight = max(2**20, self._ends[-1] * (self._ends[-1] <= _MOST_IN_MEMORY))

    def read(self, row: int) -> bytes:
        with self._lock:
            self._file.seek(self._ends[row])
            return self._file.read(self._ends[row + 1] - self._ends[row])


@cached(LRUCache(128 * 2**20, lambda group: group.weight), condition=threading.Condition())
def _row_group(path: Path, _changed: int, column: str, group: int) -> _Unpacked:
    """Parquet gives no single row."""
    with _streamed(path) as file:
        batches = file.iter_batches(_ROWS_AT_ONCE, [group], [column])
        return _Unpacked(_bytes(cell) for batch in batches for cell in batch[column].to_pylist())
