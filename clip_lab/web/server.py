"""Start Gradio's server with the page and the web API, set up to be safe on a public link."""

import contextlib
import os

import gradio as gr
from starlette.middleware import Middleware

from clip_lab import limits
from clip_lab.allocator import share_two_heaps
from clip_lab.errors import LabError
from clip_lab.presenter_key import find_key
from clip_lab.web import api_uploads, gradio_internals
from clip_lab.web.admission import ON_THE_PAGE, THROUGH_THE_API, Admission
from clip_lab.web.api import build_api
from clip_lab.web.classroom.preparation import Preparation
from clip_lab.web.classroom.room import Classroom
from clip_lab.web.commands import Commands
from clip_lab.web.guard import Guard
from clip_lab.web.lessons.downloads import Downloads
from clip_lab.web.lessons.routes import LessonRoutes
from clip_lab.web.lessons.steps import Steps
from clip_lab.web.live.hosting import Host
from clip_lab.web.live.member_routes import MemberRoutes
from clip_lab.web.live.presenter_routes import PresenterRoutes
from clip_lab.web.page import Page
from clip_lab.web.reception import Reception
from clip_lab.web.thumbnails import Thumbnails
from clip_lab.web.tidying import start_tidying
from clip_lab.web.work import WorkingCopies

_CONNECTIONS = 10_000


def launch(
    room: Classroom,
    fast: bool = True,
    host: str | None = None,
    port: int | None = None,
    share: bool = False,
) -> gr.Blocks:
    """Returns as soon as the page is served; the model and the galleries follow."""
    os.environ["GRADIO_TEMP_DIR"] = str(api_uploads.folder())
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    gradio_internals.keep_no_statistics()
    if port is not None:
        limits.checked_count(port, "The port", 65535)
    key = find_key()
    _allow_many_connections()
    share_two_heaps()
    copies, uploads = WorkingCopies(), api_uploads.ApiUploads()
    reception = Reception(room, Admission(ON_THE_PAGE), copies)
    thumbnails, downloads, live = Thumbnails(), Downloads(), Host()
    page = Page(reception, thumbnails, live)
    steps = Steps(room.course, page.renderer.render_for_a_class)
    routes = [
        *MemberRoutes(live, reception, thumbnails).routes,
        *PresenterRoutes(live, key, room, steps, page.renderer, thumbnails, downloads).routes,
        *LessonRoutes(reception, steps, downloads).routes,
        *Commands(reception, downloads, live).routes,
        *page.routes,
    ]
    blocks = build_api(room, Admission(THROUGH_THE_API), uploads)
    Preparation(room, fast, lambda: page.renderer.render_presets(room)).start(steps.prepare)
    try:
        blocks.queue(max_size=2 * THROUGH_THE_API.everyone).launch(
            server_name=host,
            server_port=port,
            share=share,
            prevent_thread_lock=True,
            inline=False,  # in a notebook, `Lab.serve` shows its own frame
            ssr_mode=False,  # it would put a Node server in front of the page
            run_history=False,
            enable_monitoring=False,
            mcp_server=False,
            max_file_size=limits.FILE_BYTES,
            max_threads=THROUGH_THE_API.everyone + 40,  # some always stay free to say "busy"
            # These come before Gradio's own routes, so "/" is the lab's page.
            app_kwargs={"middleware": [Middleware(Guard)], "routes": routes},
        )
    except OSError as error:
        raise LabError(f"The page cannot listen there; try another --port. ({error})") from error
    gradio_internals.serve_first(blocks, thumbnails.route)
    start_tidying(room, blocks, [copies.memory, uploads.memory, downloads.memory, live])
    if room.course.lessons:
        print(f"* {key.directions(blocks.share_url or blocks.local_url)}", flush=True)
    return blocks


def _allow_many_connections() -> None:
    """Each phone holds several, and a Mac starts a program with room for 256."""
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such limit
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _CONNECTIONS if hard == resource.RLIM_INFINITY else min(_CONNECTIONS, hard)
        if 0 <= soft < most:
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
