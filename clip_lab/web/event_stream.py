"""Responses that stream events, as Gradio's own traffic does, so that they pass where it passes."""

import asyncio
import contextlib
import json
import logging
from collections.abc import AsyncGenerator, Iterable

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope
from starlette.types import Send as SendMessage

from clip_lab.errors import SEE_THE_LOG, LabError, NotReady
from clip_lab.web.admission import Busy
from clip_lab.web.compression import compressed
from clip_lab.web.renderer import Event
from clip_lab.web.work import CopiesMissing

log = logging.getLogger(__name__)

_HEARTBEAT_SECONDS = 8  # so that the page can tell a slow answer from a dead connection
_HEADERS = {
    "content-type": "text/event-stream",
    "cache-control": "no-store",
    "x-accel-buffering": "no",
}


def as_event(error: Exception) -> Event:
    """What the page is to do about it."""
    if isinstance(error, CopiesMissing):
        return {"type": "missing", "handles": error.handles}
    if isinstance(error, Busy):
        return {"type": "wait", "text": "The lab is busy."}
    if isinstance(error, NotReady):
        return {"type": "wait", "text": str(error)}
    if isinstance(error, LabError):
        return {"type": "error", "text": str(error)}
    log.error("A view failed.", exc_info=error)
    return {"type": "error", "text": f"This view failed on the server. {SEE_THE_LOG}"}


def one_event(event: Event) -> Response:
    return Response(_line(event), headers=_HEADERS)


def all_at_once(request: Request, events: Iterable[Event]) -> Response:
    """Only this is compressed: a proxy might hold back a compressed stream."""
    return compressed(request, b"".join(map(_line, events)), _HEADERS)


class PushedStream(Response):
    """Sends `events` as they come, with no thread, until they end or the page hangs up."""

    def __init__(self, events: AsyncGenerator[Event, None]) -> None:
        super().__init__()
        self._events = events

    async def __call__(self, scope: Scope, receive: Receive, send: SendMessage) -> None:
        async def write(body: bytes) -> None:
            await send({"type": "http.response.body", "body": body, "more_body": True})

        async def push() -> None:
            async with contextlib.aclosing(self._events) as events:
                try:
                    async for event in events:
                        await write(_line(event))
                except Exception as error:
                    await write(_line(as_event(error)))

        async def listen() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        headers = [(name.encode(), value.encode()) for name, value in _HEADERS.items()]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        tasks = [asyncio.create_task(push()), asyncio.create_task(listen())]
        try:
            first = asyncio.FIRST_COMPLETED
            while not (await asyncio.wait(tasks, timeout=_HEARTBEAT_SECONDS, return_when=first))[0]:
                await write(b":\n\n")
            await send({"type": "http.response.body"})
        finally:
            for task in tasks:
                task.cancel()


def _line(event: Event) -> bytes:
    return f"data: {json.dumps(event)}\n\n".encode()
