"""CSV, TSV, workbooks and text files, with a header or without."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.cells import (
    is_caption_name,
    is_numbers,
    starts_with_a_file,
    usual_picture_column,
)
from clip_lab.gallery.labels import column_name
from clip_lab.gallery.layouts import columns
from clip_lab.gallery.layouts.columns import Record
from clip_lab.gallery.layouts.folder import NAMES_NO_PICTURE, Folder, Table
from clip_lab.gallery.matching import item_id, some, suffix, without_number
from clip_lab.reading import tables
from clip_lab.reading.pictures import SUFFIXES
from clip_lab.reading.text_files import lines_of, read_bytes

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".txt", ".token", ".tab", ".psv")
_TITLE_ROWS = 50


def read(folder: Folder) -> Iterator[Table]:
    for name in folder.take(*_SUFFIXES):
        try:
            records = _records(folder, name) or _line_records(folder, name)
            table = columns.table_of(folder, name, records) if records else None
        except LabError as error:
            if suffix(name) != ".txt" or folder.is_meant_as_table(name):
                raise
            folder.passed_over[name], table = str(error), None  # it may be prose
        if table:
            yield table
        else:
            folder.passed_over.setdefault(name, NAMES_NO_PICTURE)


def _is_picture(folder: Folder, cell: str) -> bool:
    return folder.matcher.knows(without_number(cell))


def _find_start(folder: Folder, rows: Sequence[tables.Row]) -> int | None:
    """The header, or with none the first row. Titles may stand above either."""
    usual = None
    for position, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        if usual is not None and any(map(_has_picture_suffix, cells)):
            break
        is_wider = usual is None or _width(cells) > _width(rows[usual][1])
        if usual_picture_column(cells) and is_wider:
            usual = position
    if usual is not None:
        return usual
    known = (cells for _, cells in rows if any(_is_picture(folder, cell) for cell in cells))
    if len(example := next(known, [])) < 2:
        return None
    widest = min(len(example), 3)  # a title seldom has as many cells, and a caption may add some
    return next(
        at for at, (_, it) in enumerate(rows) if it is example or _width(it) >= max(2, widest - 1)
    )


def _has_picture_suffix(cell: str) -> bool:
    return suffix(without_number(cell)) in SUFFIXES


def _is_header(folder: Folder, cells: Sequence[str]) -> bool:
    is_data = (_is_picture(folder, it) or _has_picture_suffix(it) or is_numbers(it) for it in cells)
    return bool(usual_picture_column(cells)) or not any(is_data)


def _width(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def _records(folder: Folder, name: str) -> list[Record]:
    data, shown = read_bytes(folder.path / name, limits.FOLDER_TABLE_BYTES), item_id(name)
    find_start = functools.partial(_find_start, folder)
    table = tables.read_table(data, shown, find_start, limits.FOLDER_TABLE, forgiving=True)
    if table is None:
        return []
    folder.encodings[name] = table.encoding
    is_header = _is_header(folder, table.header)
    if not is_header and table.delimiter and (table.too_long or table.too_short):
        return []  # its captions hold the delimiter, so it is read as lines
    names = [
        column_name(it) if is_header else f"column_{at}" for at, it in enumerate(table.header, 1)
    ]
    rows = table.rows if is_header else [(table.start, table.header), *table.rows]
    records, odd = [], []
    for number, cells in rows:
        try:
            records.append((f"row {number}", _cells(names, cells)))
        except LabError as error:
            odd.append((f"row {number}", str(error)))
    texts = columns.caption_columns(folder, records, columns.file_column(folder, records)).names
    if names[-1] not in texts:  # else the rest of such a line is its caption
        hint = f"it has too many cells. Put quotes around any cell that holds “{table.delimiter}”."
        odd += [(f"row {number}", hint) for number in table.too_long]
    left_out = {place for place, _ in odd}
    records = [record for record in records if record[0] not in left_out]
    columns.note_odd_rows(folder, shown, odd, len(records))
    short = {f"row {number}" for number in table.too_short}
    if bare := [
        it for it, cells in records if it in short and texts and not any(map(cells.get, texts))
    ]:
        folder.notes.append(f"Rows of {shown} that end before their caption: {some(bare)}.")
    return records if is_header else _named_by_content(folder, records)


def _cells(names: Sequence[str], cells: Sequence[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for position, (name, cell) in enumerate(zip(names, cells, strict=True)):
        if not name and cell and fields:
            raise LabError(f"“{cell:.40}” stands in a column with no header.")
        if name in fields and is_caption_name(name):
            name = f"{name}_{position}"
        elif name and fields.get(name, cell) != cell:
            raise LabError(f"two columns are called “{name}”, and they differ.")
        if name:
            fields[name] = cell
    return fields


def _named_by_content(folder: Folder, records: list[Record]) -> list[Record]:
    """With no header, words beside a picture are its caption, and numbers mean nothing."""
    files = columns.file_column(folder, records) or ""
    others = [name for name in records[0][1] if name != files] if records and files else []
    if len(others) == 1 and not all(is_numbers(cells[others[0]]) for _, cells in records):
        return [
            (place, {"file": cells[files], "caption": cells[others[0]]}) for place, cells in records
        ]
    return records if files and columns.caption_columns(folder, records, files).names else []


def _line_records(folder: Folder, name: str) -> list[Record]:
    """Lines of a picture and then a caption, or then values under a line of their names."""
    if suffix(name) in (".xlsx", ".xls"):
        return []
    lines = enumerate(lines_of(folder.read_text(name, limits.FOLDER_TABLE_BYTES)), 1)
    filled = ((number, *_parted(line.strip())) for number, line in lines if line.strip())
    rows = list(itertools.islice(filled, limits.FOLDER_TABLE.rows + 1))
    if len(rows) > limits.FOLDER_TABLE.rows:
        raise LabError(f"{item_id(name)} has more than {limits.FOLDER_TABLE.rows:,} rows.")
    start = next((at for at, it in enumerate(rows) if _looks_like_a_file(folder, it[1])), len(rows))
    body = rows[start:]
    rests = [rest for _, file, rest in body if rest and _looks_like_a_file(folder, file)]
    rests = [rest for rest in rests if not starts_with_a_file(rest)]
    if len(rests) <= len(body) / 2:
        return []
    if not all(map(is_numbers, rests)):
        return [(f"row {number}", {"file": file, "caption": rest}) for number, file, rest in body]
    count = len(rests[0].split())
    header = " ".join(rows[start - 1][1:]).split()[-count:] if start else []
    if len(header) != count or any(map(is_numbers, header)):
        return []
    names = ["file", *map(column_name, header)]
    return [
        (f"row {n}", dict(zip(names, [file, *rest.split()], strict=False)))
        for n, file, rest in body
    ]


def _parted(line: str) -> tuple[str, str]:
    """Its first word, and the rest without a caption's number or the quotes around all of it."""
    found = re.fullmatch(r"([^\s,;|]+) *([\s,;|]) *(?:(?<=[\t,;|]) *\d+\2)?(.*)", line)
    file, rest = (found[1], found[3].strip()) if found else (line, "")
    is_quoted = re.fullmatch(r'"(?:[^"]++|"")*+"', rest)
    return file, rest[1:-1].replace('""', '"') if is_quoted else rest


def _looks_like_a_file(folder: Folder, word: str) -> bool:
    """Prose may start its lines with "A" or "1", and so may a picture's name."""
    is_code = len(word) > 3 and bool(re.search(r"\d", word))
    return _has_picture_suffix(word) or (is_code and _is_picture(folder, word))
