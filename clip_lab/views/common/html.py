"""Results -> HTML, through templates that escape everything they are given."""

import base64
import json
import re
from pathlib import Path
from typing import Any

import jinja2
import jinja2.ext
from markupsafe import Markup

from clip_lab.gallery.items import Item
from clip_lab.gallery.labels import readable
from clip_lab.gallery.results import KS
from clip_lab.measures.ranking import TIE_RULE
from clip_lab.model import heat_map
from clip_lab.prompts import article
from clip_lab.reading.pictures import Picture, encoded, fitted
from clip_lab.views.common.heat import glowing

_HERE = Path(__file__).parent
STYLESHEETS = sorted(_HERE.parent.glob("*/*.css"), key=lambda it: (it != _HERE / "base.css", it))
THUMBNAIL_SIDE = 240


def data_url(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def inline(picture: Picture, side: int = THUMBNAIL_SIDE) -> str:
    """At about that size. Dividing by a whole number is five times as quick as resampling."""
    factor = round(max(picture.size) / side)
    smaller = picture.reduce(factor) if factor > 1 else fitted(picture, side)
    return data_url(encoded(smaller, quality=80), "image/jpeg")


def inline_item(item: Item) -> str:
    return inline(item.open())


def _tap(**changes: Any) -> Markup:
    """The attribute that makes a tap change these settings; see web/static/controls.js."""
    return Markup('data-set="{}"').format(json.dumps(changes))


def style() -> Markup:
    """For a file that has to stand alone."""
    return Markup("\n".join(path.read_text("utf-8") for path in STYLESHEETS))


class _WithMacros(jinja2.ext.Extension):
    """A template can call the macros of parts, controls and chance.html without importing them."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        used = [
            each
            for each in ("parts", "controls", "chance")
            if re.search(rf"\b{each}\.\w+\(", source)
        ]
        return "".join(f'{{% import "{it}.html" as {it} with context %}}' for it in used) + source


def environment(*folders: Path) -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, _HERE, _HERE.parent]),
        extensions=[_WithMacros],
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters.update(
        percent=lambda share, places=0: f"{share:.{places}%}",
        fixed=lambda number, places=3: f"{number:.{places}f}".replace("-", "−"),
        signed=lambda number, places=3: f"{number:+.{places}f}".replace("-", "−"),
        grouped=lambda count: f"{count:,}",
        readable=readable,
        words=lambda by: readable(by).replace(",", " × "),
        inline=inline,
        article=article,
        glowing=glowing,
        number=lambda value: f"{value:g}" if isinstance(value, float) else value,
    )
    made.globals.update(
        tap=_tap,
        style=style,
        src=inline_item,  # gives a picture's address
        strip_src=None,  # and, where there is a server, that of several in one file
        live=False,  # true on the page
        is_kept=False,  # true in a journal, whose entries leave the methods out
        folds_start_open=True,  # where there is nothing to tap, as on paper
        KS=KS,
        TIE_RULE=TIE_RULE,
        MAP_CAUTION=heat_map.CAUTION,
    )
    return made


PRINTED = environment()


def in_a_cell(body: str) -> str:
    return f'<div class="lab in-notebook"><style>{style()}</style>{body}</div>'
