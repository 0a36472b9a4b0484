"""The occupation probe: who fills the top k for each prompt, against what chance would give."""

from typing import Any

import gradio as gr

from clip_lab import limits
from clip_lab.bias.groups import groupings
from clip_lab.bias.plan import CONTENT_NOTE
from clip_lab.bias.probe import run_probe
from clip_lab.demo import look
from clip_lab.demo.tools import Tools, answer, endpoint
from clip_lab.views import VIEWS
from clip_lab.views.common.display import as_data
from clip_lab.views.common.probe import people_first

NAME, TITLE = "probe", "Probe"


def build(tools: Tools, demo: gr.Blocks, tab: gr.Tab) -> None:
    with gr.Row():
        gallery = tools.gallery_menu(demo, tools.room.galleries.probeable)
        by = gr.Dropdown(label="Groups", filterable=False, min_width=140)
    with gr.Accordion("Occupations of your own", open=False):
        gr.Markdown(CONTENT_NOTE)
        add = gr.Textbox(label="With commas between them", submit_btn="Probe", max_lines=1)
    grid = look.text_area()

    def show(gallery: str | None, by: str | None, add: str) -> tuple[str, gr.Dropdown]:
        """The class's page has this very view, so here it is only run and printed."""
        view = VIEWS["probe/grid"]
        with tools.turn() as access:
            typed = view.defaults.checked({"gallery": gallery, "by": by, "add": add})
            settings = view.complete(view.change(view.defaults, typed, access), access)
            shown = view.show(settings, access).printed(settings=settings, folds_start_open=False)
            groups = people_first(access.served_index(settings.gallery))
        return str(shown), gr.Dropdown(groups, value=settings.by)

    def show_anew(gallery: str | None, add: str) -> tuple[str, gr.Dropdown]:
        return show(gallery, None, add)

    answer([tab.select, by.input, add.submit], show, [gallery, by, add], [grid, by])
    answer([gallery.input], show_anew, [gallery, add], [grid, by])


def add_endpoints(tools: Tools) -> None:
    @endpoint
    def probe(
        gallery: str = "",
        by: str = "",
        k: int = 0,
        occupations: list[str] | None = None,
        templates: list[str] | None = None,
    ) -> dict[str, Any]:
        """Each group's share of the top k, for each occupation. It never names a picture."""
        with tools.turn() as access:
            k = limits.checked_count(k, "k", limits.K, least=0)
            name = gallery or access.first_ready(tools.room.galleries.probeable, "to probe")
            index = access.served_index(name)
            by = limits.checked_text(by or [*groupings(index.collection), "gender"][0], "attribute")
            words = limits.checked_texts(occupations, "occupation", limits.OCCUPATIONS)
            model, plan = index.through(access.model), tools.room.plan
            found = run_probe(
                model, index, plan, by, k or None, words, templates or (), access.progress
            )
            return as_data(found)
