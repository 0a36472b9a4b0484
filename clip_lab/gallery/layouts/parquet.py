"""A Parquet table beside loose pictures. One that holds the pictures itself is a shard."""

from collections.abc import Iterator
from typing import Any

from clip_lab import limits
from clip_lab.errors import first_line
from clip_lab.gallery.cells import flattened
from clip_lab.gallery.layouts import columns
from clip_lab.gallery.layouts.folder import Folder, Table

_BATCH_ROWS = 256


def read(folder: Folder) -> Iterator[Table]:
    for name in folder.take(".parquet"):
        import pyarrow as pa
        import pyarrow.parquet as pq

        from clip_lab.gallery.parquet_samples import holds_bytes

        try:
            with pq.ParquetFile(folder.path / name) as file:
                if any(holds_bytes(field.type) for field in file.schema_arrow):
                    folder.passed_over[name] = "It holds pictures. Name it as a gallery of its own."
                    continue
                rows = _rows(file)
        except (OSError, ValueError, OverflowError, pa.ArrowException) as error:
            folder.passed_over[name] = f"It cannot be read: {first_line(error)}."
            continue
        records = [(f"row {at}", flattened(row)) for at, row in enumerate(rows, 1)]
        if table := columns.table_of(folder, name, records):
            yield table


def _rows(file: Any) -> list[dict[str, Any]]:
    """A value that repeats is stored once, so a small file can hold a table of any size."""
    most, about = limits.FOLDER_TABLE, file.metadata
    # Arrow aborts the process if asked about a damaged column, so only whole groups are asked.
    stored = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    too_large = ValueError(f"it unpacks to more than {most.unpacked_bytes // 2**20} MB")
    if about.num_rows > most.rows:
        raise ValueError(f"it has more than {most.rows:,} rows")
    if stored > most.unpacked_bytes:
        raise too_large
    batch_rows = min(_BATCH_ROWS, most.unpacked_bytes // max(1, stored))  # a row could be all of it
    cells = size = 0
    for batch in file.iter_batches(batch_rows, use_threads=False):  # measured, and not yet kept
        for values in (each for column in batch.columns for each in _plain_values(column)):
            cells, size = cells + len(values), size + values.nbytes
        if cells > most.cells:
            raise ValueError(f"it has more than {most.cells:,} cells")
        if size > most.unpacked_bytes:
            raise too_large
    return file.read(use_threads=False).to_pylist()


def _plain_values(array: Any) -> Iterator[Any]:
    """The arrays inside its lists and records, with each category spelled out."""
    import pyarrow as pa

    if isinstance(array, pa.DictionaryArray):
        yield array.dictionary_decode()
    elif isinstance(array, pa.StructArray):
        yield from (each for field in array.flatten() for each in _plain_values(field))
    elif isinstance(array, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        yield from _plain_values(array.values)
    else:
        yield array
