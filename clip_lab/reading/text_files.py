"""A file that a person saved -> its bytes or its text, never more of it than a limit."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path

from clip_lab.errors import LabError

# What other encodings look like when read as Windows-1252.
_NOT_WESTERN = "|".join(
    [
        r"[ÂÃ][\x80-\xbf]|â€",  # UTF-8 beside invalid bytes
        r"[\xc0-\xff]{4}",  # Cyrillic or Greek
        r"[a-z][ŽŸŠŒ‡ˆ‰ƒ˜]|Ÿ[a-z]",  # Mac Roman
        r"[^\W\d_][³¹¿][a-z]",  # Central European
    ]
)
_PIECE_BYTES = 2**16
_LINE = re.compile(r".*\n|.+")


def read_text(path: Path, most_bytes: int) -> str:
    return as_text(read_bytes(path, most_bytes), path.name)


def read_bytes(path: Path, most: int) -> bytes:
    content = io.BytesIO()
    try:
        size = path.stat().st_size  # of a pipe it is 0, so the pieces are counted too
        with path.open("rb") as file:
            while size <= most and (piece := file.read(_PIECE_BYTES)):
                content.write(piece)
                size = max(size, content.tell())
    except OSError as error:
        raise LabError(f"{path} cannot be read: {error.strerror}.") from error
    if size > most:
        raise LabError(f"{path.name} is larger than {most // 2**20} MB.")
    return content.getvalue()


def lines_of(text: str) -> Iterator[str]:
    """With their newlines, and one at a time: a list of short lines is many times the text."""
    return (found[0] for found in _LINE.finditer(text))


def as_text(data: bytes, name: str) -> str:
    """From UTF-8, UTF-16 or Windows-1252, with plain newlines."""
    try:
        text = _decode(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise LabError(
            f"{name}, row {line}: the text encoding is damaged, mixed or unknown. "
            "Save the file as UTF-8."
        ) from error
    text = re.sub(r"(?<!\r)\r+\n", "\n", text).replace("\r", "\n")
    return text.replace("\ufeff", "").rstrip("\x1a\0")


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return data.decode("utf-32")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    if data[:200].count(0) > len(data[:200]) / 4:
        return data.decode("utf-16-le" if data[0] else "utf-16-be")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        text = data.decode("cp1252")
        if re.search(_NOT_WESTERN, text):
            raise
        return text
