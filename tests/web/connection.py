"""Requests made straight to the page's routes, so that a test can hang up at a chosen moment."""

import asyncio
import json
import secrets

from fastapi import FastAPI

from clip_lab.web import server
from clip_lab.web.jobs import ON_THE_PAGE, Jobs


class Site(server.Site):
    def __init__(self, lab, allowance=ON_THE_PAGE):
        super().__init__(lab.course, Jobs(lab.room, lab.copies, allowance), key=None)
        self.app = FastAPI(**self.app_arguments)

    def view(self, tab, view="", page=None, **changes):
        body = json.dumps({"tab": tab, "settings": {"view": view}, "changes": [changes]}).encode()
        headers = {"content-type": "application/json"} | ({"x-page": page} if page else {})
        return Connection(self.app, "/page/view", body, headers)

    def upload(self, file):
        listed = f"handle={secrets.token_hex(16)}&tab=image&name=a.png"
        headers = {"x-owner": secrets.token_hex(16), "x-upload": listed}
        return Connection(self.app, "/page/upload", file, headers)


class Connection:
    """A page of its own, at the one address that the whole class shares."""

    def __init__(self, app, path, body, headers=()):
        headers = {"x-page": secrets.token_hex(16), **dict(headers)}
        scope = {"type": "http", "method": "POST", "path": path, "client": ("10.0.0.1", 1)}
        scope["query_string"] = b""
        scope["headers"] = [(name.encode(), value.encode()) for name, value in headers.items()]
        self.status, self._body, self._incoming = None, b"", asyncio.Queue()
        self._incoming.put_nowait({"type": "http.request", "body": body})
        self.task = asyncio.create_task(app(scope, self._incoming.get, self._hear))

    async def _hear(self, message):
        self.status = message.get("status", self.status)
        self._body += message.get("body", b"")

    @property
    def events(self):
        if self._body.startswith(b"["):
            return json.loads(self._body)
        lines = self._body.split(b"\n\n")
        return [json.loads(line[5:]) for line in lines if line.startswith(b"data:")]

    def has_heard(self, words):
        return words.encode() in self._body

    async def end(self):
        """The type of its last event."""
        await asyncio.wait_for(self.task, 60)
        return self.events[-1]["type"] if self.events else None

    def hang_up(self):
        self._incoming.put_nowait({"type": "http.disconnect"})


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)
