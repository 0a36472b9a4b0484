"""The routes that show things: the page, its files, a view, and a view's link."""

from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from clip_lab import limits
from clip_lab.course.outline import Course
from clip_lab.errors import LabError
from clip_lab.reading import pictures
from clip_lab.web.compression import compressed
from clip_lab.web.live.hosting import Host
from clip_lab.web.offered import offered_tabs
from clip_lab.web.reception import Reception, read_json, refusal
from clip_lab.web.renderer import TEMPLATES, Event, Renderer, Send, ViewRequest
from clip_lab.web.sharing import share
from clip_lab.web.static_files import StaticFiles
from clip_lab.web.thumbnails import Thumbnails
from clip_lab.web.visit import Visit

_FRESH_HTML = {"Cache-Control": "no-cache", "Content-Type": "text/html; charset=utf-8"}
_BROWSER_LIMITS = {
    "fileBytes": limits.FILE_BYTES,
    "galleryPictures": limits.OWN_PICTURES,
    "shorterSide": pictures.WORKING_SIDE,
    "longerSide": pictures.LONGEST_SIDE,
    "journalEntries": limits.JOURNAL_ENTRIES,
    "journalBytes": limits.JOURNAL_BYTES,
}


class Page:
    def __init__(self, reception: Reception, thumbnails: Thumbnails, host: Host) -> None:
        self._room = room = reception.room
        self._host = host
        self.renderer = Renderer(room.course, thumbnails)
        files = StaticFiles()
        self._fixed = {
            "folder": files.folder,
            "limits": _BROWSER_LIMITS,
            "tabs": offered_tabs(room.course),
            "lessons": _lessons(room.course),
        }
        self.routes = [
            Route("/", self._start_page),
            Route("/present", self._presenter_page),
            Route("/page/status", self._status),
            reception.job("/page/view", ViewRequest, self._view, self._view_at_hand),
            Route("/page/share", self._share, methods=["POST"]),
            files.route,
            thumbnails.route,
        ]

    async def _start_page(self, request: Request) -> Response:
        has_class = self._host.current is not None
        return _html(request, "page.html", room=self._room, has_class=has_class, **self._fixed)

    async def _presenter_page(self, request: Request) -> Response:
        """It is the same for everyone, and empty until the key has fetched the rest."""
        return _html(request, "live/present.html", room=self._room, **self._fixed)

    def _view(self, request: ViewRequest, visit: Visit, send: Send) -> None:
        self.renderer.show(request, visit, lambda event: send(self._with_news(event)))

    def _view_at_hand(self, request: ViewRequest, visit: Visit) -> list[Event]:
        return list(map(self._with_news, self.renderer.at_hand(request, visit)))

    def _with_news(self, event: Event) -> Event:
        """A page that was open before a class began hears of it here, and so need not ask."""
        return event | {"hasClass": self._host.current is not None}

    async def _status(self, request: Request) -> Response:
        return _html(request, "status.html", room=self._room)

    async def _share(self, request: Request) -> Response:
        try:
            sent = await read_json(request)
            shared = await run_in_threadpool(share, str(sent.get("page")), str(sent.get("link")))
        except LabError as error:
            return refusal(error)
        return _html(request, "share.html", share=shared, is_private=sent.get("isPrivate") is True)


def _lessons(course: Course) -> list[dict[str, Any]]:
    """Enough for the browser to move between steps, and to tell which are done."""
    return [
        {
            "id": lesson.id,
            "title": lesson.title,
            "about": lesson.about,
            "steps": [
                {"id": s.id, "key": s.key, "title": s.title, "view": dict(s.view), "tasks": s.tasks}
                for s in lesson.steps
            ],
        }
        for lesson in course.lessons
    ]


def _html(request: Request, template: str, **values: Any) -> Response:
    page = TEMPLATES.get_template(template).render(values)
    return compressed(request, page.encode(), _FRESH_HTML)
