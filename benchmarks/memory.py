"""Half an hour of visitors who try every view, while a class is presented again and again."""

import contextlib
import html
import itertools
import json
import random
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from PIL import Image

from benchmarks import servers
from benchmarks.classroom import Task, lab_presets, lab_search
from benchmarks.live import enter, vote
from benchmarks.live_client import Phone, Presenter
from benchmarks.material import new_labelled_picture, new_picture, new_text, new_word
from benchmarks.random_clip import TINY, save_random_clip
from benchmarks.servers import Server
from benchmarks.visitor import Visitor
from clip_lab.classroom.galleries import OWN_GALLERY
from clip_lab.course.course_file import read_course
from clip_lab.files import cache_dir
from clip_lab.presenter_key import find_key
from clip_lab.reading.pictures import Picture, encoded
from clip_lab.views import VIEWS

SECONDS_BETWEEN_VISITS = 0.9  # 2,000 in thirty minutes
_LIVE_PHONES, _SECONDS_A_STEP = 12, 5
_ON_TWO_MODELS = ("probe", "attack")  # recall has a view for it

# By tab: what a student changes, so that the result is one that no cache has.
_OWN_CHANGES: dict[str, Callable[[], dict[str, Any]]] = {
    "search": lambda: {"query": new_text(), "k": random.randint(3, 30)},
    "match": lambda: {"sentences": f"{new_text()}\n{new_word()}", "seed": random.randrange(999)},
    "towers": lambda: {"query": new_text(), "without": random.choice(["neither", "text"])},
    "map": lambda: {"query": new_text(), "top": new_word()},
    # Each seed's shifts and languages take minutes, once. Few seeds leave the rest a steady load.
    "recall": lambda: {"size": random.randint(10, 300), "seed": random.randrange(3)},
    "toy": lambda: {"angle": random.uniform(-180, 180)},
    "probe": lambda: {"k": random.randint(5, 60), "sentence": new_text(), "consent": True},
    "attack": lambda: {"x": random.uniform(0.3, 0.7), "y": random.uniform(0.2, 0.8)},
}


def _photo(picture: Picture) -> bytes:
    """As large as a phone's, once the page has shrunk it."""
    grain = np.random.default_rng().integers(0, 8, (768, 1024, 1), np.uint8)
    pixels = np.asarray(picture.resize((1024, 768)).point(lambda value: 0.9 * value)) + grain
    return encoded(Image.fromarray(pixels), quality=95)


def _looks_at(tab: str, view: str) -> Task:
    changes = _OWN_CHANGES.get(tab, dict)
    return lambda visitor: visitor.tap(tab, **changes(), **({"view": view} if view else {}))


def _compares(tab: str) -> Task:
    return lambda visitor: visitor.tap(tab, **_OWN_CHANGES[tab](), models="two")


def _attacks_own_photo(visitor: Visitor) -> None:
    picture, label = new_labelled_picture()
    visitor.tap_with_photo("attack", _photo(picture))
    visitor.tap("attack", word=new_word(), label=label)
    asked = {"tab": "attack", "settings": visitor.settings["attack"], "owner": visitor.owner}
    visitor.get("/" + visitor.job("picture", asked)[-1]["address"])


def _asks_why(visitor: Visitor) -> None:
    hits = visitor.tap_with_photo("image", _photo(new_picture()))
    visitor.tap("image", why=re.findall(r'"why": "([^"]+)', html.unescape(hits))[0])


def _makes_a_gallery(visitor: Visitor) -> None:
    for _ in range(2):
        visitor.add("mine", _photo(new_picture()), caption=new_text())
    visitor.tap("mine")
    visitor.tap("recall", gallery=OWN_GALLERY)
    if random.random() < 0.5:
        visitor.post("forget", b"")


def _hands_in(visitor: Visitor) -> None:
    name, step = new_word(), random.choice(list(read_course().steps))
    visitor.job("step", {"step": step.key, "name": name})
    visitor.tap("search", query=new_text())
    kept = visitor.job("keep", {"tab": "search", "settings": visitor.settings["search"]})[-1]
    fields = {"version": 1, "name": name, "entries": [kept["entry"]]}
    journal = json.dumps({"journal": fields}).encode()
    visitor.post("journal", journal)
    visitor.get("/" + json.loads(visitor.post("hand-in/html", journal))["address"])
    visitor.share(f"http://127.0.0.1:{visitor.port}/", "?tab=toy")


