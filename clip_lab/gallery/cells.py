"""What the cells beside a picture mean, whatever they came in: a caption, a label, or nothing."""

import ast
import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from clip_lab.errors import LabError
from clip_lab.gallery.labels import BOOKKEEPING, column_name, is_missing, is_personal, tidy
from clip_lab.gallery.matching import suffix, without_number
from clip_lab.reading.pictures import SUFFIXES

Cells = dict[str, Any]  # one row, under tidy column names; each is None, plain or a list
DEEPEST = 6
LOOKED_AT = 200  # rows
_LONGEST_RECORDS = 20_000  # characters
# Headers without their underscores, in order of preference.
_PICTURE_COLUMNS = tuple(
    "filename filenames file filepath path imagepath imagefile imagefilename imagename "
    "imgpath image images img picture photo imageid jpg png webp jpeg".split()
)
_CAPTION_WORDS = ("caption", "text", "txt", "description", "sentence", "alt", "prompt", "comment")
_CAPTION_COLUMN = re.compile(
    rf"(?:(?:image|photo|picture|english)_?)?(?P<word>{'|'.join(_CAPTION_WORDS)})(?:s|_?text)?"
    r"(?:_?\d+|_raw|_en|_english|_(?P<language>ar|bn|cs|da|de|el|es|fa|fi|fr|he|hi|hu|it|ja|ko|nl"
    r"|pl|pt|ro|ru|sv|sw|ta|th|tr|uk|ur|vi|zh))?"
)
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]")  # Thai, Japanese, Chinese
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")


@dataclass(kw_only=True)
class Description:
    captions: tuple[str, ...] = ()
    attributes: dict[str, str] = field(default_factory=dict)
    translations: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class CaptionColumns:
    """Where a table has its captions. Every other plain cell is an attribute."""

    names: list[str]
    is_a_line_each: bool  # else a line break is only where someone wrapped a long one

    @classmethod
    def among(
        cls, rows: Sequence[Cells], named: Sequence[str] = (), but: Container[str | None] = ()
    ) -> "CaptionColumns":
        columns = {name: it for name, it in filled_cells(rows).items() if name not in but}
        names = [name for name in named if name in columns] or _likeliest(columns)
        texts = [text for name in names for text in columns[name]]
        return cls(names, _share(texts, lambda text: "\n" in text.strip()) >= 0.5)

    def __str__(self) -> str:
        quoted = ", ".join(f"“{name}”" for name in self.names)
        return f"the column{'s' * (len(self.names) > 1)} {quoted}"

    def describe(self, cells: Cells, but: Container[str] = ()) -> Description:
        about = Description()
        is_download = "status" in cells and not {"url", "error_message"}.isdisjoint(cells)
        for name, cell in cells.items():
            if name in self.names:
                found, captions = _CAPTION_COLUMN.fullmatch(name), self._captions(cell)
                if not (found and found["language"] and len(self.names) > 1):
                    about.captions += tuple(captions)
                elif captions:
                    about.translations[found["language"]] = captions[0]
            elif _is_plain(cell) and name not in but and not (is_download and name in BOOKKEEPING):
                about.attributes[name] = as_text(cell)
        return about

    def _captions(self, cell: Any) -> list[str]:
        values = listed if isinstance(listed := _listed_in(cell), list) else [listed]
        if not all(each is None or _is_plain(each) for each in values):
            raise LabError("a caption must be text, or a list of texts.")
        texts = [as_text(each) for each in values]
        if self.is_a_line_each:
            texts = [line for text in texts for line in text.splitlines()]
        return [tidy(it) for it in texts if not (is_missing(it) or starts_with_a_file(it))]


def flattened(record: Any, texts: Container[str] = (), depth: int = 0) -> Cells:
    """One row. An object's fields join it, but one in a column of `texts` gives its sentences."""
    fields = dict(enumerate(record, 1)) if isinstance(record, list) else record
    cells: Cells = {}
    for key, given in fields.items() if isinstance(fields, Mapping) else ():
        name, value = header_of(key), _native(given)
        if isinstance(value, dict) and (name in texts or is_caption_name(name)):
            cells[name] = _sentences([value])
        elif isinstance(value, dict) and depth < DEEPEST:
            for inner, cell in flattened(value, texts, depth + 1).items():
                cells[f"{name}_{inner}" if inner in fields or inner in cells else inner] = cell
        elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            cells[name] = _sentences(value)
        else:
            cells[name] = value
    return cells


