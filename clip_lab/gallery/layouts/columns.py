"""A folder's rows of any kind -> entries. Which column names the pictures?"""

import re
from collections.abc import Sequence
from typing import Any

from clip_lab.errors import LabError
from clip_lab.gallery.cells import (
    LOOKED_AT,
    CaptionColumns,
    as_text,
    filled_cells,
    is_numbers,
    usual_picture_column,
)
from clip_lab.gallery.labels import column_name
from clip_lab.gallery.layouts.folder import NAMES_NO_PICTURE, Folder, Mention, Table
from clip_lab.gallery.matching import item_id, some, suffix, without_number
from clip_lab.reading.pictures import SUFFIXES

Record = tuple[str, dict[str, Any]]  # where it stands, and its cells under tidy column names
_ID_COLUMN = re.compile(r"(^|_)(id|key|name|stem|number|no)$|(image|img|photo)id")


def file_column(folder: Folder, records: Sequence[Record]) -> str | None:
    """A column of bare numbers fits pictures by chance, so its name must say that it is of ids."""
    columns = filled_cells([cells for _, cells in records])
    usual = usual_picture_column(list(columns))
    if (named := column_name(folder.recipe.image)) != "image" and named in columns:
        return named

    def fit(name: str) -> tuple[bool, bool, float]:
        cells = [without_number(it) for it in columns[name][:LOOKED_AT]]
        known = [cell for cell in cells if folder.matcher.knows(cell)]
        is_named_so = name == usual or _ID_COLUMN.search(name)
        is_by_suffix = any(suffix(cell) in SUFFIXES for cell in known)
        is_by_stem = len(known) > len(cells) / 2 and not all(map(is_numbers, known))
        fits = bool(known and (is_named_so or is_by_suffix or is_by_stem))
        return fits and name == usual, fits and is_by_suffix, fits * len(known) / len(cells)

    best = max((name for name in columns if columns[name]), key=fit, default=None)
    return best if best is not None and fit(best)[2] else usual


def caption_columns(folder: Folder, records: Sequence[Record], files: str | None) -> CaptionColumns:
    rows = [cells for _, cells in records]
    folder.columns_seen |= {name: None for cells in rows for name in cells}
    return CaptionColumns.among(rows, [column_name(folder.recipe.caption)], but={files or ""})


def table_of(folder: Folder, name: str, records: Sequence[Record]) -> Table | None:
    """None, and a reason among those passed over, if these records are not about the pictures."""
    files = file_column(folder, records)
    if files is None:
        folder.passed_over[name] = NAMES_NO_PICTURE
        return None
    texts = caption_columns(folder, records, files)
    entries = entries_of(folder, records, files, texts, item_id(name))
    return Table(entries, f"{texts} of {item_id(name)}", name)


def entries_of(
    folder: Folder, records: Sequence[Record], files: str, texts: CaptionColumns, source: str
) -> list[Mention]:
    entries, odd = [], []
    for place, cells in records:
        try:
            file, about = as_text(cells.get(files)).strip(), texts.describe(cells, but={files})
            entries.append(Mention(f"{source}, {place}", without_number(file), **vars(about)))
        except LabError as error:
            odd.append((place, str(error)))
    note_odd_rows(folder, source, odd, len(entries))
    return entries


def note_odd_rows(folder: Folder, source: str, odd: Sequence[tuple[str, str]], sound: int) -> None:
    """A few are left out with a note. More mean that the whole table is misread."""
    if odd and (len(odd) > max(1, sound / 10) or sound < 2):
        raise LabError(f"{source}, {odd[0][0]}: {odd[0][1]}")
    if odd:
        folder.notes.append(f"Left out of {source}: {some(it for it, _ in odd)}; {odd[0][1]}")
