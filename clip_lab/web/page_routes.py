"""The routes that show things: the page, a view, and a view's link."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, Field

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.course.needs import fitted
from clip_lab.course.offered import TABS
from clip_lab.course.outline import Course
from clip_lab.reading import pictures
from clip_lab.web import gradio_internals
from clip_lab.web.events import Event, Send, at_once
from clip_lab.web.jobs import Jobs
from clip_lab.web.live.classes import LiveClasses
from clip_lab.web.navigation import offered_topics
from clip_lab.web.renderer import TEMPLATES, Renderer
from clip_lab.web.sharing import share
from clip_lab.web.view_request import ViewRequest

_BROWSER_LIMITS = {
    "fileBytes": limits.FILE_BYTES,
    "galleryPictures": limits.OWN_PICTURES,
    "captionCharacters": limits.QUERY_CHARACTERS,
    "shorterSide": pictures.WORKING_SIDE,
    "longerSide": pictures.LONGEST_SIDE,
    "journalEntries": limits.JOURNAL_ENTRIES,
    "journalBytes": limits.JOURNAL_BYTES,
}


class ShareRequest(BaseModel):
    page: str
    link: str
    is_private: bool = Field(False, alias="isPrivate")


def page_routes(
    course: Course, jobs: Jobs, renderer: Renderer, classes: LiveClasses, folder: str
) -> APIRouter:
    router, room = APIRouter(), jobs.room
    topics = {
        topic: list(dict.fromkeys(view.tab for views in pages.values() for view in views))
        for topic, pages in offered_topics(course).items()
    }
    fixed = {
        "course": course,
        "room": room,
        "folder": folder,
        "limits": _BROWSER_LIMITS,
        "topics": topics,
    }

    @router.get("/")
    async def start_page() -> Response:
        lessons, has_class = _lessons(fitted(course, room)), classes.current is not None
        return _html("page.html", has_class=has_class, lessons=lessons, **fixed)

    @router.get("/gradio")
    def gradio_tabs(request: Request) -> Response:
        return gradio_internals.front_page(request)

    @router.get("/gradio/")
    def without_the_slash() -> Response:
        return RedirectResponse("../gradio")

    @router.get("/present")
    async def presenter_page() -> Response:
        """It is the same for everyone, and empty until the key has fetched the rest."""
        return _html("live/present.html", lessons=_lessons(fitted(course, room)), **fixed)

    @router.get("/page/status")
    async def status() -> Response:
        return _html("status.html", room=room)

    @router.post("/page/view")
    async def view(request: Request, sent: ViewRequest) -> Response:
        """One that is at hand is neither refused nor kept waiting."""

        def with_news(event: Event) -> Event:
            """A page that was open before a class began hears of it here, and so need not ask."""
            return event | {"hasClass": classes.current is not None}

        def run(access: Access, send: Send) -> None:
            renderer.show(sent, access, lambda event: send(with_news(event)))

        work = jobs.work_of(sent)
        if events := await run_in_threadpool(renderer.at_hand, sent, jobs.access_now(work)):
            return at_once(*map(with_news, events))
        return jobs.stream(jobs.ticket(request, sent.tab if sent.tab in TABS else ""), work, run)

    @router.post("/page/share")
    def share_link(sent: ShareRequest) -> Response:
        return _html("share.html", share=share(sent.page, sent.link), is_private=sent.is_private)

    return router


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


def _html(template: str, **values: Any) -> Response:
    return HTMLResponse(
        TEMPLATES.get_template(template).render(values), headers={"Cache-Control": "no-cache"}
    )
