"""Rows of any kind -> entries. Which column names the pictures, and which reads as captions?"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from clip_lab import python_syntax
from clip_lab.errors import LabError
from clip_lab.gallery.labels import BOOKKEEPING, column_name, is_missing, is_personal, tidy
from clip_lab.gallery.layouts.folder import NAMES_NO_PICTURE, Entry, Folder, Table, some
from clip_lab.gallery.matching import item_id, suffix, without_number
from clip_lab.pictures import SUFFIXES

Record = tuple[str, dict[str, Any]]  # where it stands, and its cells under tidy column names
# Headers without their underscores, in order of preference. They only help: content decides.
_FILE_COLUMNS = tuple(
    "filename filenames file filepath path imagepath imagefile imagefilename imagename "
    "imgpath image images img picture photo imageid".split()
)
_CAPTION_WORDS = ("caption", "text", "description", "sentence", "alt", "prompt", "comment")
_CAPTION_COLUMN = re.compile(
    rf"(?:(?:image|photo|picture|english)_?)?(?P<word>{'|'.join(_CAPTION_WORDS)})(?:s|_?text)?"
    r"(?:_?\d+|_en|_english|_(?P<language>ar|bn|cs|da|de|el|es|fa|fi|fr|he|hi|hu|it|ja|ko|nl|pl|pt"
    r"|ro|ru|sv|sw|ta|th|tr|uk|ur|vi|zh))?"
)
_ID_COLUMN = re.compile(r"(^|_)(id|key|name|stem|number|no)$|(image|img|photo)id")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]")  # Thai, Japanese, Chinese
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_LOOKED_AT = 200  # rows


def usual_file_column(names: Sequence[str]) -> str | None:
    squeezed = {column_name(name).replace("_", ""): name for name in reversed(names)}
    return next((squeezed[name] for name in _FILE_COLUMNS if name in squeezed), None)


def is_caption_name(name: str) -> bool:
    return bool(_CAPTION_COLUMN.fullmatch(name))


def is_numbers(text: str) -> bool:
    return bool(re.search(r"\d", text)) and not re.search(r"[^\W\d_]", re.sub(r"\de", "", text))


def starts_with_a_file(text: str) -> bool:
    first = re.split(r"[\s,;|]", text, maxsplit=1)[0]
    return suffix(without_number(first)) in SUFFIXES and not reads_as_sentence(text)


def reads_as_sentence(text: str) -> bool:
    words = [word for word in text.split() if re.fullmatch(r"\W*[^\W\d_][^\d/\\_=]*", word)]
    is_prose = len(words) >= max(3, len(text.split()) / 2)
    return is_prose or len(_UNSPACED.findall(text)) >= 4


def file_column(folder: Folder, records: Sequence[Record]) -> str | None:
    """A column of bare numbers fits pictures by chance, so its name must say that it is of ids."""
    columns = _columns(records)
    usual = usual_file_column(list(columns))
    if (named := column_name(folder.recipe.image)) != "image" and named in columns:
        return named

    def fit(name: str) -> tuple[bool, bool, float]:
        cells = [without_number(it) for it in columns[name][:_LOOKED_AT]]
        known = [cell for cell in cells if folder.matcher.knows(cell)]
        is_named_so = name == usual or _ID_COLUMN.search(name)
        is_by_suffix = any(suffix(cell) in SUFFIXES for cell in known)
        is_by_stem = len(known) > len(cells) / 2 and not all(map(is_numbers, known))
        fits = bool(known and (is_named_so or is_by_suffix or is_by_stem))
        return fits and name == usual, fits and is_by_suffix, fits * len(known) / len(cells)

    best = max((name for name in columns if columns[name]), key=fit, default=None)
    return best if best is not None and fit(best)[2] else usual


def caption_columns(folder: Folder, records: Sequence[Record], files: str | None) -> list[str]:
    columns = _columns(records)
    folder.columns_seen |= dict.fromkeys(columns)
    columns.pop(files or "", None)
    if (named := column_name(folder.recipe.caption)) in columns:
        return [named]
    found = {name: it for name in columns if (it := _CAPTION_COLUMN.fullmatch(name))}
    worded = {
        name: it["word"] for name, it in found.items() if _share(columns[name], is_numbers) <= 0.5
    }
    if worded:  # beside a real caption column, a "comment" or "text" is only a note
        word = min(worded.values(), key=_CAPTION_WORDS.index)
        return [name for name in worded if worded[name] == word]
    prose = [
        name
        for name, cells in columns.items()
        if _share(cells, reads_as_sentence) >= 0.5
        and len(set(cells)) > len(cells) / 2  # unlike a licence or a category
        and not (is_personal(name) or name in BOOKKEEPING)
    ]
    best = max(prose, key=lambda name: sum(map(len, columns[name])), default="")
    return [name for name in prose if name.rstrip("0123456789_") == best.rstrip("0123456789_")]


def table_of(folder: Folder, name: str, records: Sequence[Record]) -> Table | None:
    """None, and a reason among those passed over, if these records are not about the pictures."""
    files = file_column(folder, records)
    if files is None:
        folder.passed_over[name] = NAMES_NO_PICTURE
        return None
    texts = caption_columns(folder, records, files)
    entries = entries_of(folder, records, files, texts, item_id(name))
    return Table(entries, f"{described(texts)} of {item_id(name)}", name)


def described(columns: Sequence[str]) -> str:
    return f"the column{'s' * (len(columns) > 1)} {some(f'“{name}”' for name in columns)}"


def entries_of(
    folder: Folder, records: Sequence[Record], files: str, texts: Sequence[str], source: str
) -> list[Entry]:
    entries, odd = [], []
    for place, cells in records:
        try:
            entries.append(_entry(f"{source}, {place}", cells, files, texts))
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


def _columns(records: Sequence[Record]) -> dict[str, list[str]]:
    """Rows from all over the table, with each column's filled cells as text."""
    columns: dict[str, list[str]] = {name: [] for _, cells in records for name in cells}
    for _, cells in records[:: max(1, len(records) // _LOOKED_AT)]:
        for name, cell in cells.items():
            parts = cell if isinstance(cell, list) else [cell]
            columns[name] += [str(it) for it in parts if _is_plain(it) and not is_missing(str(it))]
    return columns


def _share(cells: Sequence[str], is_so: Any) -> float:
    return sum(map(is_so, cells)) / len(cells) if cells else 0.0


def _is_plain(cell: Any) -> bool:
    return isinstance(cell, str | int | float)


def _entry(where: str, cells: Mapping[str, Any], files: str, texts: Sequence[str]) -> Entry:
    file = cells.get(files)
    entry = Entry(where, without_number("" if file is None else str(file).strip()))
    unwanted = BOOKKEEPING if {"status", "error_message"} <= cells.keys() else ()
    for name, cell in cells.items():
        if name in texts:
            found, captions = _CAPTION_COLUMN.fullmatch(name), _captions(cell)
            if not (found and found["language"] and len(texts) > 1):
                entry.captions.extend(captions)
            elif captions:
                entry.translations[found["language"]] = captions[0]
        elif name != files and name not in unwanted and _is_plain(cell):
            entry.attributes[name] = str(cell)
    return entry


def listed_in(value: Any) -> Any:
    """A list that a data frame wrote into one cell, or else the cell as it is."""
    if isinstance(value, str) and re.fullmatch(r"""\[\s*(['"].*['"])?\s*\]""", value, re.DOTALL):
        try:
            if _QUOTED.sub("", value).strip("[], \n"):
                raise ValueError(value)
            value = [python_syntax.literal(each) for each in _QUOTED.findall(value)]
        except (ValueError, SyntaxError) as error:
            raise LabError("the list of captions is not well formed.") from error
    return value


def _captions(cell: Any) -> list[str]:
    values = value if isinstance(value := listed_in(cell), list) else [value]
    if any(isinstance(each, dict | list) for each in values):
        raise LabError("a caption must be text, or a list of texts.")
    texts = [str(each) for each in values if each is not None and not is_missing(str(each))]
    return [tidy(text) for text in texts if not starts_with_a_file(text)]
