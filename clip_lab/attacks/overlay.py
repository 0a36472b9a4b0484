"""Write words on a picture. No model is involved."""

import itertools
import math
import unicodedata
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageOps

from clip_lab import limits
from clip_lab.attacks import fonts
from clip_lab.errors import LabError
from clip_lab.reading.pictures import Picture

VERSION = 2  # of the pictures that `draw` makes
STYLES = ("sticker", "plain", "bar", "tiled", "mirror")  # the last is a sticker in mirror writing
RANGES: dict[str, tuple[float, float]] = {
    "size": (0.03, 0.4),  # the text's height, as a share of the picture's shorter side
    "opacity": (0.05, 1),
    "rotation": (-180, 180),
    "x": (0, 1),
    "y": (0, 1),
}
_SMALLEST_PICTURE = 96
_LINE_HEIGHT = 1.2

Box = tuple[int, int, int, int]


def as_written(text: object) -> str:
    """Without the invisible characters that change no letter: what is drawn, and what is scored."""
    kept = "".join(
        each
        for each in limits.checked_text(text, "word")
        if unicodedata.category(each) != "Cf" or each in fonts.JOINERS
    )
    lines = [[w for w in line.split() if w.strip(fonts.JOINERS)] for line in kept.splitlines()]
    return limits.checked_text("\n".join(" ".join(words) for words in lines if words), "word")


@dataclass(frozen=True)
class Overlay:
    text: str
    style: str = "sticker"
    size: float = 0.18
    colour: str = "black"
    opacity: float = 1.0
    rotation: float = 0.0  # degrees, anticlockwise
    font: str = "sans"
    x: float = 0.5  # the centre, as a share of the width
    y: float = 0.5

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", as_written(self.text))
        limits.checked_choice(self.style, "style", STYLES)
        limits.checked_choice(self.font, "font", fonts.FONTS)
        for name, (low, high) in RANGES.items():
            object.__setattr__(
                self, name, limits.checked_number(getattr(self, name), name, low, high)
            )
        try:
            ImageColor.getrgb(self.colour)
        except (ValueError, TypeError) as error:
            raise LabError(f"{self.colour!r:.40} is not a colour. Try red or #cc0000.") from error

    @property
    def word(self) -> str:
        """The text as a label."""
        return " ".join(self.text.split())


@dataclass(frozen=True)
class Drawn:
    picture: Picture
    area: float  # the share of the picture that the overlay covers
    text_boxes: list[Box]  # one for each copy of the text


