"""The lab's own server, which also answers questions about itself on standard input."""

import dataclasses
import gc
import json
import sys
import threading

from benchmarks.material import GALLERIES, new_picture
from clip_lab.classroom.room import Classroom
from clip_lab.course.course_file import read_course
from clip_lab.demo import build_demo
from clip_lab.web.server import launch


def main(model: str, port: str, second_model: str = "", *more_galleries: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    course = dataclasses.replace(read_course(), model=model, galleries=GALLERIES + more_galleries)
    room = Classroom(course, second_model or None)
    gc.disable()  # as `serve` does
    launch(course, room, build_demo(course, room, {}), port=int(port))
    room.settled.wait()
    assert room.embedders, room.model_failure
    embedder = room.embedders.exact()
    indexing = threading.Event()

    def index() -> None:
        while indexing.wait():
            embedder.encoder.batch([new_picture()])

    threading.Thread(target=index, daemon=True).start()
    for question in sys.stdin:
        (indexing.set if question.strip() == "index" else indexing.clear)()
        fast = embedder.encoder.fast
        checked = fast and f"{dict(fast.checks)}, doubt {fast.doubt:.4f}"
        state = {"calls": embedder.encoder.calls, "fast": checked}
        print(json.dumps(state), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
