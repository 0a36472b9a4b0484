"""The lab's own server, which also answers questions about itself on standard input."""

import dataclasses
import gc
import json
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from benchmarks.material import GALLERIES, new_picture, new_text
from clip_lab.classroom.room import Classroom
from clip_lab.course.course_file import read_course
from clip_lab.demo import build_demo
from clip_lab.model.encoder import Encoded, side_of
from clip_lab.model.protocol import Query
from clip_lab.web.server import launch


def main(model: str, port: str, second_model: str = "", *more_galleries: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    course = dataclasses.replace(read_course(), model=model, galleries=more_galleries + GALLERIES)
    room = Classroom(course, second_model or None)
    gc.disable()  # as `serve` does
    launch(course, room, build_demo(course, room, {}), port=int(port))
    room.settled.wait()
    assert room.embedders, room.model_failure
    embedder = room.embedders.exact()
    indexing, encoder, passes = threading.Event(), embedder.encoder, Counter(picture=0, text=0)
    embed_one = encoder.one

    def counted(query: Query, *more: Any) -> Encoded:
        made = embed_one(query, *more)
        passes[side_of(query)] += 1
        return made

    def seconds_alone(query: Query) -> float:
        """For float32 passes, two at a time as in a crowd."""
        started = time.perf_counter()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda _: embed_one(query, None), range(24)))
        return (time.perf_counter() - started) / 24

    encoder.one = counted  # type: ignore[method-assign, assignment]

    def index() -> None:
        while indexing.wait():
            embedder.encoder.batch([new_picture()])

    threading.Thread(target=index, daemon=True).start()
    for question in sys.stdin:
        (indexing.set if question.strip() == "index" else indexing.clear)()
        fast = embedder.encoder.fast
        checked = fast and f"{dict(fast.checks)}, doubt {fast.doubt:.4f}"
        state: dict[str, Any] = {"calls": embedder.encoder.calls, "fast": checked, **passes}
        if question.strip() == "time":
            state["picture_seconds"] = seconds_alone(new_picture())
            state["text_seconds"] = seconds_alone(new_text())
        print(json.dumps(state), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
