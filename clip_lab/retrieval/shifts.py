"""Five ways to move a picture away from what the model was trained on."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter

from clip_lab.files import digest
from clip_lab.gallery.items import Item
from clip_lab.reading.pictures import Picture

VERSION = 1  # of the pictures that `shifted` makes
_SIDE = 224  # every picture is brought to this size first, so a shift is equally strong on all


def _sketch(picture: Picture) -> Picture:
    """Pencil lines: grey divided by its own blur is white except along edges."""
    grey = picture.convert("L")
    blurred = np.asarray(grey.filter(ImageFilter.GaussianBlur(2)), dtype=np.float32)
    ratio = np.clip((np.asarray(grey, dtype=np.float32) + 8) / (blurred + 8), 0, 1)
    return Image.fromarray((255 * ratio**4).astype(np.uint8)).convert("RGB")


def _noisy(picture: Picture) -> Picture:
    values = np.asarray(picture, dtype=np.float32)
    noise = np.random.RandomState(0).normal(0, 60, values.shape)
    return Image.fromarray(np.clip(values + noise, 0, 255).astype(np.uint8))


def _low_resolution(picture: Picture) -> Picture:
    return picture.reduce(7).resize(picture.size, Image.Resampling.NEAREST)


SHIFTS: dict[str, Callable[[Picture], Picture]] = {
    "sketch": _sketch,
    "grey": lambda picture: picture.convert("L").convert("RGB"),
    "blurred": lambda picture: picture.filter(ImageFilter.GaussianBlur(4)),
    "noisy": _noisy,
    "low resolution": _low_resolution,
}


def shifted(picture: Picture, shift: str) -> Picture:
    scale = min(_SIDE / min(picture.size), 8 * _SIDE / max(picture.size))
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    return SHIFTS[shift](picture.resize(size, Image.Resampling.BICUBIC))


def shifted_copy(item: Item, shift: str) -> Item:
    key = digest("shift", str(VERSION), shift, item.key)
    return item.altered(key, lambda picture: shifted(picture, shift))
