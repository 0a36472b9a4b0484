"""The chores that keep a long-running server small, and free of what visitors left."""

import contextlib
import gc
import threading
from collections.abc import Callable, Iterator, Mapping

import gradio as gr

from clip_lab.classroom.room import Classroom
from clip_lab.web import api_uploads
from clip_lab.web.gradio_internals import cached_files, forget_idle_sessions

_SECONDS_BETWEEN_ROUNDS = 20


@contextlib.contextmanager
def tidying(room: Classroom, blocks: gr.Blocks) -> Iterator[None]:
    examples, is_over = cached_files(blocks), threading.Event()
    # The lab's own tabs need no session, but an added one may have a `gr.State`.
    idle_seconds = 60 * 60 if room.materials.tabs else 30

    def expire() -> None:
        for memory in (*room.expiring, *room.memories):
            memory.expire()

    chores = {
        "Deleting unused uploads": lambda: api_uploads.delete_old_uploads(spared=examples),
        "Forgetting old copies": expire,
        "Forgetting Gradio's callers": lambda: forget_idle_sessions(blocks, idle_seconds),
    }

    def keep_tidy() -> None:
        if not gc.isenabled():  # as a command leaves it while it starts
            room.opened.wait(60)
            gc.freeze()  # else each full collection walks all of torch while sixty visitors wait
            gc.enable()
        while not is_over.wait(_SECONDS_BETWEEN_ROUNDS):
            do_chores(room, chores)

    threading.Thread(target=keep_tidy, name="tidy", daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


def do_chores(room: Classroom, chores: Mapping[str, Callable[[], None]]) -> None:
    for name, chore in chores.items():
        with room.surviving(name):
            chore()
