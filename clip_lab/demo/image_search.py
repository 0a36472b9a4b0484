"""Reverse image search: the pictures and the captions that are nearest to an upload."""

from typing import Any

import gradio as gr

from clip_lab import limits
from clip_lab.demo import look
from clip_lab.demo.pictures import DRAWINGS, REAR_CAMERA, Value, tile
from clip_lab.demo.tools import Tools, answer, endpoint, examples, listen
from clip_lab.errors import LabError
from clip_lab.reading.pictures import Picture
from clip_lab.retrieval import search
from clip_lab.retrieval.match import match_all
from clip_lab.views.common.display import as_data

NAME, TITLE = "image", "Image search"
_HEADERS = ["The nearest captions", "Cosine"]


def find(tools: Tools, picture: Picture, gallery: str | None, k: int) -> search.ImageSearch:
    with tools.turn() as access:
        k, index = limits.checked_count(k, "k", limits.K), tools.searchable(access, gallery)
        return search.search_image(index.through(access.model), index, picture, k)


def build(tools: Tools, demo: gr.Blocks, tab: gr.Tab) -> None:
    with gr.Row():
        with gr.Column(scale=2):
            photo = gr.Image(label="Your photo", webcam_options=REAR_CAMERA, height=260)
            drawing = gr.Textbox(visible="hidden")
            chosen = examples([["zebra"], ["pizza"], ["tractor"]], [drawing], label=DRAWINGS)
            with gr.Row():
                gallery = tools.gallery_menu(demo, tools.room.galleries.searchable)
                k = gr.Slider(1, 20, 6, step=1, label="Top k", min_width=140)
        with gr.Column(scale=3):
            verdict = look.text_area(look.verdict("Which pictures lie nearest to yours?"))
            hits = gr.Gallery(label="The nearest pictures", **look.TILES)
            captions = gr.Dataframe(headers=_HEADERS, wrap=True)

    def show(photo: Value | None, gallery: str | None, k: int) -> tuple[Any, ...]:
        if not photo:
            return look.verdict("Add a photo, or tap an example."), [], look.table(_HEADERS, [])
        found = find(tools, tools.photos.read(photo), gallery, k)
        return (
            look.verdict(found.finding, found.provenance, found.provenance.credit),
            [tile(hit.item.open(), f"{hit.rank}. {hit.score:.3f}") for hit in found.hits],
            look.table(_HEADERS, [[hit.caption, f"{hit.score:.3f}"] for hit in found.captions]),
        )

    example = listen([chosen], tools.photos.drawing, [drawing], [photo]).success
    events = [tools.on_new_photo(photo), example, gallery.input, k.input]
    answer(events, show, [photo, gallery, k], [verdict, hits, captions])


def add_endpoints(tools: Tools) -> None:
    @endpoint
    def search_image(image: gr.FileData, gallery: str = "", k: int = 10) -> dict[str, Any]:
        """The gallery's pictures and captions that are nearest to an uploaded picture."""
        return as_data(find(tools, tools.photos.read(image), gallery, k))

    @endpoint
    def match(images: list[gr.FileData], texts: list[str]) -> dict[str, Any]:
        """Each uploaded picture's cosine with each sentence: a row a picture."""
        with tools.turn() as access:
            for what, given in (("pictures", images), ("sentences", texts)):
                if not (isinstance(given, list) and 0 < len(given) <= limits.MATCHED):
                    raise LabError(f"Send a list of 1 to {limits.MATCHED} {what}.")
            named = [(f"picture {n}", tools.photos.read(it)) for n, it in enumerate(images, 1)]
            return as_data(match_all(access.model, named, texts))
