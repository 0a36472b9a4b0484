"""Results -> HTML, through templates that escape everything they are given."""

import base64
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from clip_lab.attacks import defences
from clip_lab.bias import one_axis
from clip_lab.gallery.items import Item
from clip_lab.gallery.labels import readable
from clip_lab.gallery.results import KS
from clip_lab.measures.ranking import TIE_RULE
from clip_lab.model import heat_map
from clip_lab.reading.pictures import Picture, encoded, fitted
from clip_lab.report import charts, plots

STYLESHEETS = [Path(__file__).with_name(name) for name in ("style.css", "pictures.css")]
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


def environment(*folders: Path) -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, Path(__file__).with_name("templates")]),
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
        number=lambda value: f"{value:g}" if isinstance(value, float) else value,
    )
    made.globals.update(
        tap=_tap,
        is_kept=False,  # true in a journal, whose entries leave the methods out
        check=None,  # the model's `SelfCheck`, on the page
        folds_start_open=True,  # where there is nothing to tap, as on paper
        plots=plots,
        charts=charts,
        KS=KS,
        TIE_RULE=TIE_RULE,
        DEFENCES=defences.DEFENCES,
        MAP_CAUTION=heat_map.CAUTION,
        AXIS_CAUTION=one_axis.CAUTION,
    )
    return made


_PRINTED = environment()


def style() -> Markup:
    """For a file that has to stand alone."""
    return Markup("\n".join(path.read_text("utf-8") for path in STYLESHEETS))


def render(template: str, src: Callable[[Item], str] = inline_item, **values: Any) -> str:
    """A view with nothing to tap, whose pictures travel inside it."""
    return _PRINTED.get_template(template).render(src=src, live=False, **values)
