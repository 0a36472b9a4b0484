"""What the presenter can do. Every route here is made by `_guarded`, which checks the key."""

import ipaddress
import urllib.parse
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from pydantic import BaseModel
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from clip_lab import limits
from clip_lab.course.journal import Name, Prose
from clip_lab.course.outline import Lesson
from clip_lab.errors import LabError, NotReady
from clip_lab.presenter_key import PresenterKey
from clip_lab.web.classroom.room import Classroom
from clip_lab.web.event_stream import PushedStream, one_event
from clip_lab.web.jobs import Job
from clip_lab.web.lessons.downloads import Downloads
from clip_lab.web.lessons.steps import Steps
from clip_lab.web.line import Line
from clip_lab.web.live.hosting import EVERYONE, PRESENTER, Host, Screen
from clip_lab.web.live.names import new_code
from clip_lab.web.live.screens import Screens
from clip_lab.web.live.stage import Stages
from clip_lab.web.live.state import Bookmark, LiveClass
from clip_lab.web.live.tallies import tallies_table
from clip_lab.web.reception import PATIENCE_SECONDS, json_route
from clip_lab.web.renderer import Renderer, Send
from clip_lab.web.request_progress import RequestProgress
from clip_lab.web.sharing import share
from clip_lab.web.thumbnails import Thumbnails
from clip_lab.web.visit import Visit


class FromPresenter(BaseModel):
    key: Any = None
    code: Name = ""  # of the class that their screen shows


class Watch(FromPresenter):
    page: Prose  # the lab's address, as their browser has it
    is_remote: bool = False
    looking_at: Name = ""  # an entry


class Start(FromPresenter):
    lesson: Name


class Resume(FromPresenter):
    bookmark: Bookmark


class Move(FromPresenter):
    moves: int  # as their screen has it, so that a request which is repeated moves once
    by: Literal[1, -1] = 1
    step: Name = ""  # to jump to


class Moderate(FromPresenter):
    action: Literal["approve", "show", "open", "take down", "take all down"]
    entry: Name = ""


T = TypeVar("T", bound=FromPresenter)


