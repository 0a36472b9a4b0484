"""A file that a person saved -> its bytes or its text, never more of it than a limit."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from clip_lab.errors import LabError

UTF_8 = "UTF-8"
_ENCODINGS = {"utf_8": UTF_8, "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_UNMARKED = {"utf_16": "UTF-16", "utf_16_le": "UTF-16"}
_PIECE_BYTES = 2**16
_LINE = re.compile(r".*\n|.+")


def read_text(path: Path, most_bytes: int) -> str:
    return decode(read_bytes(path, most_bytes), path.name)[0]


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


def decode(data: bytes, name: str) -> tuple[str, str]:
    """Its text, with plain newlines, and the name of its encoding."""
    # Its zeros are valid UTF-8 too, so UTF-16 with no byte-order mark would never get its turn.
    encodings = _UNMARKED if data[1:200:2].count(0) > len(data[:200]) / 4 else _ENCODINGS
    # With no sample to judge, the first encoding that fits wins. Judged by its looks, a sound
    # "5€" in UTF-8 loses to "5â‚¬", and "café" in Windows-1252 to two Chinese characters.
    match = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=list(encodings), preemptive_behaviour=False
    ).best()
    text = str(match or "").replace("\ufeff", "").rstrip("\x1a\0")
    if match is None or text.count("\0") > len(text) / 20:  # it is no text
        raise LabError(
            f"{name} is in a text encoding that is damaged or unknown. Save it as UTF-8."
        )
    return re.sub(r"(?<!\r)\r+\n", "\n", text).replace("\r", "\n"), encodings[match.encoding]
