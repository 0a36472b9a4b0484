"""One request, from its settings to the HTML of a view. It keeps nothing about who asked."""

import contextlib
import functools
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.classroom.room import Classroom
from clip_lab.course.journal import Subject
from clip_lab.course.offered import is_offered, link_to, read_settings
from clip_lab.course.outline import Course
from clip_lab.errors import LabError, NotReady, Stopped
from clip_lab.model.work_queue import QUEUE, Urgency
from clip_lab.progress import is_long, silent
from clip_lab.views import VIEWS
from clip_lab.views.common import html
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Settings
from clip_lab.views.common.view import View
from clip_lab.web.events import Event, Send, result
from clip_lab.web.navigation import leads_somewhere, links_around, offered_topics
from clip_lab.web.shared_views import SharedViews
from clip_lab.web.thumbnails import Thumbnails
from clip_lab.web.view_request import ViewRequest, simplified

TEMPLATES = html.environment(Path(__file__).with_name("templates"))


class Renderer:
    def __init__(self, course: Course, thumbnails: Thumbnails) -> None:
        self._course, self._thumbnails = course, thumbnails
        self._pages_around = {
            view: pages
            for pages in offered_topics(course).values()
            for views in pages.values()
            for view in views
        }
        self._shared = SharedViews()

    def show(self, request: ViewRequest, access: Access, send: Send) -> None:
        """Send the controls and then the result, perhaps in stages. A mistake is a `LabError`."""
        wanted, access = request.read(self._course, access), request.playing(access)
        view, settings, notices = wanted.view, wanted.settings, wanted.notices
        try:
            shown = self._attempt(view, settings, access, send)
        except LabError as error:
            nearest = request.is_arrival and self._nearest(
                view, settings, request.from_link, access, send
            )
            if not nearest:
                raise
            what = (
                "Part of the link could not be followed."
                if request.from_link
                else "Your last view cannot be shown."
            )
            shown, notices = (
                nearest,
                [*notices, f"{what} {error} This is the nearest view that works."],
            )
        send(shown | {"notices": notices})

    def at_hand(self, request: ViewRequest, access: Access) -> list[Event]:
        """All that `show` would send, if that takes no work. Otherwise nothing."""
        with contextlib.suppress(LabError):  # `show` meets it again, and knows what to do
            wanted, access = request.read(self._course, access), request.playing(access)
            view = wanted.view
            settings = self._shared.completed(wanted.settings, (view, access.room.stage))
            if page := self._shared.get(_shared_as(view, settings, access)):
                return [
                    self._controls(view, settings, access),
                    result(html=page, notices=wanted.notices),
                ]
        return []

    def render_presets(self, room: Classroom) -> None:
        """Ahead of the class, so that nobody waits for a first rendering or a thumbnail."""
        access = Access(room, silent, patience=0)
        for view in VIEWS.values():
            if view.ahead and is_offered(self._course, view) and view.is_available(access):
                with contextlib.suppress(LabError, NotReady):  # whoever asks is told the same
                    for changes in [{}, *view.presets(access)]:
                        self._render_ahead(view, view.defaults.but(**changes), access)
        for index in room.galleries.indexes:
            self._thumbnails.prepare(index.items)

    def render_for_a_class(self, subject: Subject, access: Access) -> None:
        """All of them open it at the same moment, under the figure that it gave in float32."""
        access = Access(access.room, _refuse_long_work, patience=0).for_the_record()
        with contextlib.suppress(LabError, NotReady, Stopped):  # each is then told why, or waits
            self._render_ahead(*read_settings(self._course, subject.tab, subject.settings), access)

    def _render_ahead(self, view: View[Any], settings: Settings, access: Access) -> None:
        self._attempt(view, settings, access, lambda _: None, is_ahead=True)

    def _attempt(
        self, view: View[Any], asked: Settings, access: Access, send: Send, is_ahead: bool = False
    ) -> Event:
        settings, stage = asked, (view, access.room.stage)
        try:
            settings = view.complete(asked, access)
        finally:  # so that a view which fails or waits can still be corrected
            send(self._controls(view, settings, access))
        self._shared.note_completed(asked, stage, settings)
        if note := view.note_before(settings, access):
            return result(html=self._render(view, note, settings))
        access = access if settings.is_private else access.without_work()
        key = _shared_as(view, settings, access)
        if not (page := self._shared.get(key, is_ahead)):
            if early := self._render(view, view.first_look(settings, access), settings):
                send({"type": "partial", "html": early})
                QUEUE.give_way(Urgency.FOLLOW_UP)
            shown = view.show(settings, access)
            page = self._render(view, shown, settings)
            if shown.awaited:
                return result(html=page, mayChange=True)
        if key is not None:
            self._shared.put(key, page, is_ahead)
        return result(html=page)

    def _nearest(
        self, view: View[Any], settings: Settings, from_link: bool, access: Access, send: Send
    ) -> Event | None:
        """As much of the settings as works. A subject that is still there is never given up."""
        kept: tuple[str, ...] = ()
        with contextlib.suppress(LabError):
            view.complete(settings, access).find_subject(access)
            kept = () if from_link else settings.subject
        for simpler in simplified(settings, kept):
            with contextlib.suppress(LabError):
                return self._attempt(view, simpler, access, send)
        with contextlib.suppress(LabError):
            settings = view.complete(settings, access)
        send(self._controls(view, settings, access))  # to correct it in
        return None

    def _controls(self, view: View[Any], settings: Settings, access: Access) -> Event:
        values = self._always(view, settings) | view.controls(settings, access)
        values["has_second_model"] = access.room.second_model.name is not None
        pages, further = links_around(self._pages_around[view], view, access)
        return {
            "type": "controls",
            "tab": view.tab,
            "pages": TEMPLATES.get_template("pages.html").render(pages=pages),
            "why": TEMPLATES.get_template("view_why.html").render(values, further=further),
            "controls": TEMPLATES.get_template("view_controls.html").render(values),
            "settings": view.stored(settings),
            "subject": settings.only(*settings.subject),
            "setup": settings.setup,
            "link": link_to(view, settings),
            "isPrivate": settings.is_private,
        }

    def _render(self, view: View[Any], shown: Shown | None, settings: Settings) -> str:
        if shown is None:
            return ""
        return TEMPLATES.get_template("view.html").render(
            shown.context | self._always(view, settings), shown=shown
        )

    def _always(self, view: View[Any], settings: Settings) -> dict[str, Any]:
        return {
            "view": view,
            "settings": settings,
            "live": True,
            "course": self._course,
            "limits": limits,
            "src": self._thumbnails.address,
            "strip_src": self._thumbnails.strip_address,
            "leads_somewhere": functools.partial(leads_somewhere, self._course, view.tab),
        }


def _shared_as(view: View[Any], settings: Settings, access: Access) -> Hashable | None:
    return None if settings.is_private else (view, settings, view.depends_on(access))


def _refuse_long_work(stage: str, done: int, total: int) -> None:
    if is_long(total):
        raise Stopped
