"""A table of names and vectors, such as the course's toy_clip.csv -> a `VectorTable`."""

import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.labels import column_name, tidy
from clip_lab.reading.tables import Row, Table, read_table
from clip_lab.reading.text_files import read_bytes
from clip_lab.retrieval.toy import Point, VectorTable

_NAMES = ("name", "word", "label", "token", "item", "term", "concept", "text", "caption", "id")
_KINDS = ("kind", "type", "modality", "category", "role", "group")
_ROW_NUMBERS = re.compile(r"|(\w+_)?(id|index|idx|row|no|nr|num|number)|unnamed_0")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")

_NEARLY_A_NUMBER = re.compile(r"[+\-(]?[.,]?\d[\d\W]*([eE][+-]?\d+)?")


def read_vectors(path: Path) -> VectorTable:
    if not path.is_file():
        raise LabError(f"There is no file {path}.")
    return parse_vectors(read_bytes(path, limits.VECTOR_TABLE_BYTES), path.name)


def parse_vectors(data: bytes, file_name: str) -> VectorTable:
    """Accepts a name column, numeric columns and an optional kind column, in any order."""
    if len(data) > limits.VECTOR_TABLE_BYTES:
        raise LabError(f"{file_name} is larger than {limits.VECTOR_TABLE_BYTES // 2**20} MB.")
    table = read_table(data, file_name, _find_header, limits.VECTOR_TABLE)
    if table is None or not table.rows:
        raise LabError(
            f"{file_name} needs a header row, then rows with a name and at least two numbers."
        )
    if column_name(next(filter(None, table.rows[-1][1]))) in ("total", "sum", "grand_total"):
        table.rows.pop()  # a spreadsheet's footer, not a vector
    name, kind, numeric = _columns(table)
    _check_decimal_marks(table, numeric)
    points: dict[tuple[str, str], Point] = {}
    for number, cells in table.rows:
        vector = tuple(_number(table, number, column, cells[column]) for column in numeric)
        point = Point(tidy(cells[name]), vector, "" if kind is None else tidy(cells[kind]))
        if not point.name:
            raise table.fault(number, "the name is missing.")
        limits.checked_text(point.name, f"name in {table.name}, row {number}")
        if not any(vector):
            raise table.fault(number, f"{point.name} is all zeros, so it has no direction.")
        if points.setdefault((point.name.casefold(), point.kind.casefold()), point) != point:
            raise table.fault(number, f"{point.name} was already given another vector.")
    return VectorTable(tuple(points.values()))


def _plain(cell: str) -> str:
    """Without the typographic minus, and the apostrophe that Excel puts before "text"."""
    return re.sub("[−–]", "-", unicodedata.normalize("NFKC", cell)).removeprefix("'").strip()


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_plain(cell)))


def _find_header(rows: Sequence[Row]) -> int | None:
    """The row that names a name column, or else the one above the first row of numbers."""
    for position, (_, cells) in enumerate(rows[:50]):
        if sum(map(bool, cells)) >= 3 and any(column_name(c) in _NAMES[:-3] for c in cells):
            return position
        if sum(map(_is_number, cells)) >= 2:
            if "" in cells[:1] and cells[1:3] == ["0", "1"]:  # as a data frame writes its header
                return position
            return position - 1 if position and sum(map(bool, rows[position - 1][1])) > 1 else None
    return None


def _columns(table: Table) -> tuple[int, int | None, list[int]]:
    headers = [column_name(cell) for cell in table.header]
    numeric, textual = [], []
    for column, header in enumerate(headers):
        cells = [row[column] for _, row in table.rows if row[column]]
        # A mistyped number must still be refused as one, but "911 dispatcher" is a name.
        has_numbers = any(_NEARLY_A_NUMBER.fullmatch(_plain(cell)) for cell in cells)
        if not cells:
            continue
        if not has_numbers or (header in _NAMES + _KINDS and not all(map(_is_number, cells))):
            textual.append(column)
        elif header not in _NAMES + _KINDS and not _ROW_NUMBERS.fullmatch(header):
            numeric.append(column)
        elif not header and (textual or numeric):
            number = next(number for number, row in table.rows if row[column])
            raise table.fault(number, "a number stands in a column with no header.")

    def first(wanted: Sequence[str]) -> int | None:
        return next((c for each in wanted for c in textual if headers[c] == each), None)

    kind = first(_KINDS)
    name = first(_NAMES)
    name = next((column for column in textual if column != kind), None) if name is None else name
    if name is None or len(numeric) < 2:
        raise LabError(f"{table.name} needs a column of names and at least two of numbers.")
    return name, kind, numeric


def _check_decimal_marks(table: Table, numeric: list[int]) -> None:
    """Beside 0.5, "1,234" could be a thousand or a little more than one."""
    cells = [(number, row[column]) for number, row in table.rows for column in numeric]
    if any("." in cell for _, cell in cells):
        for number, cell in cells:
            if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", _plain(cell)):
                raise table.fault(
                    number, f"“{cell}” is ambiguous, since other cells use a decimal point."
                )


def _number(table: Table, row: int, column: int, cell: str) -> float:
    value = float(_plain(cell).replace(",", ".")) if _is_number(cell) else math.nan
    if not abs(value) < 1e100:
        found = f"“{cell:.40}”" if cell else "empty"
        raise table.fault(row, f"{table.header[column]} should be a plain number, but is {found}.")
    return value
