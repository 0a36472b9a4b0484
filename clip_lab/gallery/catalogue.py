"""A million items in a memory-mapped table. Each becomes an `Item` only when it is asked for."""

import functools
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clip_lab.files import digest, replacing
from clip_lab.gallery.items import Collection, Item, ListedItems
from clip_lab.gallery.matching import item_id
from clip_lab.reading.pictures import Picture

SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "key": pa.string(),
        "captions": pa.list_(pa.string()),
        "attributes": pa.string(),  # as JSON
        "translations": pa.string(),
        "other_names": pa.list_(pa.string()),  # those of its copies
        "place": pa.string(),  # where the picture lies, in its source's own words
    }
)
Opener = Callable[[str, str, str], Picture]  # from an item's place, id and key


class _Texts(Sequence[str]):
    def __init__(self, column: pa.ChunkedArray) -> None:
        self._column = column

    def __len__(self) -> int:
        return len(self._column)

    def __getitem__(self, at: Any) -> Any:
        return self._column[at].to_pylist() if isinstance(at, slice) else self._column[at].as_py()


class Catalogue(ListedItems):
    def __init__(self, table: pa.Table, opener: Opener, columns: list[str], stamp: str) -> None:
        self._table, self._opener = table, opener
        self.columns, self.stamp = columns, stamp
        self.captions = _Texts(pc.list_flatten(table["captions"]))

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, at: Any) -> Any:
        places = range(len(self))[at]
        if isinstance(places, int):
            return self[places : places + 1][0]
        if places.step != 1:
            return [self[each] for each in places]
        rows = self._table.slice(places.start, len(places)).to_pylist()
        return [item_of(row, self._opener) for row in rows]

    def __iter__(self) -> Iterator[Item]:
        for start in range(0, len(self), 1024):
            yield from self[start : start + 1024]

    def find(self, name: str) -> int | None:
        if (position := pc.index(self._table["id"], item_id(name)).as_py()) >= 0:
            return position
        others = self._table["other_names"]
        at = pc.index(pc.list_flatten(others), item_id(name)).as_py()
        return pc.list_parent_indices(others)[at].as_py() if at >= 0 else None

    def take(self, positions: np.ndarray) -> "Catalogue":
        stamp = digest(self.stamp, positions.tobytes())
        return Catalogue(self._table.take(positions), self._opener, self.columns, stamp)


def item_of(row: dict[str, Any], opener: Opener) -> Item:
    return Item(
        row["id"],
        row["key"],
        functools.partial(opener, row["place"], row["id"], row["key"]),
        tuple(row["captions"]),
        json.loads(row["attributes"]),
        json.loads(row["translations"]),
    )


def table_of(collection: Collection, places: Mapping[str, str]) -> pa.Table:
    """`places` are by key."""
    copies = defaultdict(list)
    for copy, name in collection.other_names.items():
        copies[name].append(item_id(copy))
    rows = [
        {
            "id": item_id(item.id),
            "key": item.key,
            "captions": list(map(item_id, item.captions)),
            "attributes": json.dumps(item.attributes),
            "translations": json.dumps(item.translations),
            "other_names": copies[item.id],
            "place": places[item.key],
        }
        for item in collection.items
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


def repeats(column: pa.ChunkedArray) -> np.ndarray:
    """For each value, whether the column has it more than once."""
    counts = pc.value_counts(column)
    repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    return pc.is_in(column, repeated).to_numpy()


def with_about(table: pa.Table, facts: Mapping[str, Any]) -> pa.Table:
    return table.replace_schema_metadata({"about": json.dumps(facts)})


def about(table: pa.Table) -> dict[str, Any]:
    return json.loads(table.schema.metadata[b"about"])


def read(path: Path, stamp: str) -> pa.Table | None:
    try:
        table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
        return table if about(table)["stamp"] == stamp else None
    except (OSError, pa.ArrowException, ValueError, KeyError, TypeError):
        return None


def write(path: Path, stamp: str, table: pa.Table) -> None:
    table = with_about(table, about(table) | {"stamp": stamp})
    with replacing(path) as partial, pa.ipc.new_file(str(partial), table.schema) as writer:
        writer.write_table(table)
