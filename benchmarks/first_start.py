"""A start with an empty cache, on CLIP B/32's architecture and galleries of the default sizes."""

import os
import re
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import servers
from benchmarks.live_client import Refused, ask
from benchmarks.random_clip import save_random_clip
from benchmarks.servers import Server
from clip_lab.course.course_file import read_course
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection

_USEFUL = 100  # pictures


def run(data: Path) -> None:
    galleries = data / "flickr8k", "objects", "emoji", data / "fairface", "people", data / "scam"
    with tempfile.TemporaryDirectory() as scratch:
        captions = load_collection(find_recipe(galleries[0])).captions
        model = save_random_clip(Path(scratch) / "clip", texts=captions)
        options = (
            f"--model={model}",
            "--port={port}",
            "--only",
            *(f"--gallery={it}" for it in galleries),
        )
        environment = os.environ | {"CLIP_LAB_CACHE": str(Path(scratch) / "cache")}
        with servers.running(sys.executable, "app.py", *options, env=environment) as server:
            _follow(server)


def _follow(server: Server) -> None:
    """Times count from when the model has loaded, and begins to embed."""
    visitor, searched = server.visitor(), 0
    while b"Embedding" not in visitor.get("/page/status"):
        time.sleep(0.1)
    started = time.perf_counter()
    print(f"the model has loaded {started - server.started:.0f} s after the start")
    while searched < _USEFUL:
        found = re.search(r"of ([\d,]+) pictures", visitor.tap("search", query="a dog"))
        searched = int(found[1].replace(",", "")) if found else 0
        time.sleep(0.5)
    print(f"a search among {searched} pictures: {time.perf_counter() - started:.0f} s", flush=True)
    due = 0.0
    for step in read_course().lessons[0].steps:
        told = ""
        while said := _not_ready(server, step.key):
            told = (
                told
                or ("about" in said and f"; at {time.perf_counter() - started:.0f} s: {said}")
                or ""
            )
        ready = time.perf_counter() - started
        print(f"{step.key:18} ready at {ready:3.0f} s, due at {60 * due:4.0f} s{told}", flush=True)
        due += step.minutes


def _not_ready(server: Server, step: str) -> str:
    try:
        ask(server.port, "step", {"step": step}, may_wait=False)
    except Refused as refusal:
        if str(refusal).startswith("Not ready"):
            return str(refusal)
        print(f"{step}: {refusal}")  # random weights can name no picture to attack
    return ""
