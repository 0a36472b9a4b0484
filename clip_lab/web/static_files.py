"""The page's scripts and styles, in a folder whose name changes when they do."""

import json
from pathlib import Path

from fastapi import APIRouter, Response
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

    @router.get("/lab.js")
    async def all_scripts() -> Response:
        return Response(script, headers=FOREVER, media_type="text/javascript")

    @router.get("/lab.css")
    async def all_styles() -> Response:
        return Response(stylesheet, headers=FOREVER, media_type="text/css")

    router.mount(router.prefix, StaticFiles(directory=_HERE))
    return router