class PresenterRoutes:
    """They pass no admission, so that a busy room cannot lock its presenter out."""

    def __init__(
        self,
        host: Host,
        key: PresenterKey,
        room: Classroom,
        steps: Steps,
        renderer: Renderer,
        thumbnails: Thumbnails,
        downloads: Downloads,
    ) -> None:
        self._host, self._key, self._room = host, key, room
        self._screens, self._downloads = Screens(thumbnails), downloads
        self._new_stages = lambda: Stages(steps, renderer, thumbnails)
        self._stages = self._new_stages()
        self.routes = [
            self._guarded("watch", Watch, self._watch),
            self._guarded("start", Start, self._start),
            self._guarded("resume", Resume, self._in_thread(self._resume)),
            self._guarded("move", Move, self._in_thread(self._move)),
            self._guarded("moderate", Moderate, self._moderate),
            self._guarded("tallies", FromPresenter, self._tallies),
            self._guarded("end", FromPresenter, self._end),
        ]

    def _guarded(self, name: str, kind: type[T], respond: Callable[[T], Response]) -> Route:
        def check(sent: T) -> Response:
            if not self._key.opens(sent.key):
                return PlainTextResponse("That is not this lab's presenter key.", 403)
            return respond(sent)

        return json_route(f"/page/present/{name}", kind, check)

    def _in_thread(self, run: Callable[[T, Visit], None]) -> Callable[[T], Response]:
        """For what may need the model. It answers with where the class then stands."""

        def respond(sent: T) -> Response:
            def job(progress: RequestProgress, send: Send) -> None:
                run(sent, Visit(self._room, progress, PATIENCE_SECONDS))
                with self._host.lock:
                    now = self._host.current
                    send({"type": "result", "bookmark": now and now.bookmark.model_dump()})

            alone = Line(1)
            return PushedStream(Job(job, alone, alone).events())

        return respond

    def _watch(self, sent: Watch) -> Response:
        def draw() -> Screen:
            live_class = self._host.current
            if live_class is None:
                return {"bookmark": None}
            invitation = share(sent.page, f"?join={live_class.code}")
            is_local = {"isLocal": _is_local(invitation.link)}
            if sent.is_remote:
                return is_local | self._screens.remote(live_class, invitation, sent.looking_at)
            return is_local | self._screens.projector(live_class, invitation)

        return PushedStream(self._host.watch(PRESENTER, draw))

    def _start(self, sent: Start) -> Response:
        lesson = self._lesson(sent.lesson)
        with self._host.changing():
            if self._host.current is None:
                self._stages = self._new_stages()  # a step that failed may work by now
                self._begin(new_code(), lesson)
        return one_event({"type": "result"})

    def _resume(self, sent: Resume, visit: Visit) -> None:
        """Of the presenter's devices, the one that saw the most moves is believed."""
        host, bookmark = self._host, sent.bookmark

        def is_wanted() -> bool:
            now = host.current
            is_ahead = now is None or (now.code == bookmark.code and now.moves < bookmark.moves)
            return is_ahead and bookmark.code not in host.ended

        if is_wanted():
            lesson = self._lesson(bookmark.lesson)
            steps = [step for step in lesson.steps if step.key in bookmark.visited]
            for subject in bookmark.subjects.values():
                self._await_download(str(subject.settings.get("gallery")))
            about = bookmark.subjects.get
            stages = {step.key: self._stages.get(step, visit, about(step.key)) for step in steps}
            with host.changing(EVERYONE):
                if is_wanted():
                    (host.current or self._begin(bookmark.code, lesson)).resume(bookmark, stages)

    def _await_download(self, name: str) -> None:
        for gallery in self._room.galleries:
            if gallery.name == name and gallery.is_tried_again:
                raise NotReady(f"The class is on {name}, which could not be downloaded yet.")

    def _move(self, sent: Move, visit: Visit) -> None:
        with self._host.changing(EVERYONE):
            live_class = self._host.find(sent.code)
            if live_class.moves != sent.moves:
                return
            if not sent.step and live_class.move_within_step(sent.by):
                return
            steps = {step.key: step for step in live_class.lesson.steps}
            step = steps.get(sent.step) or live_class.neighbour(sent.by)
        stage = self._stages.get(step, visit) if step else None
        with self._host.changing(EVERYONE):
            if live_class.moves == sent.moves:
                live_class.move_to(stage, sent.by)

    def _moderate(self, sent: Moderate) -> Response:
        with self._host.changing():
            live_class = self._host.find(sent.code)
            if sent.action == "take all down":
                live_class.set_approval({each.id for each in live_class.entries()}, False)
            elif sent.action == "take down":
                live_class.set_approval({sent.entry}, False)
            elif sent.entry and not live_class.entry(sent.entry):
                raise LabError("That entry has been withdrawn or replaced.")
            if sent.action in ("approve", "show"):
                live_class.set_approval({sent.entry}, True)
            if sent.action in ("open", "show"):
                live_class.opened = sent.entry
        return one_event({"type": "result"})

    def _tallies(self, sent: FromPresenter) -> Response:
        with self._host.lock:
            table = tallies_table(self._host.find(sent.code))
        offer = self._downloads.offer(PRESENTER, f"class-{sent.code}.csv", table)
        return one_event({"type": "result", **offer})

    def _end(self, sent: FromPresenter) -> Response:
        with self._host.lock:
            if self._host.current and self._host.current.code == sent.code:
                self._host.end()
            elif sent.code not in self._host.ended:  # it is waiting to be resumed
                self._host.ended.append(sent.code)
        self._downloads.forget(PRESENTER)
        return one_event({"type": "result"})

    def _lesson(self, name: str) -> Lesson:
        lessons = {lesson.id: lesson for lesson in self._room.course.lessons}
        return lessons[limits.checked_choice(name, "lesson", lessons)]

    def _begin(self, code: str, lesson: Lesson) -> LiveClass:
        self._host.current = LiveClass(code, lesson)
        self._stages.prepare(lesson, self._room)
        return self._host.current


def _is_local(link: str) -> bool:
    """Whether the address would lead a phone to itself."""
    name = urllib.parse.urlsplit(link).hostname or ""
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost"
    return address.is_loopback or address.is_unspecified
