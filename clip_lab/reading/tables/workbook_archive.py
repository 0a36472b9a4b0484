"""The zip inside an xlsx file. A small one can unpack to any size, so each part is measured."""

import io
import zipfile
from typing import IO, Any
from xml.parsers import expat

from clip_lab.limits import TableSize

_PIECE_BYTES = 2**20
_MOST_HELD = 300_000  # elements in memory at once
_CHARACTERS_FOR_AN_ELEMENT = 8  # an attribute can be a list, of which each member is an object
_ELEMENTS_FOR_A_CELL = 3
_STREAMED = ("row", "si")  # openpyxl lets go of each row and shared text once it has read it
_READINGS = 2  # openpyxl opens a sheet once for its size, and once for its cells


class WorkbookArchive(zipfile.ZipFile):
    """Only the parts that are opened count, so pictures and pivot tables cost nothing."""

    def __init__(self, data: bytes, most: TableSize) -> None:
        super().__init__(io.BytesIO(data))
        self._most = most
        self._parts: dict[str, bytes] = {}
        self._opened_bytes = 0
        self._counter = _ElementCounter(_ELEMENTS_FOR_A_CELL * most.cells)

    def open(self, name: Any, *_: Any, **__: Any) -> IO[bytes]:
        if name.startswith("xl/media/"):
            return io.BytesIO()
        if name not in self._parts:
            self._parts[name] = self._unpacked(self.getinfo(name))
        self._opened_bytes += len(self._parts[name])  # many sheets can name the same part
        self._check_size(self._opened_bytes // _READINGS)
        return io.BytesIO(self._parts[name])

    def _unpacked(self, member: zipfile.ZipInfo) -> bytes:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is packed in a way that no spreadsheet program uses")
        self._check_size(member.file_size + sum(map(len, self._parts.values())))
        content, parser = io.BytesIO(), self._counter.parser()
        with super().open(member) as part:
            # Only when read in pieces does zipfile stop at the size that the part states.
            while piece := part.read(_PIECE_BYTES):
                before = self._counter.elements
                parser.Parse(piece)
                if len(piece) == _PIECE_BYTES and self._counter.elements == before:
                    raise ValueError("it holds a text that is longer than any cell can be")
                content.write(piece)
        return content.getvalue()

    def _check_size(self, size: int) -> None:
        if size > self._most.unpacked_bytes:
            raise ValueError(f"it unpacks to more than {self._most.unpacked_bytes // 2**20} MB")


class _ElementCounter:
    """In memory, an XML element takes a hundred times the bytes that it can be written in."""

    def __init__(self, most: int) -> None:
        self.elements = 0
        self._most = most
        self._held = self._held_outside = 0

    def parser(self) -> expat.XMLParserType:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler = _refuse_entities
        return parser

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name.rpartition(":")[2] in _STREAMED:
            self._held_outside = self._held
        self.elements += 1
        self._held += 1
        if attributes:
            characters = len(attributes) + sum(map(len, attributes.values()))
            self._held += characters // _CHARACTERS_FOR_AN_ELEMENT
        if self.elements > self._most or self._held > _MOST_HELD:
            raise ValueError("it has too many cells or formats. Save the table as CSV")

    def _end(self, name: str) -> None:
        if name.rpartition(":")[2] in _STREAMED:
            self._held = self._held_outside


def _refuse_entities(*_: object) -> None:
    raise ValueError("its XML has a document type, which no spreadsheet program writes")
