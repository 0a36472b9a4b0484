"""What the lab accepts. The limits sit above what people really bring."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from clip_lab.errors import LabError


@dataclass(frozen=True)
class TableSize:
    rows: int
    cells: int
    unpacked_bytes: int  # of a workbook or a Parquet file


FILE_BYTES = 60 * 2**20
PIXELS = 70_000_000
JPEG_PIXELS = 210_000_000  # a JPEG can be decoded at an eighth of its size
QUERY_CHARACTERS = 1000
PROMPT_CHARACTERS = 200
LABELS = 10
TEMPLATES = 8
OCCUPATIONS = 60
K = 100
OWN_PICTURES = 50
MATCHED = 12  # pictures, and sentences, in one grid on a public link
VECTOR_TABLE_BYTES = 5 * 2**20
VECTOR_TABLE_ROWS = 500
VECTOR_TABLE = TableSize(VECTOR_TABLE_ROWS, 1_000_000, 32 * 2**20)
FOLDER_TABLE_BYTES = 512 * 2**20
FOLDER_TABLE = TableSize(2_000_000, 20_000_000, FOLDER_TABLE_BYTES)
SHARD = TableSize(1_000_000, 20_000_000, 512 * 2**20)  # its pictures come on top
SIDECAR_BYTES = 32 * 2**20  # some labelling programs put the picture itself inside
SIDECAR_VALUES = 1_000_000
TOML_CHARACTERS = 500_000
TOML_BYTES = 2 * 2**20  # room for that many in any encoding
JOURNAL_ENTRIES = 40
JOURNAL_BYTES = 32 * 2**20
JOURNAL_VALUES = 1_000_000
PROSE_CHARACTERS = 5000
CLASS_MEMBERS = 1000
CLASS_BYTES = 256 * 2**20  # of all its entries


def checked_text(text: object, what: str, most: int = PROMPT_CHARACTERS) -> str:
    """`text` in one Unicode form, trimmed and without control characters other than newlines."""
    if not isinstance(text, str):
        raise LabError(f"The {what} must be text.")
    if len(text) > most:
        raise LabError(f"The {what} has {len(text):,} characters; the limit is {most:,}.")
    kept = "".join(
        " " if letter != "\n" and unicodedata.category(letter) in ("Cc", "Cs") else letter
        for letter in unicodedata.normalize("NFC", text)
    ).strip()
    if not kept:
        raise LabError(f"The {what} is empty.")
    return kept


def checked_texts(texts: object, what: str, most: int) -> tuple[str, ...]:
    """At most `most` distinct short texts. A lone string counts as a list of one."""
    texts = [texts] if isinstance(texts, str) else texts or []
    if not isinstance(texts, Sequence):
        raise LabError(f"The {what}s must be a list of texts.")
    if len(texts) > most:
        raise LabError(f"That is {len(texts):,} {what}s; the limit is {most}.")
    return tuple(dict.fromkeys(checked_text(text, what) for text in texts))


def checked_number(value: object, what: str, low: float, high: float) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = float("nan")
    if not low <= number <= high:
        raise LabError(f"{what} must be a number from {low:,} to {high:,}, not {value!r:.40}.")
    return number


def checked_count(value: object, what: str, most: int = 10**9, least: int = 1) -> int:
    number = checked_number(value, what, least, most)
    if not number.is_integer():
        raise LabError(f"{what} must be a whole number, not {value!r:.40}.")
    return int(number)


def checked_choice(value: object, what: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        raise LabError(f"There is no {what} {value!r:.60}. Choose from: {', '.join(choices)}.")
    return value
