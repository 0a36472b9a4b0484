"""A visitor over plain HTTP, on loopback. Light, since it shares the cores with the server."""

import http.client
import json
import re
import time
import urllib.parse
import uuid
from collections.abc import Iterator
from typing import Any


def events_in(response: http.client.HTTPResponse) -> Iterator[dict[str, Any]]:
    """They come as a stream, or all at once."""
    if response.getheader("Content-Type") == "application/json":
        return iter(json.load(response))
    return (json.loads(line[5:]) for line in response if line.startswith(b"data:"))


class Visitor:
    def __init__(self, port: int, events: dict[str, int] | None = None, owner: str = "") -> None:
        self.port, self.owner = port, owner or uuid.uuid4().hex
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
        self.saw_place = False
        self.first_shown = 0.0  # when the last view began to show
        self.settings: dict[str, Any] = {}  # by tab, as a browser would keep them
        self._uploads: dict[str, tuple[dict[str, str], bytes]] = {}
        self.events = events or {
            event["api_name"]: event["id"]
            for event in json.loads(self.get("/config"))["dependencies"]
        }

    def close(self) -> None:
        self._connection.close()

    def get(self, path: str) -> bytes:
        return self._request("GET", path).read()

    def upload(self, content: bytes) -> dict[str, Any]:
        head = b'--edge\r\nContent-Disposition: form-data; name="files"; filename="a.jpg"\r\n\r\n'
        body, kind = head + content + b"\r\n--edge--\r\n", "multipart/form-data; boundary=edge"
        (path,) = json.load(self._request("POST", "/gradio_api/upload", body, kind))
        return {"path": path, "meta": {"_type": "gradio.FileData"}}

    def call(self, event: str, *data: Any) -> Any:
        """An endpoint's first output, once it has come through Gradio's queue."""
        request = {"fn_index": self.events[event], "data": data, "session_hash": self.owner}
        self._request("POST", "/gradio_api/queue/join", json.dumps(request).encode()).read()
        outcome: dict[str, Any] = {}
        for line in self._request("GET", f"/gradio_api/queue/data?session_hash={self.owner}"):
            self.saw_place |= b"Your place in the queue" in line
            if b'"process_completed"' in line[:40]:
                outcome = json.loads(line.removeprefix(b"data:"))
        if not outcome.get("success"):
            raise RuntimeError(f"{event} failed: {str(outcome)[:3000]}")
        return outcome["output"]["data"][0]

    def tap(self, tab: str, view: str = "", **changes: Any) -> str:
        """A view's result, asked for as the page does."""
        last = self.settings.get(tab, {})
        is_another = view and view != last.get("view")
        start = {"settings": {"view": view}, "subject": last} if is_another else {"settings": last}
        events = self.job("view", {"tab": tab, **start, "changes": [changes]})
        if events[-1]["notices"]:
            raise RuntimeError(f"{tab} fell back: {events[-1]['notices']}")
        self.settings[tab] = next(event["settings"] for event in events if "settings" in event)
        return events[-1]["html"]

    def job(self, route: str, asked: dict[str, Any]) -> list[dict[str, Any]]:
        """Its events. An upload is sent when it is missed; only "not ready" is asked again."""
        while True:
            events = list(self.events_of(route, asked))
            if events[-1]["type"] == "result":
                return events
            for handle in events[-1].get("handles", ()):
                self._lend(*self._uploads[handle])
            if not events[-1].get("text", "Not ready").startswith("Not ready"):
                raise RuntimeError(f"{asked} failed: {str(events[-1])[:3000]}")

    def start_and_leave(self, tab: str, view: str, **changes: Any) -> None:
        events = self.events_of(
            "view", {"tab": tab, "settings": {"view": view}, "changes": [changes]}
        )
        next((event for event in events if event["type"] == "progress"), None)
        self.close()

    def add(self, tab: str, content: bytes, caption: str = "") -> str:
        handle = uuid.uuid4().hex
        name = f"{len(self._uploads)}.jpg"
        listed = {"handle": handle, "tab": tab, "name": name, "caption": caption}
        self._uploads[handle] = listed, content
        return handle

    def tap_with_photo(self, tab: str, content: bytes, **changes: Any) -> str:
        return self.tap(tab, upload=self.add(tab, content), **changes)

    def post(self, route: str, body: bytes, headers: dict[str, str] | None = None) -> bytes:
        headers = {"X-Owner": self.owner, **(headers or {})}
        return self._request("POST", f"/page/{route}", body, headers=headers).read()

    def _lend(self, listed: dict[str, str], content: bytes) -> None:
        self.post("upload", content, {"X-Upload": urllib.parse.urlencode(listed)})

    def events_of(self, route: str, asked: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """The request is sent at once, and its answer is read as it is asked for."""
        work = {"owner": self.owner, "uploads": [it for it, _ in self._uploads.values()]}
        body = json.dumps(asked | {"work": work}).encode()
        return self._read(self._request("POST", f"/page/{route}", body))

    def _read(self, response: http.client.HTTPResponse) -> Iterator[dict[str, Any]]:
        has_shown = False
        for event in events_in(response):
            self.saw_place |= "Your place" in event.get("text", "")
            if event["type"] in ("partial", "result") and not has_shown:
                self.first_shown, has_shown = time.perf_counter(), True
            yield event
        response.close()  # else one with a stated length keeps its connection busy

    def share(self, page: str, link: str) -> str:
        body = json.dumps({"page": page, "link": link}).encode()
        return self._request("POST", "/page/share", body).read().decode()

    def open_page(self) -> None:
        for path in dict.fromkeys(re.findall(r'"(page/[^"]+)', self.get("/").decode())):
            self.get(f"/{path}")

    def load_thumbnails(self, html: str) -> None:
        for path in re.findall(r'src="(thumbnails/[^"]+)', html):
            self.get(f"/{path}")

    def _request(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        kind: str = "application/json",
        headers: dict[str, str] | None = None,
    ) -> http.client.HTTPResponse:
        headers = {"Content-Type": kind, "X-Page": self.owner, **(headers or {})}
        try:
            self._connection.request(method, path, body, headers)
            response = self._connection.getresponse()
        except (http.client.RemoteDisconnected, BrokenPipeError):  # it closed an idle connection
            self._connection.close()
            self._connection.request(method, path, body, headers)
            response = self._connection.getresponse()
        if response.status not in (200, 204):
            raise RuntimeError(f"{path}: {response.status} {response.read()[:200]!r}")
        return response
