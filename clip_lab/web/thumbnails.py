"""Gallery thumbnails, at addresses that a browser may cache for good."""

import threading
from collections.abc import Sequence

from cachetools import LRUCache
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from PIL import Image, ImageOps

from clip_lab.errors import PictureError
from clip_lab.gallery.items import Item
from clip_lab.reading.pictures import encoded, fitted, open_picture
from clip_lab.views.common.html import THUMBNAIL_SIDE, inline_item

FOREVER = {"Cache-Control": "public, max-age=31536000, immutable"}
_STRIP_LENGTH, _STRIP_HEIGHT = 12, 144


class Thumbnails:
    """Serves a picture only after a view has shown it, so nothing else can be browsed."""

    def __init__(self) -> None:
        self._shown: dict[str, Item] = {}
        self._files: LRUCache[str, bytes] = LRUCache(64 * 2**20, getsizeof=len)
        self._lock = threading.Lock()

    def address(self, item: Item) -> str:
        if item.private:
            return inline_item(item)  # inside the response, so that it has no address to share
        self._shown[item.key] = item
        return f"thumbnails/{item.key}.jpg"

    def strip_address(self, items: Sequence[Item]) -> str:
        """The first few side by side, so that a grid of them costs a phone one request."""
        shown = [item for item in items[:_STRIP_LENGTH] if not item.private]
        self._shown.update((item.key, item) for item in shown)
        return f"thumbnails/{'+'.join(item.key for item in shown)}.strip.jpg"

    def prepare(self, items: Sequence[Item]) -> None:
        """Make them ahead of time. A larger gallery's others are made when first shown."""
        for item in [*list(self._shown.values())[:1000], *items[:1000]]:  # the presets' come first
            self._file(item)

    def _file(self, item: Item) -> bytes | None:
        try:
            file = self._held(item.key) or encoded(fitted(item.open(), THUMBNAIL_SIDE), quality=82)
        except PictureError:  # it was moved or damaged after it was indexed
            return None
        return self._kept(item.key, file)

    def _strip(self, name: str) -> bytes | None:
        keys, side = name.removesuffix(".strip").split("+"), _STRIP_HEIGHT
        if len(keys) > _STRIP_LENGTH or not all(key in self._shown for key in keys):
            return None
        strip = Image.new("RGB", (side * len(keys), side), "white")
        for place, key in enumerate(keys):
            if file := self._file(self._shown[key]):
                square = ImageOps.fit(open_picture(file), (side, side))
                strip.paste(square, (place * side, 0))
        return self._kept(name, encoded(strip, quality=70))

    def _made(self, name: str) -> bytes | None:
        if file := self._held(name):  # while this request waited for a thread
            return file
        if name.endswith(".strip"):
            return self._strip(name)
        return self._file(self._shown[name]) if name in self._shown else None

    def _kept(self, name: str, file: bytes) -> bytes:
        with self._lock:
            self._files[name] = file
        return file

    def _held(self, name: str) -> bytes | None:
        with self._lock:
            return self._files.get(name)

    async def fetch(self, request: Request) -> Response:
        name = request.path_params["key"]
        file = self._held(name) or await run_in_threadpool(self._made, name)
        if not file:
            return Response("There is no such thumbnail.", 404)
        return Response(file, media_type="image/jpeg", headers=FOREVER)
