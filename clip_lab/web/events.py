"""What the page is told. docs/development.md lists the events."""

import json
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from sse_starlette import EventSourceResponse

from clip_lab.classroom.work import CopiesMissing
from clip_lab.errors import SEE_THE_LOG, LabError, NotReady

log = logging.getLogger(__name__)

Event = dict[str, Any]
Send = Callable[[Event], None]
_HEARTBEAT_SECONDS = 8  # so that the page can tell a slow answer from a dead connection


def result(**fields: Any) -> Event:
    return {"type": "result", **fields}


def as_event(error: BaseException) -> Event:
    """What the page is to do about it."""
    if isinstance(error, CopiesMissing):
        return {"type": "missing", "handles": error.handles}
    if isinstance(error, NotReady | LabError):
        return {"type": "wait" if isinstance(error, NotReady) else "error", "text": str(error)}
    log.error("A view failed.", exc_info=error)
    return {"type": "error", "text": f"This view failed on the server. {SEE_THE_LOG}"}


def at_once(*events: Event) -> Response:
    """Unlike a stream, which a proxy might then hold back, this can be compressed."""
    return Response(json.dumps(events), media_type="application/json")


def streamed(events: AsyncGenerator[Event, None]) -> Response:
    async def lines() -> AsyncIterator[str]:
        try:
            async for event in events:
                yield json.dumps(event)
        except Exception as error:
            yield json.dumps(as_event(error))
        finally:
            await events.aclose()

    return EventSourceResponse(lines(), ping=_HEARTBEAT_SECONDS, sep="\n")


async def _refuse(_: Request, error: Exception) -> Response:
    is_unreadable = isinstance(error, RequestValidationError)
    text = "The request could not be read. Reload the page." if is_unreadable else str(error)
    return PlainTextResponse(
        text.encode(errors="replace"), 503 if isinstance(error, NotReady) else 422
    )


REFUSALS = dict.fromkeys([LabError, NotReady, RequestValidationError], _refuse)
