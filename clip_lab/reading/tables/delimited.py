"""A text split into rows, by each delimiter that it could be using."""

import csv
import re
from collections.abc import Iterator

from clip_lab.errors import LabError
from clip_lab.limits import TableSize
from clip_lab.reading.tables.reading import MOST_COLUMNS, Reading, Row, collect
from clip_lab.reading.text_files import lines_of

_DELIMITERS = ",;\t|"


def read_splits(text: str, name: str, most: TableSize, forgiving: bool) -> list[Reading]:
    readings, faults = [], []
    for delimiter in [each for each in _DELIMITERS if each in text] or [","]:
        by_line = _split_each_line(text, delimiter)
        try:
            reading = collect(delimiter, _split(text, delimiter, name), most)
            if forgiving and _has_swallowed_a_row(reading.rows, delimiter):
                reading = collect(delimiter, by_line, most)
            readings.append(reading)
        except LabError as fault:
            faults.append((text.count(delimiter), fault))
            if forgiving or delimiter == "\t":  # many programs write TSV with no quoting at all
                readings.append(collect(delimiter, by_line, most))
    if faults and not forgiving:
        count, worst = max(faults, key=lambda each: each[0])
        if not any(_is_regular(each.rows) for each in readings) and count:
            raise worst
    return readings


def _has_swallowed_a_row(rows: list[Row], delimiter: str) -> bool:
    """Two stray quotes on different lines make one cell of all between them."""
    mark = re.escape(delimiter)
    file_name = re.compile(
        rf"\n(.*{mark})?[^\n{mark}]*\w\.[a-zA-Z]{{3,4}}(#\w+)* *({mark}|$)", re.M
    )
    return any(file_name.search(cell) for _, cells in rows for cell in cells if "\n" in cell)


def _split_each_line(text: str, delimiter: str) -> Iterator[Row]:
    def cells(line: str) -> list[str]:
        try:
            if '"' in line:
                return next(_split(line, delimiter, ""))[1]
        except LabError:
            pass  # its quotes are then text
        return line.split(delimiter, MOST_COLUMNS)

    for number, line in enumerate(lines_of(text), 1):
        yield number, cells(line.removesuffix("\n"))


def _is_regular(rows: list[Row]) -> bool:
    is_split = sum(len(cells) > 1 for _, cells in rows) > 0.5 * len(rows)
    return is_split and not rows[0][1][0].count('"') % 2


def _split(text: str, delimiter: str, name: str) -> Iterator[Row]:
    # Spaces after a closing quote are harmless, but the strict reader would refuse them.
    padded = re.compile(rf'(?<=[^"{delimiter}\s])" +(?=[{delimiter}\n])')
    reader = csv.reader(
        (padded.sub('"', line) if '" ' in line else line for line in lines_of(text)),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
    )
    start = 1
    try:
        for cells in reader:
            if cells:
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise LabError(
            f"{name}, row {start}: a quotation mark is not closed, or not doubled inside a "
            f"quoted cell ({error})."
        ) from error
