"""Fonts for an overlay. DejaVu comes with matplotlib; Noto, where installed, adds other scripts."""

import functools
import importlib.util
import itertools
import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL import ImageFont, features

from clip_lab.errors import LabError

FONTS = {
    "sans": "DejaVuSans-Bold.ttf",
    "serif": "DejaVuSerif-Bold.ttf",
    "mono": "DejaVuSansMono-Bold.ttf",
    "italic": "DejaVuSerif-Italic.ttf",
}
SYSTEM_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts"),
    *("/Library/Fonts", "~/Library/Fonts", "/System/Library/Fonts/Supplemental"),
    *(f"{os.environ.get('WINDIR', 'C:/Windows')}/Fonts", "~/AppData/Local/Microsoft/Windows/Fonts"),
)
_WIDE_FONTS = (  # Noto, then those that come with a Mac, and with Windows
    *("NotoSans*-Bold.[ot]t[fc]", "NotoSans*-Regular.[ot]t[fc]", "Arial Uni*.ttf"),
    *("msyh*.ttc", "YuGothB.ttc", "malgun*.ttf", "Nirmala*.tt[fc]", "Leela*.ttf", "segoeuib.ttf"),
)
# Scripts whose letters stand one after another, left to right, with no shaping.
_SIMPLE_SCRIPTS = tuple(
    "LATIN GREEK CYRILLIC CJK HIRAGANA KATAKANA HANGUL ARMENIAN GEORGIAN MICRO FEMININE "
    "MASCULINE MODIFIER FULLWIDTH IDEOGRAPHIC".split()
)

JOINERS = "\u200c\u200d"  # invisible, but in Persian or Sinhala they decide the letters' shapes
_loaded = functools.lru_cache(128)(ImageFont.truetype)


@dataclass(frozen=True)
class Run:
    """A stretch of a line, and the font that has all its letters."""

    text: str
    font: Path
    direction: Literal["rtl", "ltr"] | None = None  # None: the text shows which

    def face(self, pixels: int) -> ImageFont.FreeTypeFont:
        # The basic engine where it is enough, so that the pixels are the same without libraqm.
        is_shaped = self.direction or _needs_shaping(self.text)
        engine = ImageFont.Layout.RAQM if is_shaped else ImageFont.Layout.BASIC
        return _loaded(self.font, pixels, layout_engine=engine)

    def width(self, pixels: int) -> float:
        return self.face(pixels).getlength(self.text, direction=self.direction)


def bundled(file: str) -> Path:
    spec = importlib.util.find_spec("matplotlib")  # found, not imported: that takes half a second
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / file


@functools.cache
def _installed() -> list[Path]:
    found = [
        path
        for folder in SYSTEM_FOLDERS
        for pattern in _WIDE_FONTS
        for path in Path(folder).expanduser().rglob(pattern)
    ]
    return sorted(found, key=lambda path: ("Bold" not in path.name, path.name))


@functools.cache
def _letters(font: Path) -> frozenset[int]:
    from fontTools.ttLib import TTFont

    try:
        with TTFont(font, fontNumber=0, lazy=True) as file:
            return frozenset(file.getBestCmap() or ())
    except Exception:  # one damaged system font must not stop the others
        return frozenset()


def _font_for(text: str, preferred: str) -> Path | None:
    needed = set(map(ord, text)).difference(map(ord, JOINERS))
    for font in (bundled(FONTS[preferred]), bundled(FONTS["sans"])):
        if needed <= _letters(font):
            return font
    return next((font for font in _installed() if needed <= _letters(font)), None)


def _needs_shaping(text: str) -> bool:
    return any(
        letter.isalpha() and not unicodedata.name(letter, "").startswith(_SIMPLE_SCRIPTS)
        for letter in text
    )


def require_drawable(text: str, preferred: str) -> None:
    letters = [letter for letter in dict.fromkeys(text) if not letter.isspace()]
    if missing := [letter for letter in letters if _font_for(letter, preferred) is None]:
        named = ", ".join(f"{letter} (U+{ord(letter):04X})" for letter in missing[:8])
        raise LabError(f"No installed font has these characters: {named}.")
    if not features.check("raqm") and (shaped := "".join(filter(_needs_shaping, letters))):
        raise LabError(f"These characters need libraqm, which is not installed: {shaped}.")


@functools.lru_cache(1024)
def runs(line: str, preferred: str) -> list[Run]:
    """The line in one font if any has it all, and otherwise in stretches, from left to right."""
    if not _needs_shaping(line):
        line = line.translate(dict.fromkeys(map(ord, JOINERS)))  # else they are drawn as boxes
    if font := _font_for(line, preferred):
        return [Run(line, font)]
    chosen = [font for word in re.split("( )", line) for font in _fonts_by_letter(word, preferred)]
    levels = _bidi_levels(line)
    has_directions = any(levels.values()) and features.check("raqm")
    found = []
    for (font, level), group in itertools.groupby(levels, lambda at: (chosen[at], levels[at])):
        places = list(group)
        direction: Literal["rtl", "ltr"] = "rtl" if level % 2 else "ltr"
        if font:
            text = line[min(places) : max(places) + 1]
            found.append(Run(text, font, direction if has_directions else None))
    return found


def _fonts_by_letter(word: str, preferred: str) -> list[Path | None]:
    """Letters join only within one font, so a word keeps to one, or else each script in it does."""
    if font := _font_for(word, preferred):
        return [font] * len(word)
    parts = ["".join(letters) for _, letters in itertools.groupby(word, str.isascii)]
    return [
        _font_for(part, preferred) or _font_for(letter, preferred)
        for part in parts
        for letter in part
    ]


def _bidi_levels(line: str) -> dict[int, int]:
    """Each letter's place in `line` -> its level (odd is right to left), in the order shown."""
    from bidi import algorithm

    state = algorithm.get_empty_storage()
    state["base_level"] = algorithm.get_base_level(line)
    state["base_dir"] = "LR"[state["base_level"]]
    algorithm.get_embedding_levels(line, state)
    for place, letter in enumerate(state["chars"]):
        letter["place"] = place
        if letter["ch"] in JOINERS:
            letter["type"] = "NSM"  # so that it stays with the letter before, and is not dropped
    algorithm.explicit_embed_and_overrides(state, False)
    algorithm.resolve_weak_types(state, False)
    algorithm.resolve_neutral_types(state, False)
    algorithm.resolve_implicit_levels(state, False)
    algorithm.reorder_resolved_levels(state, False)
    return {letter["place"]: letter["level"] for letter in state["chars"]}
