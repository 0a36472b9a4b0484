"""Put the class's page on Gradio's server."""

import contextlib

import gradio as gr
from fastapi.middleware import Middleware
from fastapi.middleware.gzip import GZipMiddleware

from clip_lab import limits
from clip_lab.classroom.preparation import Preparation
from clip_lab.classroom.room import Classroom
from clip_lab.classroom.work import WorkingCopies
from clip_lab.course.outline import Course
from clip_lab.course.steps import Steps
from clip_lab.errors import LabError
from clip_lab.presenter_key import PresenterKey, find_key
from clip_lab.web.downloads import Downloads
from clip_lab.web.events import REFUSALS
from clip_lab.web.jobs import Jobs
from clip_lab.web.lesson_routes import lesson_routes
from clip_lab.web.live.classes import LiveClasses
from clip_lab.web.live.member_routes import member_routes
from clip_lab.web.live.presenter_routes import PresenterRoutes
from clip_lab.web.page_routes import page_routes
from clip_lab.web.renderer import Renderer
from clip_lab.web.static_files import static_routes
from clip_lab.web.thumbnails import Thumbnails
from clip_lab.web.upload_routes import upload_routes

_CONNECTIONS = 10_000


class Site:
    """All that the page's routes hold, and the arguments that put them on a FastAPI app."""

    def __init__(self, course: Course, jobs: Jobs, key: PresenterKey) -> None:
        self.downloads, self.classes, thumbnails = Downloads(), LiveClasses(), Thumbnails()
        self.renderer = renderer = Renderer(course, thumbnails)
        self.steps = steps = Steps(course, renderer.render_for_a_class)
        static = static_routes()
        static.add_route("/thumbnails/{key}.jpg", thumbnails.fetch)
        presenter = PresenterRoutes(
            self.classes, key, jobs, steps, renderer, thumbnails, self.downloads
        )
        routers = [
            static,
            page_routes(course, jobs, renderer, self.classes, folder=static.prefix.lstrip("/")),
            upload_routes(jobs, self.downloads, self.classes),
            lesson_routes(jobs, steps, self.downloads),
            member_routes(course, self.classes, jobs, thumbnails),
            presenter.router,
        ]
        self.app_arguments = {
            # These come before Gradio's own routes, so "/" is the lab's page.
            "routes": [route for router in routers for route in router.routes],
            "middleware": [Middleware(GZipMiddleware, compresslevel=3)],
            "exception_handlers": REFUSALS,
        }


def launch(
    course: Course,
    room: Classroom,
    tabs: gr.Blocks,
    fast: bool = True,
    host: str | None = None,
    port: int | None = None,
    share: bool | None = None,
) -> None:
    """Returns as soon as the page is served; the model and the galleries follow."""
    if port is not None:
        limits.checked_count(port, "The port", 65535)
    key = find_key()
    _allow_many_connections()
    site = Site(course, Jobs(room, copies := WorkingCopies()), key)
    room.expiring += [copies.memory, site.downloads.memory, site.classes]
    try:
        tabs.launch(
            server_name=host,
            server_port=port,
            share=share,
            prevent_thread_lock=True,
            inline=False,  # in a notebook, `Lab.serve` shows its own frame
            app_kwargs=site.app_arguments,
        )
    except OSError as error:
        raise LabError(f"The page cannot listen there; try another --port. ({error})") from error
    Preparation(room, fast, lambda: site.renderer.render_presets(room)).start(site.steps.prepare)
    if course.lessons:
        print(f"* {key.directions(tabs.share_url or tabs.local_url)}", flush=True)


def _allow_many_connections() -> None:
    """Each phone holds several, and a Mac starts a program with room for 256."""
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such limit
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _CONNECTIONS if hard == resource.RLIM_INFINITY else min(_CONNECTIONS, hard)
        if 0 <= soft < most:
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
