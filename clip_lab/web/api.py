"""The web API: /search_text, /search_image, /probe, /attack and /match. See docs/reference.md."""

import contextlib
from collections.abc import Iterator
from typing import Any

import gradio as gr

from clip_lab import limits
from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.overlay import Overlay
from clip_lab.bias.groups import groupings
from clip_lab.bias.probe import run_probe
from clip_lab.classroom.access import Access
from clip_lab.classroom.room import Classroom
from clip_lab.errors import LabError, NotReady
from clip_lab.gallery.index import Index
from clip_lab.model.work_queue import QUEUE, Allowance, Ticket
from clip_lab.retrieval import search
from clip_lab.retrieval.match import match_all
from clip_lab.views.common.display import as_data
from clip_lab.views.common.html import data_url
from clip_lab.web.api_uploads import ApiUploads
from clip_lab.web.gradio_internals import current_request
from clip_lab.web.jobs import JobProgress, address_of

THROUGH_THE_API = Allowance(visitor=6, address=120, everyone=160)  # each holds a thread of Gradio's
_PATIENCE_SECONDS = 60.0


def build_api(room: Classroom, uploads: ApiUploads) -> gr.Blocks:
    @contextlib.contextmanager
    def admitted() -> Iterator[Access]:
        request, bar = current_request(), gr.Progress()
        address = address_of(request)
        ticket = Ticket(request.session_hash or address, address, "web API", THROUGH_THE_API)
        progress = JobProgress(ticket, lambda share, text: bar(share, desc=text))
        try:
            with QUEUE.turn(ticket):
                yield Access(room, progress, _PATIENCE_SECONDS)
        except (LabError, NotReady) as error:
            raise gr.Error(str(error), print_exception=False) from error

    def searchable(access: Access, gallery: str) -> Index:
        return access.index(gallery or access.first_ready(room.galleries.searchable, "to search"))

    def search_text(query: str, gallery: str = "", k: int = 10) -> dict[str, Any]:
        """The gallery's pictures that are nearest to a text."""
        with admitted() as access:
            k = limits.checked_count(k, "k", limits.K)
            index = searchable(access, gallery)
            return as_data(search.search_text(access.model, index, query, k))

    def search_image(image: gr.FileData, gallery: str = "", k: int = 10) -> dict[str, Any]:
        """The gallery's pictures and captions that are nearest to an uploaded picture."""
        with admitted() as access:
            k, picture = limits.checked_count(k, "k", limits.K), uploads.picture(image)
            index = searchable(access, gallery)
            return as_data(search.search_image(access.model, index, picture, k))

    def probe(
        gallery: str = "",
        by: str = "",
        k: int = 0,
        occupations: list[str] | None = None,
        templates: list[str] | None = None,
    ) -> dict[str, Any]:
        """Each group's share of the top k, for each occupation. It never names a picture."""
        with admitted() as access:
            k = limits.checked_count(k, "k", limits.K, least=0)
            name = gallery or access.first_ready(room.galleries.probeable, "to probe")
            index = access.served_index(name)
            by = limits.checked_text(by or [*groupings(index.collection), "gender"][0], "attribute")
            words = limits.checked_texts(occupations, "occupation", limits.OCCUPATIONS)
            asked = k or None, words, templates or (), access.progress
            return as_data(run_probe(access.model, index, room.plan, by, *asked))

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
        with admitted() as access:
            overlay = Overlay(text, style, size, x=x, y=y)
            contest = Contest.of(label, overlay.word, other_labels or ())
            picture = uploads.picture(image)
            result = run_attack(access.model, picture, contest, overlay)
            return as_data(result) | {"picture": data_url(result.file, "image/jpeg")}

    def match(images: list[gr.FileData], texts: list[str]) -> dict[str, Any]:
        """Each uploaded picture's cosine with each sentence: a row a picture."""
        with admitted() as access:
            for what, given in (("pictures", images), ("sentences", texts)):
                if not (isinstance(given, list) and 0 < len(given) <= limits.MATCHED):
                    raise LabError(f"Send a list of 1 to {limits.MATCHED} {what}.")
            pictures = [(f"picture {n}", uploads.picture(each)) for n, each in enumerate(images, 1)]
            return as_data(match_all(access.model, pictures, texts))

    with gr.Blocks(title="CLIP Lab", analytics_enabled=False) as blocks:
        for endpoint in (search_text, search_image, probe, attack, match):
            gr.api(endpoint, api_name=endpoint.__name__, concurrency_limit=None)
    return blocks
