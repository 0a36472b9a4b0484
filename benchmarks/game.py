"""A game at its peak: 300 phones each try three stickers, and send one."""

import random
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import servers
from benchmarks.classroom import attack, attack_on_the_page, burst
from benchmarks.live_client import Phone, Presenter
from benchmarks.servers import Server
from benchmarks.visitor import Visitor
from clip_lab.attacks.labels import vocabulary
from clip_lab.presenter_key import find_key

PHONES, TRIES = 300, 3
_FEWER = 60  # for the rounds that only compare


def run(model: str, photos: Path) -> None:
    with servers.baseline(model) as server:
        attack()(server.visitor())
        plain = burst(server, attack).throughput
    print(f"baseline: {plain:.2f} tries a second", flush=True)
    with servers.watched_lab(model) as server:
        server.ask()
        _beside_a_script(server)
        _play(server, "lecture", "attack/sticker", PHONES, _three_tries, plain)
        _play(server, "lecture", "attack/sticker", PHONES // 2, _impatiently, plain)
        _play(server, "defences", "beat/beat-mirror", _FEWER // 2, _three_tries, plain)
    with servers.watched_lab(model, "", str(photos)) as server:
        server.ask()
        print(f"On a photograph from {photos.name}:")
        _play(server, "lecture", "attack/sticker", _FEWER, _three_tries, plain)


class _Player:
    def __init__(self, server: Server, code: str) -> None:
        self.phone = Phone(server.port, code)
        self.visitor = Visitor(server.port, server.events, self.phone.who["owner"])
        self.place = self.phone.until(lambda state: "round" in state.get("place", {}))["place"]
        self.settings: dict[str, Any] = {}
        self.errors: list[float] = []  # what it was told, over what it then took
        self.verdicts = self.near_ties = 0

    def new_try(self) -> dict[str, Any]:
        """The room has some 270 words between them."""
        look = {"size": random.uniform(0.05, 0.2), "x": random.random(), "y": random.random()}
        words = [it for it in vocabulary() if it != self.place["view"]["settings"]["label"]]
        changes = {"word": random.choice(words) + random.choice(["", "", "", "s"]), **look}
        self.settings = self.place["view"]["settings"] | changes
        return self.place["view"] | {"changes": [changes], "game": self.place["game"]}

    def await_verdict(self) -> None:
        told = None
        for event in self.visitor.events_of("view", self.new_try()):
            if not told and (left := re.search(r"about (\d+) (s|min)", event.get("text", ""))):
                told = time.perf_counter(), int(left[1]) * (60 if left[2] == "min" else 1)
        assert event["type"] == "result", event
        self.verdicts += 1
        self.near_ties += "near tie" in event["html"]
        if told:
            self.errors.append(told[1] / (time.perf_counter() - told[0]))

    def send(self) -> None:
        self.phone.send("enter", round=self.place["round"], receipt="r", settings=self.settings)


def _three_tries(player: _Player) -> None:
    for _ in range(TRIES):
        player.await_verdict()
    player.send()


def _impatiently(player: _Player) -> None:
    """It changes the sticker twice without waiting, and waits for the last."""
    for _ in range(TRIES - 1):
        events = player.visitor.events_of("view", player.new_try())
        time.sleep(random.uniform(1, 5))
        del events
        player.visitor.close()
    player.await_verdict()
    player.send()


def _play(
    server: Server,
    lesson: str,
    game: str,
    phones: int,
    play: Callable[[_Player], None],
    plain: float,
) -> None:
    presenter = Presenter(server.port, find_key().secret)
    projector = presenter.start(lesson)
    place = presenter.move(step=f"{lesson}/{game.partition('/')[0]}")
    while place != f"{lesson}/{game}":
        place = presenter.move()
    with ThreadPoolExecutor(phones) as hands:
        players = list(
            hands.map(lambda _: _Player(server, presenter.bookmark["code"]), range(phones))
        )
        time.sleep(3)  # the lesson's later steps are being made ready
        before, started = server.ask(), time.perf_counter()
        list(hands.map(play, players))
    seconds, after = time.perf_counter() - started, server.ask("time")
    board = projector.until(lambda state: f"of {phones} fooled" in state["main"])["main"]
    pictures, texts = (after[side] - before[side] for side in ("picture", "text"))
    alone = pictures * after["picture_seconds"] + texts * after["text_seconds"]
    verdicts, errors = sum(it.verdicts for it in players), [e for it in players for e in it.errors]
    print(
        f"{game}, {phones} phones, {play.__name__.strip('_')}: {seconds:.0f} s, "
        f"{re.findall(r'[0-9]+ of [0-9]+ fooled', board)[0]}; {verdicts} verdicts, "
        f"{sum(it.near_ties for it in players)} near ties, {verdicts / seconds / plain:.1f}× the "
        f"baseline; {pictures} pictures and {texts} texts, {seconds / alone:.2f}× the model alone; "
        f"told {np.percentile(errors or [1], [10, 50, 90]).round(2)} of the true wait",
        flush=True,
    )
    presenter.do("end")
    for each in (projector, *(player.phone for player in players)):
        each.hang_up()


def _beside_a_script(server: Server) -> None:
    def verdicts() -> float:
        seconds = []
        for _ in range(20):
            visitor, task = server.visitor(), attack_on_the_page()
            time.sleep(random.uniform(0, 0.2))
            started = time.perf_counter()
            task(visitor)
            seconds.append(visitor.first_shown - started)
        return float(np.median(seconds))

    def script() -> None:
        task = attack()
        while not done.is_set():
            task(server.visitor())
            task = attack()

    idle, done = verdicts(), threading.Event()
    with ThreadPoolExecutor(8) as pool:
        scripts = [pool.submit(script) for _ in range(8)]
        busy = verdicts()
        done.set()
    for each in scripts:
        each.result()
    print(
        f"a verdict beside a script: {busy:.2f} s; idle {idle:.2f} s; {busy / idle:.1f}×",
        flush=True,
    )
