"""The visible sheets of an xlsx file, as rows."""

import io
import itertools
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from clip_lab.errors import LabError, first_line
from clip_lab.limits import TableSize
from clip_lab.reading.tables.reading import Reading, excess_of, excess_when_padded

_Filled = tuple[int, dict[int, str]]  # a row's number, and its filled cells by column
_FAR = 100  # rows or columns; a lone cell beyond so many empty ones is no part of the table
_MOST_PLACES = 20_000_000  # openpyxl hands over every empty cell on the way to a filled one
_ELEMENTS_FOR_A_CELL = 2  # parsed, each takes a hundred times its bytes
_PLACES_FOR_A_ROW = 8  # an empty row takes about as long as this many cells


def read_sheets(data: bytes, name: str, most: TableSize) -> list[Reading]:
    import openpyxl

    try:
        file = _unpacked(data, most)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = _Sheets(most)
        return [sheets.read(it) for it in book.worksheets if it.sheet_state == "visible"]
    except Exception as error:  # zip, XML and openpyxl errors share no base class
        cause = first_line(error.__cause__ or error)  # openpyxl wraps some in advice of its own
        raise LabError(f"{name} cannot be read as a workbook: {cause}.") from error


def _unpacked(data: bytes, most: TableSize) -> io.BytesIO:
    """A copy with empty pictures and no compression. A small zip can unpack to any size."""
    source, copy = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    sizes = {it: 0 if "/media/" in it.filename else it.file_size for it in source.infolist()}
    if sum(sizes.values()) > most.unpacked_bytes:
        raise ValueError(f"it unpacks to more than {most.unpacked_bytes // 2**20} MB")
    elements = sheets = 0
    with zipfile.ZipFile(copy, "w") as target:
        for part, size in sizes.items():
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is packed in a way that no spreadsheet program uses")
            content = source.open(part).read(size)  # the stated size may be false
            target.writestr(part.filename, content)
            markup = content.replace(b"\0", b"")  # it may be UTF-16
            if b"<!DOCTYPE" in markup:
                raise ValueError("its XML has a document type, which no spreadsheet program writes")
            elements += markup.count(b"<") - markup.count(b"</")
            sheets += len(re.findall(rb"[<:]sheet\s", markup))
    # Any number of sheets can name the same part, which is then parsed for each.
    if elements * max(1, sheets / 10) > _ELEMENTS_FOR_A_CELL * most.cells:
        raise ValueError("it has too many cells, sheets or formats. Save the table as CSV")
    return copy


class _Sheets:
    """They share their limits, since a workbook can have any number of them."""

    def __init__(self, most: TableSize) -> None:
        self._most = most
        self._places = self._characters = self._padded = 0

    def read(self, sheet: Any) -> Reading:
        sheet.reset_dimensions()  # some programs record the wrong size
        rows, excess = self._filled(sheet.iter_rows(values_only=True))
        rows = _without_strays(rows)
        places = _places_of(column for _, cells in rows for column in cells)
        width = max(places.values(), default=-1) + 1
        if sparse := excess_when_padded([len(cells) for _, cells in rows], width, self._most):
            return Reading("", [], excess or sparse)
        self._padded += len(rows) * width
        if self._padded > 2 * self._most.cells:
            raise ValueError(f"it has more than {self._most.cells:,} cells")
        padded = [(number, [""] * width) for number, _ in rows]
        for (_, cells), (_, row) in zip(rows, padded, strict=True):
            for column, text in cells.items():
                row[places[column]] = text
        return Reading("", padded, excess)

    def _filled(self, rows: Iterable[Sequence[Any]]) -> tuple[list[_Filled], str]:
        filled: list[_Filled] = []
        count = 0
        for number, values in enumerate(rows, 1):
            self._places += len(values) + _PLACES_FOR_A_ROW
            if self._places > _MOST_PLACES:
                raise ValueError("its cells lie too far apart. Copy the table to a new workbook")
            if not values:
                continue
            texts = {at: str(value) for at, value in enumerate(values) if value is not None}
            self._characters += sum(map(len, texts.values()))  # one text can fill every cell
            if self._characters > self._most.unpacked_bytes:
                raise ValueError(f"it has more than {self._most.unpacked_bytes:,} characters")
            if cells := {at: trimmed for at, text in texts.items() if (trimmed := text.strip())}:
                filled.append((number, cells))
                count += len(cells)
                if excess := excess_of(len(filled), count, self._most):
                    return filled, excess
        return filled, ""


def _without_strays(rows: list[_Filled]) -> list[_Filled]:
    in_column = Counter(column for _, cells in rows for column in cells)
    last_column = _last_before_strays(sorted(in_column.items()))
    near = [(n, {at: it for at, it in cells.items() if at <= last_column}) for n, cells in rows]
    last_row = _last_before_strays([(number, len(cells)) for number, cells in near if cells])
    return [(number, cells) for number, cells in near if cells and number <= last_row]


def _last_before_strays(counts: Sequence[tuple[int, int]]) -> int:
    """`counts` are rows or columns in order, each with how many cells it fills."""
    for (before, _), (place, count) in reversed(list(itertools.pairwise(counts))):
        if count > 1 or place - before <= _FAR:
            return place
    return counts[0][0] if counts else 0


def _places_of(columns: Iterable[int]) -> dict[int, int]:
    """Where each column goes once the wide gaps between them are closed."""
    places = {-1: -1}
    for before, column in itertools.pairwise([-1, *sorted(set(columns))]):
        places[column] = places[before] + (column - before if column - before <= _FAR else 1)
    return places
