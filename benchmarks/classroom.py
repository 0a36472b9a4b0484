"""The lab over HTTP: sixty at once, under bulk work, and after a restart."""

import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from benchmarks import servers
from benchmarks.material import new_labelled_picture, new_text, new_word
from benchmarks.servers import Server
from benchmarks.visitor import Visitor
from clip_lab.reading.pictures import encoded
from clip_lab.retrieval.examples import QUERIES

STUDENTS = 60
Task = Callable[[Visitor], object]


@dataclass(frozen=True)
class Burst:
    seconds: list[float]
    to_verdict: list[float]  # until the first part of the last view
    saw_place: int

    @property
    def p95_to_verdict(self) -> float:
        return float(np.percentile(self.to_verdict, 95))

    @property
    def p95(self) -> float:
        return float(np.percentile(self.seconds, 95))

    @property
    def throughput(self) -> float:
        return len(self.seconds) / max(self.seconds)

    def __str__(self) -> str:
        return f"{self.throughput:.2f}/s, p95 {self.p95:.2f} s"


def burst(server: Server, make_task: Callable[[], Task]) -> Burst:
    """Everyone starts together. Any error ends the benchmark."""
    visitors, tasks = (
        [server.visitor() for _ in range(STUDENTS)],
        [make_task() for _ in range(STUDENTS)],
    )
    together = threading.Barrier(STUDENTS)

    def timed(visitor: Visitor, task: Task) -> tuple[float, float]:
        together.wait()
        start = time.perf_counter()
        task(visitor)
        return time.perf_counter() - start, visitor.first_shown - start

    with ThreadPoolExecutor(STUDENTS) as pool:
        seconds, to_verdict = zip(*pool.map(timed, visitors, tasks), strict=True)
    return Burst(list(seconds), list(to_verdict), sum(visitor.saw_place for visitor in visitors))


def plain_search(visitor: Visitor) -> None:
    visitor.call("search_text", new_text())


def lab_search(visitor: Visitor) -> None:
    visitor.tap("search", query=new_text())


def attack() -> Task:
    picture, label = new_labelled_picture()
    file, word = encoded(picture), new_word()

    def task(visitor: Visitor) -> None:
        has_options = "probe" in visitor.events
        options = ("sticker", 0.18, 0.5, 0.5, None) if has_options else ()
        visitor.call("attack", visitor.upload(file), word, label, *options)

    return task


def attack_on_the_page() -> Task:
    changes = {"word": new_word(), "x": random.uniform(0.3, 0.7), "y": random.random()}
    return lambda visitor: visitor.tap("attack", "make", **changes)


def plain_presets(visitor: Visitor) -> None:
    visitor.get("/")
    for query in QUERIES[:3]:
        visitor.call("search_text", query)


def lab_presets(visitor: Visitor) -> None:
    visitor.open_page()
    for query in QUERIES[:3]:
        visitor.load_thumbnails(visitor.tap("search", query=query))


def search_p95(server: Server) -> float:
    visitor, seconds = server.visitor(), []
    for _ in range(40):
        time.sleep(random.uniform(0.05, 0.25))
        start = time.perf_counter()
        lab_search(visitor)
        seconds.append(time.perf_counter() - start)
    return float(np.percentile(seconds, 95))


def crowd(model: str) -> None:
    with servers.baseline(model) as server:
        attack()(server.visitor())
        plain = [
            burst(server, make) for make in (lambda: plain_search, lambda: plain_presets, attack)
        ]
    with servers.watched_lab(model) as server:
        print("fast path:", server.ask()["fast"])
        attack()(server.visitor())
        ours = burst(server, lambda: lab_search)
        print(
            f"60 queries: {ours}; baseline {plain[0]}; {ours.throughput / plain[0].throughput:.1f}×"
        )
        before, ours = server.ask()["calls"], burst(server, lambda: lab_presets)
        print(
            f"60 open the page and tap 3 presets: {ours}; baseline {plain[1]}; p95 "
            f"{plain[1].p95 / ours.p95:.1f}× lower; {server.ask()['calls'] - before} model calls"
        )
        for name, make in (("the API", attack), ("the page, with controls", attack_on_the_page)):
            ours = burst(server, make)
            print(
                f"60 attacks through {name}: {ours}; baseline {plain[2]}; "
                f"{ours.throughput / plain[2].throughput:.1f}×; {ours.saw_place} saw their place"
            )
        idle = search_p95(server)
        server.ask("index")
        indexing = search_p95(server)
        server.ask()
        sweeper = server.visitor()
        sweep = {"view": "measure", "words": "mine", "word": new_text()}
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(sweeper.tap, "attack", **sweep)
            sweeping = search_p95(server)
            assert not job.done(), "the sweep ended before the searches did"
        for name, busy in (("indexing", indexing), ("a sweep", sweeping)):
            print(f"search p95 during {name}: {busy:.3f} s; idle {idle:.3f} s; {busy / idle:.1f}×")


def restart(model: str) -> None:
    def seconds(server: Server, search: Task) -> float:
        search(server.visitor())
        return time.perf_counter() - server.started

    plain, ours = [], []
    for _ in range(3):
        with servers.baseline(model) as server:
            plain.append(seconds(server, plain_search))
        with servers.lab(model) as server:
            ours.append(seconds(server, lab_search))
    lab, baseline = np.median(ours), np.median(plain)
    print(f"to the first new search: {lab:.1f} s; baseline {baseline:.1f} s; {lab / baseline:.2f}×")
