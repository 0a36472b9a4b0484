"""What every tab works with: a turn at the model, a gallery, and a way to listen."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr

from clip_lab.classroom.access import Access
from clip_lab.classroom.room import Classroom
from clip_lab.demo.look import shown_as_a_message
from clip_lab.demo.pictures import Photos
from clip_lab.gallery.index import Index
from clip_lab.model.work_queue import QUEUE, Allowance, Ticket
from clip_lab.web.gradio_internals import current_request
from clip_lab.web.jobs import JobProgress, address_of

THROUGH_GRADIO = Allowance(visitor=6, address=120, everyone=160)  # each holds a thread of Gradio's
_PATIENCE_SECONDS = 60.0
_FOR_THE_TABS: dict[str, Any] = {
    "concurrency_limit": None,  # the lab has a queue of its own
    "api_visibility": "private",  # only the documented endpoints are for scripts
    "trigger_mode": "always_last",
    "preprocess": False,  # see pictures.py
    "postprocess": False,
}


class Tools:
    def __init__(self, room: Classroom) -> None:
        self.room, self.photos = room, Photos()
        room.expiring.append(self.photos.uploads.memory)

    @contextlib.contextmanager
    def turn(self) -> Iterator[Access]:
        """Wait in the same queue as the class's page. A mistake becomes Gradio's red message."""
        request, bar = current_request(), gr.Progress()
        assert request
        address = address_of(request)
        ticket = Ticket(request.session_hash or address, address, "Gradio", THROUGH_GRADIO)
        progress = JobProgress(ticket, lambda share, text: bar(share, desc=text))
        with shown_as_a_message(), QUEUE.turn(ticket):
            yield Access(self.room, progress, _PATIENCE_SECONDS)

    def searchable(self, access: Access, gallery: str | None) -> Index:
        names = self.room.galleries.searchable
        return access.index(gallery or access.first_ready(names, "to search"))

    def gallery_menu(self, demo: gr.Blocks, suitable: Callable[[], list[str]]) -> gr.Dropdown:
        """Which galleries suit is known only once they are loaded, so each visit asks anew."""
        menu = gr.Dropdown(label="Gallery", filterable=False, min_width=140)

        def fill() -> gr.Dropdown:
            ready = [name for name in suitable() if self.room.galleries[name].index]
            return gr.Dropdown(ready, value=next(iter(ready), None))

        listen([demo.load], fill, [], [menu], show_progress="hidden")
        return menu

    def on_new_photo(self, box: gr.Image) -> Any:
        """Take each upload off the disk at once. Returns the event of that being done."""
        taken = listen([box.input], self.photos.take, [box], [box])
        listen([taken.failure], lambda: None, [], [box])
        return taken.success


def listen(events: list[Any], run: Any, inputs: list[Any], outputs: list[Any], **more: Any) -> Any:
    """Unlike `gr.on`, this also takes the end of another event. Returns the last listener."""
    return [event(run, inputs, outputs, **_FOR_THE_TABS, **more) for event in events][-1]


def answer(events: list[Any], show: Any, inputs: list[Any], outputs: list[Any]) -> None:
    """The first output is the verdict. A mistake takes its place, so that no old one stands."""

    @functools.wraps(show)
    def run(*values: Any) -> Any:
        try:
            return show(*values)
        except gr.Error as error:
            return f'<p class="notice" role="alert">{error.message}</p>', *(
                gr.skip() for _ in outputs[1:]
            )

    listen(events, run, inputs, outputs)


def endpoint(run: Callable[..., dict[str, Any]]) -> None:
    gr.api(run, api_name=run.__name__, concurrency_limit=None)


def examples(rows: list[list[str]], inputs: list[Any], **options: Any) -> Any:
    """Returns the event of one having been filled in."""
    shown = gr.Examples(rows, inputs, cache_examples=False, api_visibility="private", **options)
    return shown.load_input_event.success
