"""Text search, with gold's rank beside the gallery's recall."""

from typing import ClassVar

import gradio as gr

from clip_lab import limits
from clip_lab.experiments import presets
from clip_lab.experiments.recall import measure_recall
from clip_lab.experiments.search import search_text
from clip_lab.ui import links
from clip_lab.ui.links import Field, Settings
from clip_lab.ui.tabs import components
from clip_lab.ui.tabs.base import Controls, Tab, Visit, changed


class SearchTab(Tab):
    id = "search"
    title = "Search"
    fields: ClassVar[dict[str, Field]] = {
        "gallery": links.text(),
        "query": links.text(most=limits.QUERY_CHARACTERS, needed=True),
        "k": links.count(5, limits.K),
        "gold": links.text(most=1000),
    }

    def build(self) -> Controls:
        with gr.Row(elem_classes="ask"):
            query = components.text_box("Describe a picture", limits.QUERY_CHARACTERS)
            button = components.primary_button("Search")
        return Controls({"query": query}, (query.submit, button.click))

    def presets(self, visit: Visit) -> list[Settings]:
        return [{}, *({"query": query} for query in presets.QUERIES)]

    def change(self, before: Settings, changes: Settings, visit: Visit) -> Settings:
        is_new = changed(before, changes, "gallery", "query")
        return before | ({"gold": ""} if is_new else {}) | changes

    def complete(self, settings: Settings, visit: Visit) -> Settings:
        gallery = settings["gallery"] or visit.default_gallery()
        query = settings["query"] or presets.opening_query(visit.index(gallery))
        return settings | {"gallery": gallery, "query": query}

    def toolbar(self, settings: Settings, visit: Visit) -> str:
        index = visit.ready_index(settings["gallery"])
        return visit.render(
            "search_bar.html",
            settings=settings,
            galleries=visit.with_own(visit.room.searchable()),
            queries=presets.QUERIES,
            captions=presets.gallery_captions(index) if index else [],
        )

    def result(self, settings: Settings, visit: Visit) -> str:
        index, embedder = visit.index(settings["gallery"]), visit.embedder
        found = search_text(embedder, index, settings["query"], settings["k"], settings["gold"])
        recall = measure_recall(embedder, index) if index.captions else None
        return visit.render("text_search.html", found=found, recall=recall)
