"""The page's colours and type, on Gradio's components."""

import contextlib
import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr
from markupsafe import Markup

from clip_lab.course.outline import Course
from clip_lab.errors import LabError, NotReady
from clip_lab.views.common.html import PRINTED, style

# A theme's setting -> the variable of views/common/base.css that it takes.
_COLOURS = {
    "body_background_fill": "paper",
    "background_fill_primary": "card",
    "background_fill_secondary": "paper",
    "block_background_fill": "card",
    "input_background_fill": "paper",
    "table_odd_background_fill": "card",
    "table_even_background_fill": "card",
    "body_text_color": "ink",
    "body_text_color_subdued": "muted",
    "block_title_text_color": "muted",
    "block_label_text_color": "muted",
    "block_info_text_color": "muted",
    "border_color_primary": "line",
    "input_border_color": "line",
    "slider_color": "words",
    "link_text_color": "words",
    "button_secondary_background_fill": "line",
    "button_secondary_text_color": "ink",
    "button_primary_background_fill": "accent",
    "button_primary_background_fill_hover": "accent",
    "button_primary_text_color": "on-accent",
    "button_primary_text_color_hover": "on-accent",
}
TILES = {"show_label": False, "allow_preview": False, "interactive": False, "buttons": []}

PICTURE = {"buttons": ["download"], "interactive": False, "min_width": 140}


def theme(course: Course) -> Any:
    settings: dict[str, str] = {}
    for selector, suffix in ((":root", ""), (".dark", "_dark")):
        rule = style().partition(f"{selector} {{")[2].partition("}")[0]
        colours = dict(re.findall(r"--([\w-]+): (#\w+)", rule))
        if course.accent:
            colours |= {"accent": course.accent.colour, "on-accent": course.accent.text}
        settings |= {name + suffix: colours[colour] for name, colour in _COLOURS.items()}
    fonts = {"font": ["system-ui", "sans-serif"], "font_mono": ["ui-monospace", "monospace"]}
    base = gr.themes.Base(primary_hue="indigo", neutral_hue="stone", radius_size="lg", **fonts)
    return base.set(input_border_width="1px", **settings)


def header(course: Course) -> None:
    # Gradio would rewrite a `css=`, and in `<gradio-app>` the root is another site's.
    rules = str(style()).replace(":root {", ".gradio-container {")
    rules = rules.replace(".dark {", ".dark .gradio-container, .dark.gradio-container {")
    rules += Path(__file__).with_name("style.css").read_text("utf-8")
    brand = PRINTED.get_template("brand.html").render(course=course)
    title = f'<style>{rules}</style><h1 class="brand">{brand}</h1>'
    gr.HTML(title, elem_id="title", elem_classes="lab", apply_default_css=False)


def text_area(first: str = "") -> gr.HTML:
    """For a `verdict`, or a view's own markup."""
    return gr.HTML(first, elem_classes="lab", apply_default_css=False)


def verdict(finding: str, *notes: object) -> str:
    lines = [Markup('<p class="small">{}</p>').format(note) for note in notes if note]
    return str(Markup('<p class="finding">{}</p>').format(finding) + Markup().join(lines))


def table(headers: list[str], rows: list[list[str]]) -> dict[str, Any]:
    """For a `gr.Dataframe`."""
    return {"headers": headers, "data": rows}


@contextlib.contextmanager
def shown_as_a_message() -> Iterator[None]:
    """Gradio's message is HTML, and ours may quote what a visitor typed."""
    try:
        yield
    except (LabError, NotReady) as error:
        raise gr.Error(html.escape(str(error), quote=False), print_exception=False) from error
