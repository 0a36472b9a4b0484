"""The routes that change things: lend the server an upload, and take it all back."""

import urllib.parse

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.reading.pictures import pixels_in
from clip_lab.reading.pixel_budget import SMALL
from clip_lab.web.lessons.downloads import Downloads
from clip_lab.web.line import Line
from clip_lab.web.live.hosting import Host
from clip_lab.web.reception import Reception, refusal
from clip_lab.web.work import checked_token, read_upload


class Commands:
    """Names and handles travel in headers, since proxies log addresses."""

    def __init__(self, reception: Reception, downloads: Downloads, host: Host) -> None:
        self._reception, self._downloads, self._host = reception, downloads, host
        self._small, self._large = Line(2), Line(2)  # no small picture waits behind a huge one
        self.routes = [
            Route("/page/upload", self._upload, methods=["POST"]),
            Route("/page/forget", self._forget, methods=["POST"]),
        ]

    async def _upload(self, request: Request) -> Response:
        """Answers with the working copy, if that is not the file itself."""
        try:
            owner = checked_token(request.headers.get("x-owner"))
            upload = read_upload(dict(urllib.parse.parse_qsl(request.headers.get("x-upload", ""))))
        except LabError as error:
            return refusal(error)

        async def receive(original: bytes) -> Response:
            pixels = await run_in_threadpool(pixels_in, original)
            async with (self._small if pixels <= SMALL else self._large).turn(rank=pixels):
                if await request.is_disconnected():
                    raise ClientDisconnect
                copies = self._reception.copies
                copy = await run_in_threadpool(copies.receive, owner, upload, original)
            return Response(status_code=204) if copy == original else Response(copy)

        return await self._reception.file(request, upload.name, limits.FILE_BYTES, receive)

    async def _forget(self, request: Request) -> Response:
        """Drop one copy, or all an owner's copies, what was computed from them, and their votes."""
        try:
            owner = checked_token(request.headers.get("x-owner"))
        except LabError as error:
            return refusal(error)
        handle = request.headers.get("x-handle") or None
        for memory in (self._reception.copies.memory, *self._reception.room.memories):
            memory.forget(owner, handle)
        if handle is None:
            self._host.forget(owner)
        self._downloads.forget(owner)
        return Response(status_code=204)
