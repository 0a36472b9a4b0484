"""A visitor over plain HTTP, on loopback. Light, since it shares the cores with the server."""

import http.client
import json
import re
import uuid
from typing import Any


class Visitor:
    def __init__(self, port: int, events: dict[str, int] | None = None) -> None:
        self.port, self._session = port, uuid.uuid4().hex
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
        self.saw_place = False
        self.events = events or {
            event["api_name"]: event["id"]
            for event in json.loads(self.get("/config"))["dependencies"]
        }

    def get(self, path: str) -> bytes:
        return self._request("GET", path).read()

    def upload(self, content: bytes) -> dict[str, Any]:
        head = b'--edge\r\nContent-Disposition: form-data; name="files"; filename="a.jpg"\r\n\r\n'
        body, kind = head + content + b"\r\n--edge--\r\n", "multipart/form-data; boundary=edge"
        (path,) = json.load(self._request("POST", "/gradio_api/upload", body, kind))
        return {"path": path, "meta": {"_type": "gradio.FileData"}}

    def call(self, event: str, *data: Any, changes: dict[str, Any] | None = None) -> Any:
        """The event's first output, once it has come through Gradio's queue."""
        request = {"fn_index": self.events[event], "data": data, "session_hash": self._session}
        body = json.dumps(request | {"event_data": {"changes": changes or {}}}).encode()
        self._request("POST", "/gradio_api/queue/join", body).read()
        outcome: dict[str, Any] = {}
        for line in self._request("GET", f"/gradio_api/queue/data?session_hash={self._session}"):
            self.saw_place |= b"Your place in the queue" in line
            if b'"process_completed"' in line[:40]:
                outcome = json.loads(line.removeprefix(b"data:"))
        if not outcome.get("success") or 'role="alert"' in str(outcome["output"]["data"][0]):
            raise RuntimeError(f"{event} failed: {str(outcome)[:3000]}")
        return outcome["output"]["data"][0]

    def tap(self, tab: str, **changes: Any) -> str:
        boxes = {"search": 1, "probe": 2, "attack": 2, "toy": 1}.get(tab, 0)
        return self.call(f"{tab}_tap", *[None] * boxes, changes=changes)

    def load_thumbnails(self, html: str) -> None:
        for path in re.findall(r'src="(thumbnails/[^"]+)', html):
            self.get(f"/{path}")

    def _request(
        self, method: str, path: str, body: bytes | None = None, kind: str = "application/json"
    ) -> http.client.HTTPResponse:
        try:
            self._connection.request(method, path, body, {"Content-Type": kind})
            response = self._connection.getresponse()
        except (http.client.RemoteDisconnected, BrokenPipeError):  # it closed an idle connection
            self._connection.close()
            self._connection.request(method, path, body, {"Content-Type": kind})
            response = self._connection.getresponse()
        if response.status != 200:
            raise RuntimeError(f"{path}: {response.status} {response.read()[:200]!r}")
        return response
