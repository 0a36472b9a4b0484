"""One spelling for what people type in several: headers, attribute values and captions."""

import functools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

# What spreadsheets and data frames write for "no value".
_MISSING = re.compile(r"|#?n/a|<na>|na|nan|null|[-–—?]|#(ref|value|div/0|num|null)!|#name\?")
_PERSONAL = frozenset({"gender", "sex", "race", "ethnicity", "skin", "male", "female"})
# The columns in which img2dataset keeps track of its downloads.
BOOKKEEPING = frozenset(
    "key url status error_message width height original_width original_height exif md5 sha256 "
    "sha512".split()
)


def tidy(text: str) -> str:
    visible = re.sub("[\0-\x08\x0e-\x1b\u200b]", "", unicodedata.normalize("NFC", text))
    return " ".join(visible.split())


@functools.lru_cache(4096)
def label_key(value: str) -> str:
    """Equal for spellings that a reader would call the same."""
    return tidy(unicodedata.normalize("NFKC", value)).casefold().rstrip(".")


def is_missing(value: str) -> bool:
    return bool(_MISSING.fullmatch(label_key(value)))


def is_personal(column: str) -> bool:
    """Whether an attribute says that the pictures show people: gender, perceived_race."""
    return not _PERSONAL.isdisjoint(column.split("_"))


def is_gender(column: str) -> bool:
    return not {"gender", "sex"}.isdisjoint(column.split("_"))


@functools.lru_cache(4096)
def column_name(header: str) -> str:
    """ "Skin Tone " -> "skin_tone"."""
    return re.sub(r"[\W_]+", "_", label_key(header)).strip("_")


def unify(rows: Sequence[Mapping[str, str]]) -> list[dict[str, str]]:
    """Give "Female" and "female " the commoner spelling, and drop missing values."""
    spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in rows:
        for column, value in row.items():
            spellings[column, label_key(value)][tidy(value)] += 1
    best = {key: max(sorted(seen), key=seen.__getitem__) for key, seen in spellings.items()}
    # Among codes such as EU and AF, NA is North America.
    coded = {
        name for (name, key), text in best.items() if re.fullmatch("[A-Z]{2}", text) and key != "na"
    }
    return [
        {
            name: best[name, label_key(value)]
            for name, value in row.items()
            if not is_missing(value) or (name in coded and label_key(value) == "na")
        }
        for row in rows
    ]


def readable(label: str) -> str:
    """A data set's code as words: Latino_Hispanic -> Latino Hispanic."""
    return label.replace("_", " ")
