"""Data as CSV, in which text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any


def as_csv(data: dict[str, Any]) -> bytes:
    """One row a value: its section, the item and measure that it belongs to, and the value."""
    rows = [[path[0], " / ".join(path[1:-1]), path[-1], value] for path, value in _leaves(data, ())]
    return spreadsheet([["section", "item", "measure", "value"], *rows])


def spreadsheet(rows: Iterable[Sequence[Any]]) -> bytes:
    file = io.StringIO()
    for row in rows:
        csv.writer(file).writerow([_as_text(c) if isinstance(c, str) else c for c in row])
    return file.getvalue().encode("utf-8-sig", "replace")  # the mark makes Excel read it as UTF-8


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key))
    elif isinstance(value, list):
        for number, inner in enumerate(value, 1):
            name = inner.get("occupation") if isinstance(inner, dict) else None
            yield from _leaves(inner, (*path, str(name or number)))
    elif value not in (None, ""):
        yield path, value


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell
