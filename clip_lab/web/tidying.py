"""The chores that keep a long-running server small, and free of what visitors left."""

import gc
import threading
import time
from collections.abc import Callable, Mapping, Sequence

import gradio as gr

from clip_lab.classroom.room import Classroom
from clip_lab.model.caches import Memory
from clip_lab.web.api_uploads import delete_old_uploads
from clip_lab.web.gradio_internals import forget_idle_sessions
from clip_lab.web.live.classes import LiveClasses

_SECONDS_BETWEEN_ROUNDS = 20


def start_tidying(
    room: Classroom, blocks: gr.Blocks, memories: Sequence[Memory | LiveClasses]
) -> None:
    def expire() -> None:
        for memory in (*memories, *room.memories):
            memory.expire()

    chores = {
        "Deleting unused uploads": delete_old_uploads,
        "Forgetting old copies": expire,
        "Forgetting the API's callers": lambda: forget_idle_sessions(blocks),
    }

    def keep_tidy() -> None:
        room.opened.wait(60)
        gc.freeze()  # else each full collection walks all of torch while sixty visitors wait
        gc.enable()
        while True:
            do_chores(room, chores)
            time.sleep(_SECONDS_BETWEEN_ROUNDS)

    threading.Thread(target=keep_tidy, name="tidy", daemon=True).start()


def do_chores(room: Classroom, chores: Mapping[str, Callable[[], None]]) -> None:
    for name, chore in chores.items():
        with room.surviving(name):
            chore()
