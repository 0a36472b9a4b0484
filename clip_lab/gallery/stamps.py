"""The Tux Paint stamps: photo cut-outs, each with a caption in many languages."""

import dataclasses
import functools
from pathlib import Path

from PIL import Image

from clip_lab.errors import LabError
from clip_lab.files import content_hashes, digest
from clip_lab.gallery.items import Collection, Item
from clip_lab.gallery.labels import tidy
from clip_lab.gallery.recipes import Recipe
from clip_lab.gallery.rows import joined
from clip_lab.reading.pictures import Picture, open_picture
from clip_lab.reading.visibility import DARK_GROUND, is_lost_on_white

_SMALLEST_SIDE = 110
_DRAWINGS = frozenset({"cartoon", "symbols"})


def load_stamps(recipe: Recipe) -> Collection:
    folder = Path(recipe.path)
    names = [
        path.relative_to(folder).as_posix()
        for path in sorted(folder.rglob("*.png"))
        if _DRAWINGS.isdisjoint(path.parts) and _is_usable(path)
    ]
    if not names:
        raise LabError(
            "The Tux Paint stamps are not installed. On Debian and Ubuntu they are the "
            "package tuxpaint-stamps-default."
        )
    items = []
    for name, content in content_hashes(folder, names).items():
        text = (folder / name).with_suffix(".txt").read_text("utf-8", errors="replace")
        caption, *lines = text.splitlines() or [""]
        translations = {
            language.removesuffix("_CN"): tidy(translated)
            for language, _, translated in (line.partition(".utf8=") for line in lines)
            if translated.strip()
        }
        if caption.strip() and isinstance(content, str):
            ground = _ground_of(folder / name)
            opener = functools.partial(_on_a_square, folder / name, ground)
            key = digest("stamp" if ground == "white" else "stamp on dark", content)
            items.append(Item(name, key, opener, (tidy(caption),), translations=translations))
    return dataclasses.replace(joined(recipe, items), notes=())  # not the user's


def _is_usable(path: Path) -> bool:
    with Image.open(path) as image:
        return max(image.size) >= _SMALLEST_SIDE and path.with_suffix(".txt").is_file()


def _ground_of(path: Path) -> str:
    with Image.open(path) as image:
        return DARK_GROUND if is_lost_on_white(image) else "white"


def _on_a_square(path: Path, ground: str) -> Picture:
    """A cut-out fills its frame; a square keeps it from being cropped or squashed."""
    stamp = open_picture(path, path.name)
    side = round(max(stamp.size) * 1.08)
    square = Image.new("RGB", (side, side), ground)
    square.paste(stamp, ((side - stamp.width) // 2, (side - stamp.height) // 2))
    return square
