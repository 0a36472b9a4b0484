"""Files for a student to download, held in memory for a few minutes.

They come by a plain GET. Safari refuses a `data:` link, and in a frame it can refuse a `blob:` too.
"""

import mimetypes
import secrets
import urllib.parse

from fastapi.responses import PlainTextResponse, Response

from clip_lab.files import digest
from clip_lab.model.caches import Memory

KEEP_SECONDS, _MOST_BYTES = 5 * 60, 192 * 2**20


class Downloads:
    def __init__(self) -> None:
        self.memory = Memory(_MOST_BYTES, KEEP_SECONDS, lambda file: len(file[1]) + 1024)

    def offer(self, owner: str, name: str, content: bytes) -> dict[str, str]:
        """The address must not give the owner's name away, which opens all their uploads."""
        whose, token = digest(owner), secrets.token_hex(16)
        self.memory.put(whose, token, (name, content))
        return {"address": f"page/file/{whose}/{token}", "name": name}

    def forget(self, owner: str) -> None:
        self.memory.forget(digest(owner))

    async def fetch(self, whose: str, token: str) -> Response:
        file = self.memory.get(whose, token)
        if file is None:
            return PlainTextResponse("This download has expired. Ask for it again in the lab.", 404)
        name, content = file
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{urllib.parse.quote(name)}",
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
        }
        return Response(content, 200, headers, mimetypes.guess_type(name)[0])
