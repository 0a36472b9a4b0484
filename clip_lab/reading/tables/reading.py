"""One way to read a file's rows: a sheet, or its text split by one delimiter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from clip_lab.limits import TableSize

Row = tuple[int, list[str]]  # the number that an editor shows, and the cells
MOST_COLUMNS = 20_000  # more than a spreadsheet has
_SPARE_ROWS = 100  # for titles and headers, which cannot yet be told from the rest
_FREE_PADDING, _PADDING_FOR_EACH_CELL = 1_000_000, 10


@dataclass(frozen=True)
class Reading:
    delimiter: str  # empty for a sheet
    rows: list[Row]  # none is empty, and their cells are trimmed
    # Why it stopped early. That is a fault only if the table is in this reading.
    excess: str = ""


def collect(delimiter: str, rows: Iterable[Row], most: TableSize) -> Reading:
    """Takes no more of `rows` than the limits allow."""
    kept: list[Row] = []
    count = 0
    for number, cells in rows:
        if len(cells) > MOST_COLUMNS:
            return Reading(delimiter, kept, f"has more than {MOST_COLUMNS:,} columns")
        if any(trimmed := [cell.strip() for cell in cells]):
            kept.append((number, trimmed))
            count += len(trimmed)
            if excess := excess_of(len(kept), count, most):
                return Reading(delimiter, kept, excess)
    return Reading(delimiter, kept)


def excess_of(rows: int, cells: int, most: TableSize) -> str:
    if rows > most.rows + _SPARE_ROWS:
        return f"has more than {most.rows:,} rows"
    return f"has more than {most.cells:,} cells" if cells > most.cells else ""


def excess_when_padded(lengths: Sequence[int], width: int, most: TableSize) -> str:
    """A few long rows among many short ones would make a huge table of a small file."""
    cells = len(lengths) * width
    if cells > _FREE_PADDING + _PADDING_FOR_EACH_CELL * sum(lengths):
        return f"is {width:,} columns wide, but its {len(lengths):,} rows are nearly empty"
    return excess_of(0, cells, most)
