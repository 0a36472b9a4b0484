"""Finding the table among a file's readings, and giving every row the header's width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from clip_lab.errors import LabError
from clip_lab.limits import TableSize
from clip_lab.reading.tables.delimited import read_splits
from clip_lab.reading.tables.reading import Reading, Row, excess_when_padded
from clip_lab.reading.tables.workbook import read_sheets
from clip_lab.reading.text_files import UTF_8, decode, lines_of


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    rows: list[Row]  # each as long as the header
    delimiter: str
    encoding: str
    start: int = 1  # the header's own number
    too_short: list[int] = field(default_factory=list)
    too_long: list[int] = field(default_factory=list)  # the rest of each is in its last cell

    def fault(self, row: int, cause: str) -> LabError:
        return LabError(f"{self.name}, row {row}: {cause}")


def read_table(
    data: bytes,
    name: str,
    find_header: Callable[[Sequence[Row]], int | None],
    most: TableSize,
    forgiving: bool = False,
) -> Table | None:
    """The table in a file's bytes, or None if `find_header` (rows -> a position) sees none.

    Titles above the header, empty rows and repeats of the header are dropped. A `forgiving` reading
    takes quotes as text where they do not pair up, and lists rows with too many cells.
    """
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise LabError(f"{name} is in Excel's old format. Save it as .xlsx or CSV.")
    is_workbook = data.startswith(b"PK\x03\x04")
    text, encoding = ("", UTF_8) if is_workbook else decode(data, name)
    readings = (
        read_sheets(data, name, most) if is_workbook else read_splits(text, name, most, forgiving)
    )
    found = [
        Reading(each.delimiter, each.rows[start:], each.excess)
        for each in readings
        if (start := find_header(each.rows)) is not None
    ]
    if len(found) > 1 and is_workbook:
        raise LabError(f"{name} has a table on more than one sheet. Put all the rows on one.")
    best = max(found, key=lambda each: sum(map(bool, each.rows[0][1])), default=None)
    for reading in [best] if best else readings:
        if reading.excess:
            raise LabError(f"{name} {reading.excess}.")
    return _table(name, best, text, encoding, most, forgiving) if best else None


def _table(
    name: str, reading: Reading, text: str, encoding: str, most: TableSize, forgiving: bool
) -> Table:
    delimiter, ((start, header), *body) = reading.delimiter, reading.rows
    if excess := excess_when_padded([len(cells) for _, cells in body], len(header), most):
        raise LabError(f"{name} {excess}.")
    table, lines = Table(name, header, [], delimiter, encoding, start), enumerate(lines_of(text), 1)
    for number, cells in body:
        if any(cells[len(header) :]) and forgiving:
            table.too_long.append(number)
            line = next(line for at, line in lines if at == number)
            cells = _with_rest_as_last(line, cells, delimiter, len(header))
        elif any(cells[len(header) :]):
            raise table.fault(
                number,
                f"it has {len(cells)} cells, and the header {len(header)}. "
                f"Put quotes around any cell that holds “{delimiter}”.",
            )
        elif len(cells) < len(header):
            table.too_short.append(number)
        if cells != header:
            table.rows.append((number, (cells + [""] * len(header))[: len(header)]))
    if len(table.rows) > most.rows:
        raise LabError(f"{name} has more than {most.rows:,} rows.")
    return table


def _with_rest_as_last(line: str, cells: list[str], delimiter: str, width: int) -> list[str]:
    """From the line itself where possible, since splitting has lost its spaces."""
    *start, rest = (each.strip() for each in line.split(delimiter, width - 1))
    first = cells[: width - 1]
    return [*first, rest if start == first else f"{delimiter} ".join(cells[width - 1 :])]
