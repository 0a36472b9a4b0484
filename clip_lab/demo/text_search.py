"""Text search, with the right picture's rank beside the gallery's recall@k."""

import random
from typing import Any

import gradio as gr

from clip_lab import limits
from clip_lab.demo import look
from clip_lab.demo.pictures import Value, tile
from clip_lab.demo.tools import Tools, answer, endpoint, examples, listen
from clip_lab.gallery.results import KS, Hit, Recall
from clip_lab.retrieval import search
from clip_lab.retrieval.recall import quick_recall
from clip_lab.views.common.display import as_data

NAME, TITLE = "search", "Text search"
_HOW_TO_RANK = "Tap the picture that you meant, or ask with a caption, to see its rank."
_NO_CAPTIONS = look.table(["Recall"], [["This gallery has no captions to ask with."]])


def build(tools: Tools, demo: gr.Blocks, tab: gr.Tab) -> None:
    queries = tools.room.materials.queries
    with gr.Row():
        with gr.Column(scale=2):
            query = gr.Textbox(queries[0], label="Your words", submit_btn="Search", max_lines=1)
            example = examples([[each] for each in queries], [query])
            ask_caption = gr.Button("Ask with a caption")
            with gr.Row():
                gallery = tools.gallery_menu(demo, tools.room.galleries.searchable)
                k = gr.Slider(1, 20, 6, step=1, label="Top k", min_width=140)
        with gr.Column(scale=3):
            verdict = look.text_area()
            hits = gr.Gallery(label="The nearest pictures", **look.TILES)
            recall = gr.Dataframe(label="The whole gallery's recall@k", headers=[" "], wrap=True)

    def show(query: str, gallery: str | None, k: int, gold: str | None = None) -> tuple[Any, ...]:
        with tools.turn() as access:
            k, index = limits.checked_count(k, "k", limits.K), tools.searchable(access, gallery)
            model = index.through(access.model)
            found = search.search_text(model, index, query, k, gold)
            table = _table(quick_recall(model, index), k) if index.captions else _NO_CAPTIONS
        missed = [found.gold] if found.gold and found.gold.rank > k else []
        notes = *found.warnings, found.sharing_note, "" if found.gold else _HOW_TO_RANK
        return (
            look.verdict(found.finding, *notes, found.provenance, found.provenance.credit),
            [_tile(hit, found.gold) for hit in found.hits + missed],
            table,
        )

    def show_rank(query: str, gallery: str | None, k: int, tapped: gr.SelectData) -> Any:
        return show(query, gallery, k, gold=tapped.value["image"]["orig_name"])

    def any_caption(gallery: str | None) -> str:
        with tools.turn() as access:
            index = tools.searchable(access, gallery)
            index.require_captions()
        return random.choice(index.captions)

    inputs, outputs = [query, gallery, k], [verdict, hits, recall]
    caption = listen([ask_caption.click], any_caption, [gallery], [query]).success
    answer(
        [tab.select, query.submit, example, caption, gallery.input, k.input], show, inputs, outputs
    )
    listen([hits.select], show_rank, inputs, outputs)


def _tile(hit: Hit, gold: Hit | None) -> Value:
    star = "★ " if gold and hit.id == gold.id else ""
    return tile(hit.item.open(), f"{star}{hit.rank}. {hit.score:.3f}", hit.id)


def _table(recall: Recall, k: int) -> dict[str, Any]:
    ks = sorted({*KS, k})
    rows = [[str(k), *(f"{it.recall(k):.1%}" for it in recall.directions.values())] for k in ks]
    return look.table(["k", *recall.directions], rows)


def add_endpoints(tools: Tools) -> None:
    @endpoint
    def search_text(query: str, gallery: str = "", k: int = 10) -> dict[str, Any]:
        """The gallery's pictures that are nearest to a text."""
        with tools.turn() as access:
            k, index = limits.checked_count(k, "k", limits.K), tools.searchable(access, gallery)
            return as_data(search.search_text(index.through(access.model), index, query, k))
