"""The lab's own server, which also answers questions about itself on standard input."""

import json
import sys
import threading

from benchmarks.material import GALLERIES, new_picture
from clip_lab.experiments.plan import read_plan
from clip_lab.pictures import pixel_key
from clip_lab.ui.classroom import Classroom
from clip_lab.ui.server import launch


def main(model: str, port: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    room = Classroom(model, GALLERIES, read_plan())
    launch(room, None, int(port), share=False)
    room.settled.wait()
    embedder = room.loaded
    assert embedder, room.model_failure
    indexing = threading.Event()

    def index() -> None:
        while indexing.wait():
            picture = new_picture()
            embedder.for_visitors().pictures([(pixel_key(picture), picture.copy)])

    threading.Thread(target=index, daemon=True).start()
    for question in sys.stdin:
        (indexing.set if question.strip() == "index" else indexing.clear)()
        fast = embedder.encoder.fast
        state = {"calls": embedder.encoder.calls, "fast": fast and str(dict(fast.checks))}
        print(json.dumps(state), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
