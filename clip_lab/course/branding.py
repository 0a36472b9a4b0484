"""A course's own colour and logo."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import resvg_py
from PIL import Image, ImageColor, ImageOps

from clip_lab import limits
from clip_lab.errors import LabError, first_line
from clip_lab.reading.text_files import read_text
from clip_lab.views.common.html import data_url

_LOGO_SIZE = (240, 80)
_SVG_BYTES = 2**20


@dataclass(frozen=True)
class Accent:
    """It only ever fills or underlines, so that any colour leaves the page readable."""

    colour: str
    text: str  # on it: black or white, whichever has more contrast

    @classmethod
    def read(cls, value: object) -> "Accent":
        name = limits.checked_text(value, "accent", 30)
        try:
            red, green, blue, *_ = ImageColor.getrgb(name)
        except ValueError:
            raise LabError(f'“{name}” is no colour. Write one such as "#8c1515".') from None
        shares = np.clip([red, green, blue], 0, 255) / 255
        linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
        is_light = linear @ (0.2126, 0.7152, 0.0722) > 0.179  # by WCAG's contrast ratio
        colour = "#" + bytes(np.round(255 * shares).astype(np.uint8)).hex()
        return cls(colour, "#000000" if is_light else "#ffffff")


@dataclass(frozen=True)
class Logo:
    png: bytes  # small, and without the file's metadata

    @property
    def url(self) -> str:
        return data_url(self.png, "image/png")

    @classmethod
    def read(cls, path: Path) -> "Logo":
        if not path.is_file():
            raise LabError(f"There is no file {path.name}. A path starts from the course file.")
        try:
            with Image.open(_drawn(path) if path.suffix.lower() == ".svg" else path) as image:
                small = ImageOps.exif_transpose(image).convert("RGBA")
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise LabError(
                f"{path.name} cannot be read as a picture: {first_line(error)}."
            ) from error
        small.thumbnail(_LOGO_SIZE)
        small.info.clear()
        small.save(file := io.BytesIO(), "PNG", optimize=True)
        return cls(file.getvalue())


def _drawn(path: Path) -> io.BytesIO:
    return io.BytesIO(
        bytes(resvg_py.svg_to_bytes(read_text(path, _SVG_BYTES), height=_LOGO_SIZE[1]))
    )
