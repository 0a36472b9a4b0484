"""Filling in the sheet that Canvas or Moodle exported. Its headers may be in any language."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from clip_lab.errors import LabError
from clip_lab.reading.text_files import decode, read_bytes
from clip_lab.reading.toml_file import suggestion

_NUMBER = re.compile(r"\d+([.,]\d+)?")
_ASSIGNMENT = re.compile(r"(.*) \(\d+\)")  # as Canvas heads its column
_PARTICIPANT = re.compile(r"\D+?(\d+)")  # as Moodle has "Participant 55"


@dataclass(frozen=True, eq=False)
class Line:
    """A student's."""

    cells: list[str]
    id: str
    name: str
    most: str  # the assignment's maximum, as the sheet writes it


@dataclass(frozen=True)
class Sheet:
    hub: str
    rows: list[list[str]]
    lines: list[Line]
    column: int
    delimiter: str
    encoding: str

    def enter(self, line: Line, points: float, possible: float) -> str:
        """Returns the mark that stood there, if that was another."""
        most = float(line.most.replace(",", ".")) if _NUMBER.fullmatch(line.most) else possible
        mark = f"{points / possible * most:.2f}"
        earlier = line.cells[self.column].strip()
        line.cells[self.column] = mark.replace(".", ",") if "," in line.most else mark
        is_same = _NUMBER.fullmatch(earlier) and float(earlier.replace(",", ".")) == float(mark)
        return "" if is_same else earlier

    def as_file(self) -> bytes:
        """The other cells go back to the hub exactly as they came."""
        csv.writer(file := io.StringIO(), delimiter=self.delimiter).writerows(self.rows)
        return file.getvalue().encode(self.encoding)


def read_sheet(path: Path, column: str = "") -> Sheet:
    content = read_bytes(path, 32 * 2**20)
    if content.startswith(b"PK"):
        raise LabError(
            f"{path.name} is a workbook. Give the CSV file as the course hub exports it."
        )
    text = decode(content, path.name)[0]
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        rows = [row for row in csv.reader(io.StringIO(text), delimiter=delimiter) if any(row)]
    except csv.Error as error:
        raise LabError(f"{path.name} cannot be read as CSV: {error}.") from error
    header, *below = rows or [[]]
    for row in below:
        row += [""] * (len(header) - len(row))
    encoding = "utf-8-sig" if content.startswith(b"\xef\xbb\xbf") else "utf-8"
    if "ID" in header[1:3]:
        at = _named(header, column, [n for n, it in enumerate(header) if _ASSIGNMENT.fullmatch(it)])
        return Sheet("Canvas", rows, _of_canvas(header, below, at), at, delimiter, encoding)
    if below and all(_PARTICIPANT.fullmatch(row[0]) for row in below):
        most = _maximum_column(below, path.name)
        at = _named(header, column, list(range(1, len(header)))) if column else most - 1
        lines = [Line(row, re.sub(r"\D", "", row[0]), row[1], row[most]) for row in below]
        return Sheet("Moodle", rows, lines, at, delimiter, encoding)
    raise LabError(
        f"{path.name} is neither Canvas's export of the gradebook, which has a column ID, nor the "
        "grading worksheet of one Moodle assignment, whose rows begin like “Participant 55”."
    )


def _named(header: Sequence[str], wanted: str, columns: Sequence[int]) -> int:
    names = {at: _ASSIGNMENT.sub(r"\1", header[at]) for at in columns}
    fitting = [at for at in columns if wanted.strip() in ("", header[at], names[at])]
    if len(fitting) == 1:
        return fitting[0]
    if not columns:
        raise LabError("The sheet has no assignment. Make it in Canvas first, and export again.")
    hint = suggestion("" if fitting else wanted, [header[at] for at in fitting or columns])
    raise LabError(f"Name the assignment with --column. {hint}")


def _of_canvas(header: Sequence[str], below: Sequence[list[str]], at: int) -> list[Line]:
    """Rows with no ID are about the assignments, and one has their points."""
    ids = header.index("ID")
    most = next(
        (it[at].strip() for it in below if not it[ids] and _NUMBER.fullmatch(it[at].strip())), ""
    )
    if most and not float(most.replace(",", ".")):
        raise LabError(
            f"“{header[at]}” is worth no points in Canvas. Give it some, and export again."
        )
    return [Line(row, row[ids], " ".join(row[:ids]), most) for row in below if row[ids]]


def _maximum_column(below: Sequence[list[str]], name: str) -> int:
    """It is the last that has one number for everyone, and the grade stands before it."""
    for at in reversed(range(2, len(below[0]))):
        if len({row[at] for row in below}) == 1 and _NUMBER.fullmatch(below[0][at]):
            return at
    raise LabError(f"{name} has no maximum grade. The assignment must be graded in points.")