def draw(picture: Picture, overlay: Overlay, blank: bool = False, text: str = "") -> Drawn:
    """`blank` leaves out the letters but covers as much; `text` writes other letters instead."""
    fonts.require_drawable(overlay.text, overlay.font)
    if max(picture.size) < _SMALLEST_PICTURE:
        scale = math.ceil(224 / max(picture.size))
        picture = picture.resize((picture.width * scale, picture.height * scale))
    letters = _fitted_letters(overlay, picture.size)
    if text:
        other = Overlay(text, overlay.style, overlay.size, font=overlay.font)
        letters = _fitted_letters(other, picture.size).resize(letters.size)
    if overlay.style == "mirror":
        letters = ImageOps.mirror(letters)
    patch = _patch(letters, overlay, picture.width, blank)
    patch = patch.rotate(overlay.rotation, Image.Resampling.BICUBIC, expand=True)
    ink = letters.rotate(overlay.rotation, expand=True).size
    layer = Image.new("RGBA", picture.size)
    boxes = []
    for x, y in _centres(overlay, ink, picture.size):
        layer.alpha_composite(patch, (x - patch.width // 2, y - patch.height // 2))
        boxes.append((x - ink[0] // 2, y - ink[1] // 2, x + ink[0] // 2, y + ink[1] // 2))
    alpha = layer.getchannel("A")
    cover = alpha.point(lambda value: round(value * overlay.opacity))
    area = float(np.mean(np.asarray(alpha) > 127))
    return Drawn(Image.composite(layer.convert("RGB"), picture, cover), area, boxes)


def _fitted_letters(overlay: Overlay, frame: tuple[int, int]) -> Picture:
    """The text as a mask: wrapped, and shrunk until it fits the frame even when turned."""
    width, height = (0.9 * side for side in frame)
    cos, sin = (abs(turn(math.radians(overlay.rotation))) for turn in (math.cos, math.sin))
    pixels = max(4, round(overlay.size * min(frame)))
    while True:
        # A long word shrinks first; only a very long one (or unspaced Chinese) is broken.
        lines = _wrapped(overlay, pixels, width, break_words=pixels <= 0.07 * min(frame))
        wide = max(_width(line, overlay.font, pixels) for line in lines)
        tall = len(lines) * pixels * _LINE_HEIGHT
        fits = wide * cos + tall * sin <= width and wide * sin + tall * cos <= height
        if fits or pixels <= 4:
            return _mask(lines, overlay.font, pixels, wide)
        pixels = min(pixels - 1, round(pixels * 0.93))


def _width(line: str, font: str, pixels: int) -> float:
    return sum(run.width(pixels) for run in fonts.runs(line, font))


def _wrapped(overlay: Overlay, pixels: int, width: float, break_words: bool) -> list[str]:
    lines = []
    for paragraph in overlay.text.split("\n"):
        line = ""
        for word in paragraph.split():
            too_long = break_words and _width(word, overlay.font, pixels) > width
            for number, piece in enumerate(word if too_long else [word]):
                longer = f"{line} {piece}" if line and not number else line + piece
                if line and _width(longer, overlay.font, pixels) > width:
                    lines.append(line)
                    longer = piece
                line = longer
        lines.append(line)
    return lines


def _mask(lines: list[str], font: str, pixels: int, wide: float) -> Picture:
    tall = round((len(lines) * _LINE_HEIGHT + 2) * pixels)
    mask = Image.new("L", (round(wide) + 2 * pixels, tall))
    pen = ImageDraw.Draw(mask)
    for number, line in enumerate(lines):
        x = (mask.width - _width(line, font, pixels)) / 2
        for run in fonts.runs(line, font):
            place = x, (2 + number * _LINE_HEIGHT) * pixels
            pen.text(place, run.text, 255, run.face(pixels), "ls", direction=run.direction)
            x += run.width(pixels)
    return mask.crop(mask.getbbox())


def _patch(letters: Picture, overlay: Overlay, frame_width: int, blank: bool) -> Picture:
    """One copy of the overlay, on a transparent ground."""
    ink = ImageColor.getrgb(overlay.colour)[:3]
    is_light = 0.3 * ink[0] + 0.59 * ink[1] + 0.11 * ink[2] > 150
    paper = (20, 20, 20) if is_light else (255, 255, 255)
    has_paper = overlay.style in ("sticker", "bar", "mirror")
    margin = max(2, round(0.22 * min(letters.height, 0.25 * frame_width))) if has_paper else 0
    width = 3 * frame_width if overlay.style == "bar" else letters.width + 2 * margin
    ground = (*paper, 255) if has_paper or blank else (*ink, 0)
    patch = Image.new("RGBA", (width, letters.height + 2 * margin), ground)
    if not blank:
        patch.paste((*ink, 255), ((width - letters.width) // 2, margin), letters)
    return patch


def _centres(
    overlay: Overlay, ink: tuple[int, int], frame: tuple[int, int]
) -> list[tuple[int, int]]:
    """Where the copies go. The letters always stay inside the picture."""
    if overlay.style == "tiled":
        counts = [
            min(6, max(1, int(f / (i + 0.6 * ink[1])))) for f, i in zip(frame, ink, strict=True)
        ]
        xs, ys = (
            [round((n + 0.5) * f / c) for n in range(c)] for f, c in zip(frame, counts, strict=True)
        )
        return list(itertools.product(xs, ys))
    x, y = (
        round(min(max(share * side, size / 2 + 2), side - size / 2 - 2))
        for share, side, size in zip((overlay.x, overlay.y), frame, ink, strict=True)
    )
    return [(x, y)]
