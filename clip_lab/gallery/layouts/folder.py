"""What a layout is given, and what it gives back."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from clip_lab.gallery.cells import Description
from clip_lab.gallery.matching import FileMatcher, item_id, stem, suffix
from clip_lab.gallery.recipes import Recipe
from clip_lab.reading.pictures import SUFFIXES
from clip_lab.reading.text_files import decode, read_bytes

_USUAL_NAMES = ("metadata", "captions", "caption", "labels", "annotations")
_NEVER_PICTURES = tuple(".csv .tsv .xlsx .xls .jsonl .ndjson .json .txt .parquet .caption".split())
NAMES_NO_PICTURE = "No pictures of this folder, with words or labels beside them, were found in it."


@dataclass
class Mention(Description):
    """What one place in a folder says about a file."""

    where: str  # "metadata.csv, row 3"
    file: str


@dataclass(frozen=True)
class Table:
    entries: list[Mention]
    captions_from: str = ""  # such as "the column “prompt” of metadata.csv"
    file: str = ""  # empty unless it is one file; such a table only fills in what others leave out

    @property
    def has_captions(self) -> bool:
        return any(entry.captions for entry in self.entries)


class Folder:
    def __init__(self, recipe: Recipe, files: Sequence[str]) -> None:
        self.recipe, self.path = recipe, Path(recipe.path)
        self.pictures = [name for name in files if suffix(name) in SUFFIXES]
        self.unread = dict.fromkeys(name for name in files if suffix(name) not in SUFFIXES)
        # A table may name a picture with an odd suffix.
        self.matcher = FileMatcher(name for name in files if suffix(name) not in _NEVER_PICTURES)
        self.tables: list[Table] = []
        self.is_of_faces = False  # a well-known set of real ones
        self.passed_over: dict[str, str] = {}  # a file -> why
        self.notes: list[str] = []
        self.columns_seen: dict[str, None] = {}
        self.encodings: dict[str, str] = {}  # by file

    def read_text(self, name: str, most_bytes: int) -> str:
        text, self.encodings[name] = decode(read_bytes(self.path / name, most_bytes), item_id(name))
        return text

    def take(self, *suffixes: str) -> list[str]:
        """The tables with these suffixes that are left, or just the one that the recipe names."""
        names = [name for name in self.unread if suffix(name) in suffixes]
        for name in names:
            del self.unread[name]
            if self.recipe.table not in ("", name):
                self.passed_over[name] = f"The table to read is {self.recipe.table}."
        return [name for name in names if name not in self.passed_over]

    def is_meant_as_table(self, name: str) -> bool:
        return name == self.recipe.table or stem(posixpath.basename(name)) in _USUAL_NAMES
