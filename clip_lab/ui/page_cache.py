"""Gradio renders the same start page anew for each visitor: a third of the cost of opening it."""

import asyncio

from cachetools import LRUCache
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The page holds its own address, which Gradio works out from these.
_ADDRESS_HEADERS = ("host", "x-forwarded-host", "x-forwarded-proto", "x-gradio-server")


class PageCache:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._pages: LRUCache[tuple[str | None, ...], list[Message]] = LRUCache(8)
        self._rendering = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (scope.get("method"), scope.get("path")) != ("GET", "/"):
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        key = (scope["scheme"], *map(headers.get, _ADDRESS_HEADERS))
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        async with self._rendering:
            if key in self._pages:
                messages = self._pages[key]
            else:
                # A link's settings are read by the browser, so the server has no use for them.
                await self._app({**scope, "query_string": b""}, receive, keep)
                if messages[0]["status"] == 200:
                    self._pages[key] = messages
        for message in messages:  # copies, since compression rewrites what it is sent
            await send({name: list(v) if name == "headers" else v for name, v in message.items()})
        return None
