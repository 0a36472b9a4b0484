"""A view's settings <-> its query string, so that a link outlives the server."""

import functools
import os
import re
import urllib.parse
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import segno

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.report.embed import embed_code
from clip_lab.ui.classroom import OWN_GALLERY

Settings = dict[str, Any]
UPLOAD = "(upload)"  # in place of a picture's id


@dataclass(frozen=True)
class Field:
    """One setting. Links, taps and text boxes are all untrusted, and all pass through `parse`."""

    default: Any
    parse: Callable[[Any, str], Any]  # (value, the setting's name) -> value, or a LabError
    in_link: bool = True


def text(default: str = "", most: int = limits.PROMPT_CHARACTERS, needed: bool = False) -> Field:
    """None always asks for the example; a blank does too, unless the text is `needed`."""

    def parse(value: Any, name: str) -> str:
        is_blank = value is None or (isinstance(value, str) and not (needed or value.strip()))
        return "" if is_blank else limits.checked_text(value, name, most)

    return Field(default, parse)


def count(default: int, most: int, least: int = 1) -> Field:
    return Field(default, lambda value, name: limits.checked_count(value, name, most, least))


def number(default: float, low: float, high: float) -> Field:
    return Field(
        default, lambda value, name: round(limits.checked_number(value, name, low, high), 3)
    )


def choice(*choices: str | Iterable[str]) -> Field:
    """The first is the default."""
    names = [name for each in choices for name in ([each] if isinstance(each, str) else each)]
    return Field(names[0], lambda value, name: limits.checked_choice(value, name, names))


def is_private(settings: Settings) -> bool:
    return settings.get("gallery") == OWN_GALLERY or settings.get("picture") == UPLOAD


def query_string(tab: str, fields: Mapping[str, Field], settings: Settings) -> str:
    # What is left of a private view tells whoever follows the link that the upload is missing.
    hidden = ("picture", "gold", "label") if settings.get("gallery") == OWN_GALLERY else ()
    changed = {
        name: value
        for name, value in settings.items()
        if fields[name].in_link and value != fields[name].default and name not in hidden
    }
    return "?" + urllib.parse.urlencode({"tab": tab, **changed})


@dataclass(frozen=True)
class Share:
    link: str
    embed: str
    qr_code: str  # a data URL; empty if the link is too long for one


@functools.lru_cache(256)
def share(page: str, query: str) -> Share:
    """`page` is the address that the visitor's browser reports."""
    if host := os.environ.get("SPACE_HOST"):
        page = f"https://{host.partition(',')[0].strip()}/"
    if not re.fullmatch(r"https?://[^\s?#]{1,300}", page):
        raise LabError("The page's address could not be read, so there is no link to share.")
    try:
        qr_code = segno.make(page + query, error="l").svg_data_uri(border=4, light="white")
    except segno.DataOverflowError:
        qr_code = ""
    return Share(page + query, embed_code(f"{page}{query}&embed=1"), qr_code)
