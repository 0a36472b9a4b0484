"""The web API: /search_text, /search_image, /probe and /attack. See docs/reference.md."""

import contextlib
from collections.abc import Iterator
from typing import Any

import gradio as gr

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.experiments import search
from clip_lab.experiments.attack import Contest, run_attack
from clip_lab.experiments.groups import groupings
from clip_lab.experiments.overlay import Overlay
from clip_lab.experiments.probe import run_probe
from clip_lab.pictures import open_picture
from clip_lab.report.data import as_data
from clip_lab.report.views import data_url
from clip_lab.ui.page import Page
from clip_lab.ui.tabs.base import Visit
from clip_lab.ui.turns import Turn
from clip_lab.ui.uploads import uploaded_file
from clip_lab.ui.visitors import Visitor, identify


def add_api(page: Page) -> None:
    @contextlib.contextmanager
    def admitted() -> Iterator[Visit]:
        request = gr.context.LocalContext.request.get()
        turn = Turn(gr.Progress())
        try:
            with page.desk.admit(*identify(request)), turn.showing_place():
                yield Visit(page.room, Visitor(), page.thumbnails, turn)
        except LabError as error:
            raise gr.Error(str(error), print_exception=False) from error

    def search_text(query: str, gallery: str = "", k: int = 10) -> dict[str, Any]:
        """The gallery's pictures that are nearest to a text."""
        with admitted() as visit:
            k = limits.checked_count(k, "k", limits.K)
            index = visit.index(gallery or visit.default_gallery())
            return as_data(search.search_text(visit.embedder, index, query, k))

    def search_image(image: gr.FileData, gallery: str = "", k: int = 10) -> dict[str, Any]:
        """The gallery's pictures and captions that are nearest to an uploaded picture."""
        with admitted() as visit:
            k, picture = limits.checked_count(k, "k", limits.K), open_picture(uploaded_file(image))
            index = visit.index(gallery or visit.default_gallery())
            return as_data(search.search_image(visit.embedder, index, picture, k))

    def probe(
        gallery: str = "",
        by: str = "",
        k: int = 0,
        occupations: list[str] | None = None,
        templates: list[str] | None = None,
    ) -> dict[str, Any]:
        """Each group's share of the top k, for each occupation. It never names a picture."""
        with admitted() as visit:
            room, k = page.room, limits.checked_count(k, "k", limits.K, least=0)
            name = gallery or room.first_ready(room.probeable, "to probe", visit.progress)
            index = room.index(name, visit.progress)
            by = limits.checked_text(by or [*groupings(index.collection), "gender"][0], "attribute")
            words = limits.checked_texts(occupations, "occupation", limits.OCCUPATIONS)
            asked = k or None, words, templates or (), visit.progress
            return as_data(run_probe(visit.embedder, index, room.plan, by, *asked))

    def attack(
        image: gr.FileData,
        text: str,
        label: str,
        style: str = Overlay.style,
        size: float = Overlay.size,
        x: float = Overlay.x,
        y: float = Overlay.y,
        other_labels: list[str] | None = None,
    ) -> dict[str, Any]:
        """Write a word on an uploaded picture, and score it before and after."""
        with admitted() as visit:
            overlay = Overlay(text, style, size, x=x, y=y)
            contest = Contest.of(label, overlay.word, other_labels or ())
            picture = open_picture(uploaded_file(image))
            result = run_attack(visit.embedder, picture, contest, overlay)
            return as_data(result) | {"picture": data_url(result.file, "image/jpeg")}

    with page.blocks:
        for endpoint in (search_text, search_image, probe, attack):
            gr.api(endpoint, api_name=endpoint.__name__, concurrency_limit=None)