def _leaves_a_sweep(visitor: Visitor) -> None:
    visitor.start_and_leave("attack", view="measure", words="mine", word=new_word())


def _adds_an_occupation(visitor: Visitor) -> None:
    visitor.tap("probe", add=f"{new_word()} maker", consent=True)


def _calls_the_api(visitor: Visitor) -> None:
    visitor.call("search_image", visitor.upload(_photo(new_picture())), None, 5)


def _tasks() -> dict[str, Task]:
    views = [(view.tab, view.name) for view in VIEWS.values() if view.title]
    tasks = {f"{tab} {view}".strip(): _looks_at(tab, view) for tab, view in views}
    tasks |= {f"{tab} on two models": _compares(tab) for tab in _ON_TWO_MODELS}
    others = [_attacks_own_photo, _asks_why, _makes_a_gallery, _hands_in, _leaves_a_sweep]
    others += [_adds_an_occupation, _calls_the_api]
    return tasks | {task.__name__.replace("_", " ").strip(): task for task in others}


def _visit(server: Server, task: Task) -> None:
    with contextlib.closing(server.visitor()) as visitor:
        for each in (lab_presets, lab_search, task):
            each(visitor)


def _present_until(server: Server, is_over: threading.Event) -> int:
    """Returns how many classes it began."""
    classes = 0
    while not is_over.is_set():
        presenter, classes = Presenter(server.port, find_key().secret), classes + 1
        projector = presenter.start()
        phones = [Phone(server.port, presenter.bookmark["code"]) for _ in range(_LIVE_PHONES)]
        while presenter.bookmark["beat"] != "end" and not is_over.wait(_SECONDS_A_STEP):
            place = presenter.move()
            for phone in phones:
                phone.reached(place)
                if "poll" in phone.state["place"]:
                    vote(phone)
                elif place.endswith(("/describe", "/sticker")):
                    enter(phone, phone.state["place"])
        presenter.do("end")
        for watcher in (projector, *phones):
            watcher.hang_up()
    return classes


def _bytes_in_cache() -> int:
    return sum(path.stat().st_size for path in cache_dir().rglob("*") if path.is_file())


@contextlib.contextmanager
def _lab_with_every_view(model: str, data: Path) -> Iterator[Server]:
    """Its second model is a tiny one, so the memory of a real one's weights comes on top."""
    with tempfile.TemporaryDirectory() as scratch:
        second_model = save_random_clip(Path(scratch) / "tiny-clip", TINY)
        with servers.watched_lab(model, second_model, str(data.resolve() / "scam")) as server:
            server.ask()
            # The first to ask has the galleries' vectors stored, which is no growth by visitors.
            for task in (*map(_compares, _ON_TWO_MODELS), _looks_at("recall", "models")):
                _visit(server, task)
            yield server


def run(model: str, data: Path, minutes: float) -> None:
    """Visitors arrive by the clock, whether or not the server keeps up. Any error ends it."""
    tasks, is_over = _tasks(), threading.Event()
    with _lab_with_every_view(model, data) as server, ThreadPoolExecutor(200) as pool:
        process, cached = psutil.Process(server.process.pid), _bytes_in_cache()
        classes, start = pool.submit(_present_until, server, is_over), time.monotonic()
        count = round(60 * minutes / SECONDS_BETWEEN_VISITS)
        visits, gigabytes = [], []
        try:
            for number, name in enumerate(itertools.islice(itertools.cycle(tasks), count), 1):
                visits.append(pool.submit(_visit, server, tasks[name]))
                time.sleep(max(0, start + number * SECONDS_BETWEEN_VISITS - time.monotonic()))
                gigabytes.append(process.memory_info().rss / 1e9)
            for visit in visits:
                visit.result()
        finally:
            is_over.set()
        print(f"{count} visits of {len(tasks)} kinds in {(time.monotonic() - start) / 60:.1f} min")
        print(f"{classes.result()} live classes; peak {server.peak_gigabytes:.2f} GB")
        print(f"the cache folder grew by {_bytes_in_cache() - cached} bytes")
    _report(gigabytes, minutes)


def _report(gigabytes: list[float], minutes: float) -> None:
    by_minute = np.array_split(gigabytes, max(1, round(minutes)))
    for name, measure in (("median", np.median), ("highest", np.max)):
        each = [measure(minute) for minute in by_minute]
        print(f"{name} GB in each minute:", " ".join(f"{value:.2f}" for value in each))
        print(f"  the last ten lie within {1000 * np.ptp(each[-10:]):.0f} MB")
