"""The page's scripts and styles, in a folder whose name changes when they do."""

import gzip
import json
from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

from clip_lab.files import digest
from clip_lab.views.common.html import STYLESHEETS
from clip_lab.web.thumbnails import FOREVER

_HERE = Path(__file__).with_name("static")


def static_routes() -> APIRouter:
    """A student fetches one script and one stylesheet. Its `prefix` is the folder."""
    files = {path.name: path.read_text("utf-8") for path in sorted(_HERE.glob("[!.]*.[cj]*s"))}
    router = APIRouter(
        prefix=f"/page/{digest(*files.values(), *map(Path.read_bytes, STYLESHEETS))[:12]}"
    )
    loader = files.pop("loader.js")
    for_students = {name: text for name, text in files.items() if not name.startswith("present")}
    modules = {name: text for name, text in for_students.items() if name.endswith(".js")}
    styles = [text.encode() for name, text in for_students.items() if name.endswith(".css")]
    script = f"const SOURCES = {json.dumps(modules)};\n{loader}".encode()
    stylesheet = b"\n".join([*map(Path.read_bytes, STYLESHEETS), *styles])
    router.add_route(f"{router.prefix}/lab.js", _compressed_once(script, "text/javascript"))
    router.add_route(f"{router.prefix}/lab.css", _compressed_once(stylesheet, "text/css"))
    router.mount(router.prefix, StaticFiles(directory=_HERE))
    return router


def _compressed_once(body: bytes, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    """The middleware would do it for each phone; docs/performance.md has what that costs."""
    zipped, marked = gzip.compress(body), {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}

    async def respond(request: Request) -> Response:
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(zipped, headers=FOREVER | marked, media_type=media_type)
        return Response(body, headers=FOREVER, media_type=media_type)

    return respond
