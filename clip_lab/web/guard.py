"""What a public link must refuse before Gradio sees it."""

import json
import logging
import re
from typing import Any

from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from clip_lab import limits
from clip_lab.errors import first_line
from clip_lab.web import api_uploads
from clip_lab.web.gradio_internals import API_ROUTES, COMPONENT_ROUTES

log = logging.getLogger(__name__)

MOST_JSON_BYTES = 256 * 2**10
MOST_UPLOAD_BYTES = 10 * limits.FILE_BYTES  # one request can carry several files
_MOST_PAGE_BYTES = 512 * 2**10  # fifty long captions, in any script
_FILE_ROUTES = ("/page/upload", "/page/journal", "/page/hand-in/")


class Guard:
    def __init__(self, app: ASGIApp, has_added_tabs: bool = False) -> None:
        self._app = app
        self._routes = [API_ROUTES, COMPONENT_ROUTES] if has_added_tabs else [API_ROUTES]
        self._limited = RequestBodyLimitMiddleware(app, _MOST_PAGE_BYTES)
        self._uploads_under_way = 0
        self._has_partial_uploads = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if not path.startswith("/gradio_api/"):
            is_file = path.startswith(_FILE_ROUTES)  # which count their own bytes, to name the file
            return await (self._app if is_file else self._limited)(scope, receive, send)
        refusal = None
        if not any(routes.fullmatch(path) for routes in self._routes):
            refusal = 403, "This lab serves no files, and fetches none."
        elif path.rstrip("/").endswith("/upload"):
            refusal = _check_upload(Headers(scope=scope))
            if not (refusal := refusal or await self._upload(scope, receive, send)):
                return None
        elif scope.get("method") == "POST":
            body = await _read_body(receive, MOST_JSON_BYTES)
            refusal, receive = _check_json(body), _replay(body, receive)
        if refusal:
            status, message = refusal
            response = JSONResponse({"detail": message, "error": message}, status)
            return await response(scope, receive, send)
        return await self._app(scope, receive, send)

    async def _upload(self, scope: Scope, receive: Receive, send: Send) -> tuple[int, str] | None:
        """Let Gradio store it and answer, or else say why the disk would not take it."""
        is_read = is_answered = False

        async def receive_part() -> Message:
            nonlocal is_read
            message = await receive()
            is_read = not message.get("more_body")
            return message

        async def answer(message: Message) -> None:
            nonlocal is_answered
            is_answered = True
            await send(message)

        self._uploads_under_way += 1
        try:
            await self._app(scope, receive_part, answer)
            return None
        except OSError as error:
            self._has_partial_uploads = True
            if is_answered:
                raise
            cause = error.strerror or first_line(error)
        finally:
            self._uploads_under_way -= 1
            # A failed upload's file cannot be told from one that is still being written.
            if self._has_partial_uploads and not self._uploads_under_way:
                self._has_partial_uploads = False
                api_uploads.delete_partial_uploads()
        log.warning(
            "Cannot store an upload in %s (%s). Free some space or set CLIP_LAB_CACHE to a "
            "writable folder.",
            api_uploads.folder(),
            cause,
        )
        while not is_read:  # a caller that is cut off while sending never sees the answer
            await receive_part()
        return 507, f"The server cannot store the upload: its disk is full or read-only ({cause})."


def _check_upload(headers: Headers) -> tuple[int, str] | None:
    length = headers.get("content-length", "")
    if not length.isdecimal():
        return 411, "An upload must state its length."
    if int(length) > MOST_UPLOAD_BYTES:
        return 413, f"One upload may be at most {MOST_UPLOAD_BYTES // 2**20} MB in all."
    return None


def _check_json(body: bytes) -> tuple[int, str] | None:
    if len(body) > MOST_JSON_BYTES:
        return 413, f"A request may be at most {MOST_JSON_BYTES // 2**10} kB; upload files instead."
    try:
        names_a_url = _names_a_url(json.loads(body or b"null"))
    except (ValueError, RecursionError):
        return 400, "The request is not valid JSON."
    return (400, "Files given as a URL are refused. Upload the file.") if names_a_url else None


def _names_a_url(value: Any) -> bool:
    if isinstance(value, dict):
        path = value.get("path")
        if isinstance(path, str) and re.match(r"\s*[a-zA-Z][\w+.-]+:", path):
            return True
        value = list(value.values())
    return isinstance(value, list) and any(map(_names_a_url, value))


async def _read_body(receive: Receive, most: int) -> bytes:
    """All of it, or a little more than `most` bytes of it."""
    body = b""
    while len(body) <= most:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body"):
            break
    return body


def _replay(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