def header_of(key: Any) -> str:
    return column_name(key) if isinstance(key, str) else f"column_{key}"


def as_text(cell: Any) -> str:
    """A data frame turns a column of whole numbers into 1.0 and 2.0 as soon as one is missing."""
    value = _native(cell)
    return "" if value is None else re.sub(r"^(-?\d+)\.0$", r"\1", str(value))


def filled_cells(rows: Sequence[Cells]) -> dict[str, list[str]]:
    """Each column's cells as text, from rows all over the table."""
    columns: dict[str, list[str]] = {name: [] for cells in rows for name in cells}
    for cells in rows[:: max(1, len(rows) // LOOKED_AT)]:
        for name, cell in cells.items():
            parts = cell if isinstance(cell, list) else [cell]
            columns[name] += [str(it) for it in parts if _is_plain(it) and not is_missing(str(it))]
    return columns


def usual_picture_column(names: Sequence[str]) -> str | None:
    squeezed = {column_name(name).replace("_", ""): name for name in reversed(names)}
    return next((squeezed[name] for name in _PICTURE_COLUMNS if name in squeezed), None)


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


def _likeliest(columns: dict[str, list[str]]) -> list[str]:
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


def _sentences(objects: list[dict[str, Any]]) -> list[str]:
    """Those of the field that is likeliest to hold them. In a dialogue, the question is none."""
    texts: dict[str, list[str]] = defaultdict(list)
    for each in objects:
        if each.get("from", each.get("role")) not in ("human", "user"):
            for key, value in each.items():
                listed = value if isinstance(value, list) else [value]
                texts[key] += [text for text in listed if isinstance(text, str)]

    def likelihood(key: str) -> tuple[bool, int, int]:
        joined = "".join(texts[key])
        is_named_so = key in ("raw", "en") or is_caption_name(header_of(key))
        return bool(joined) and is_named_so, joined.count(" "), len(joined)

    return texts[max(texts, key=likelihood)] if texts else []


def _native(value: Any, depth: int = 0) -> Any:
    """As JSON would have it, from whatever NumPy, pandas or Arrow made of it."""
    if type(value) in (str, int, bool) or value is None or depth > DEEPEST:
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {key: _native(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_native(each, depth + 1) for each in value]
    if isinstance(value, bytes):  # as h5py and WebDataset give a text; a file is none
        return None if b"\0" in value else value.decode(errors="replace")
    if isinstance(value, datetime.date):
        return str(value)
    return None if isinstance(value, float) and value != value else value


def _listed_in(value: Any) -> Any:
    """A list or records that a data frame wrote into one cell, or else the cell as it is."""
    if isinstance(value, str) and re.fullmatch(r"""\[?\{['"].*\}\]?""", value, re.DOTALL):
        try:
            records: Any = ast.literal_eval(value[:_LONGEST_RECORDS])
            return _sentences(records if isinstance(records, list) else [records])
        except (ValueError, SyntaxError, TypeError, AttributeError, RecursionError) as error:
            raise LabError("the records of captions are not well formed.") from error
    if isinstance(value, str) and re.fullmatch(r"""\[\s*(['"].*['"])?\s*\]""", value, re.DOTALL):
        try:
            if _QUOTED.sub("", value).strip("[], \n"):
                raise ValueError(value)
            value = [ast.literal_eval(each) for each in _QUOTED.findall(value)]
        except (ValueError, SyntaxError) as error:
            raise LabError("the list of captions is not well formed.") from error
    return value


def _share(cells: Sequence[str], is_so: Callable[[str], bool]) -> float:
    return sum(map(is_so, cells)) / len(cells) if cells else 0.0


def _is_plain(cell: Any) -> bool:
    return isinstance(cell, str | int | float)
