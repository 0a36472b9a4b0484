"""A presenter and a phone in a live class, over plain HTTP on loopback."""

import contextlib
import http.client
import json
import secrets
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

from benchmarks.visitor import events_in

State = dict[str, Any]


class Refused(Exception):
    pass


def _post(port: int, path: str, fields: State) -> tuple[socket.socket, http.client.HTTPResponse]:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
    headers = {"X-Page": fields.get("owner", ""), "Content-Type": "application/json"}
    connection.request("POST", f"/page/{path}", json.dumps(fields), headers)
    return connection.sock, connection.getresponse()


def ask(port: int, path: str, fields: State, may_wait: bool = True) -> State:
    """The event that ends a request. Told to wait, it asks again as the page does."""
    for tries in range(10**6):
        line, response = _post(port, path, fields)
        with line, response:
            if response.status == 503:
                end = {"type": "wait", "text": response.read().decode()}
            elif response.status != 200:
                raise Refused(f"{response.status}: {response.read().decode()}")
            else:
                *_, end = events_in(response)
        if end["type"] != "wait" or not may_wait:
            break
        time.sleep(min(4, 0.4 * 2**tries))
    if end["type"] != "result":
        raise Refused(end.get("text", end["type"]))
    return end


class Watcher:
    """Holds a stream open, and keeps all that it has pushed."""

    def __init__(self, port: int, path: str, fields: State) -> None:
        self.state: State = {}
        self.heard = ""
        self.arrived: dict[str, float] = {}  # a place's id -> when it came
        self._changed = threading.Condition()
        self._socket, self._response = _post(port, path, fields)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        with contextlib.suppress(OSError, http.client.HTTPException), self._socket, self._response:
            for line in filter(lambda each: each.startswith(b"data:"), self._response):
                parts = json.loads(line[5:])
                with self._changed:
                    self.state |= parts
                    self.heard = self.heard[-(10**6) :] + line.decode()
                    if "place" in parts:
                        self.arrived[parts["place"]["id"]] = time.perf_counter()
                    self._changed.notify_all()

    def until(self, is_so: Callable[[State], object]) -> State:
        with self._changed:
            if not self._changed.wait_for(lambda: self.state and is_so(self.state), 120):
                raise TimeoutError(str(self.state)[:3000])
            return dict(self.state)

    def hang_up(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)


class Phone(Watcher):
    def __init__(self, port: int, code: str, owner: str = "") -> None:
        self.port, self.who = port, {"code": code, "owner": owner or secrets.token_hex(16)}
        super().__init__(port, "class/follow", self.who)

    def reached(self, place: str) -> float:
        """When it did."""
        self.until(lambda _: place in self.arrived)
        return self.arrived[place]

    def send(self, what: str, **fields: Any) -> State:
        return ask(self.port, f"class/{what}", self.who | fields, may_wait=what == "enter")


class Presenter:
    def __init__(self, port: int, key: str) -> None:
        self.port, self.key = port, key
        self.bookmark: State = {"code": ""}

    def do(self, what: str, **fields: Any) -> State:
        sent = {"key": self.key, "code": self.bookmark["code"], **fields}
        answer = ask(self.port, f"present/{what}", sent)
        self.bookmark = answer.get("bookmark") or self.bookmark
        return answer

    def watch(self, **fields: Any) -> Watcher:
        sent = {"key": self.key, "page": f"http://127.0.0.1:{self.port}/", **fields}
        return Watcher(self.port, "present/watch", sent)

    def start(self, lesson: str = "lecture") -> Watcher:
        """Returns the projector."""
        self.do("start", lesson=lesson)
        projector = self.watch()
        self.bookmark = projector.until(lambda state: state["bookmark"])["bookmark"]
        return projector

    def move(self, **where: Any) -> str:
        """Returns the id of the place that the class is then at."""
        self.do("move", moves=self.bookmark["moves"], **where)
        return "/".join(filter(None, [self.bookmark["step"], self.bookmark["beat"]]))

    def tallies(self) -> str:
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        with contextlib.closing(connection):
            connection.request("GET", f"/{self.do('tallies')['address']}")
            return connection.getresponse().read().decode("utf-8-sig")
