"""Lending the server an upload, and taking it all back.

Names and handles travel in headers, since proxies log addresses.
"""

import urllib.parse
from typing import Annotated

from fastapi import APIRouter, Header, Request, Response
from fastapi.concurrency import run_in_threadpool

from clip_lab import limits
from clip_lab.classroom.work import checked_token, read_upload
from clip_lab.model.work_queue import Urgency
from clip_lab.reading.pictures import SMALL_PIXELS, pixels_in
from clip_lab.web.downloads import Downloads
from clip_lab.web.jobs import Jobs
from clip_lab.web.live.classes import LiveClasses

InHeader = Annotated[str, Header()]


def upload_routes(jobs: Jobs, downloads: Downloads, classes: LiveClasses) -> APIRouter:
    router = APIRouter(prefix="/page")

    @router.post("/upload")
    async def lend(request: Request, x_owner: InHeader, x_upload: InHeader) -> Response:
        """Answers with the working copy, if that is not the file itself."""
        owner, upload = checked_token(x_owner), read_upload(dict(urllib.parse.parse_qsl(x_upload)))
        async with jobs.file_in(request, upload.name, limits.FILE_BYTES) as original:
            ticket = jobs.ticket(request, "upload")
            pixels = await run_in_threadpool(pixels_in, original)
            if pixels > SMALL_PIXELS or original.startswith(
                b"PK"
            ):  # a small workbook can unpack to much
                ticket.lower_to(Urgency.LONG, steps=pixels // 10**6)
            copy = await jobs.result_of(
                request, ticket, lambda: jobs.copies.receive(owner, upload, original)
            )
        return (
            Response(status_code=204)
            if copy == original
            else Response(copy, media_type="image/jpeg")
        )

    @router.post("/forget", status_code=204)
    async def forget(x_owner: InHeader, x_handle: InHeader = "") -> None:
        """Drop one copy, or all an owner's copies, what was computed from them, and their votes."""
        owner = checked_token(x_owner)
        for memory in (jobs.copies.memory, *jobs.room.memories):
            memory.forget(owner, x_handle or None)
        if not x_handle:
            classes.forget(owner)
        downloads.forget(owner)

    return router
