"""What the presenter can do. The router checks the key for every route."""

import contextlib
import ipaddress
import urllib.parse
from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.classroom.work import Work
from clip_lab.course.journal import Name, Number, Prose
from clip_lab.course.needs import fitted
from clip_lab.course.outline import Lesson
from clip_lab.course.steps import Steps
from clip_lab.errors import NotReady
from clip_lab.model.work_queue import Ticket
from clip_lab.presenter_key import PresenterKey
from clip_lab.web.downloads import Downloads
from clip_lab.web.events import Send, at_once, result, streamed
from clip_lab.web.jobs import Jobs
from clip_lab.web.live.classes import EVERYONE, PRESENTER, LiveClasses, Screen
from clip_lab.web.live.ledger import KeptMember, restore
from clip_lab.web.live.names import new_code
from clip_lab.web.live.screens import Screens
from clip_lab.web.live.stage import Stages
from clip_lab.web.live.state import SHOW, Action, Bookmark, LiveClass
from clip_lab.web.live.tallies import tallies_table
from clip_lab.web.renderer import Renderer
from clip_lab.web.sharing import share
from clip_lab.web.thumbnails import Thumbnails


class FromPresenter(BaseModel):
    code: Name = ""  # of the class that their screen shows


class Watch(FromPresenter):
    page: Prose  # the lab's address, as their browser has it
    is_remote: bool = False
    looking_at: Name = ""  # an entry


class Start(FromPresenter):
    lesson: Name


class Resume(FromPresenter):
    bookmark: Bookmark


class Restore(FromPresenter):
    time: Number
    members: dict[Name, KeptMember | None]  # some of them: all may be too large for one request


class Move(FromPresenter):
    moves: int  # as their screen has it, so that a request which is repeated moves once
    by: Literal[1, -1] = 1
    step: Name = ""  # to jump to


class Suggest(FromPresenter):
    moves: int
    text: Prose


class Moderate(FromPresenter):
    action: Action
    entry: Name = ""


class PresenterRoutes:
    """They count against no allowance, so that a busy room cannot lock its presenter out."""

    def __init__(
        self,
        classes: LiveClasses,
        key: PresenterKey,
        jobs: Jobs,
        steps: Steps,
        renderer: Renderer,
        thumbnails: Thumbnails,
        downloads: Downloads,
    ) -> None:
        self._classes, self._key, self._jobs, self._course = classes, key, jobs, steps.course
        self._screens, self._downloads = Screens(steps.course, thumbnails), downloads
        self._new_stages = lambda: Stages(steps, renderer, thumbnails)
        self._stages = self._new_stages()
        self.router = APIRouter(prefix="/page/present", dependencies=[Depends(self._check_key)])
        for route in (
            self.watch,
            self.start,
            self.resume,
            self.restore,
            self.move,
            self.reopen,
            self.suggest,
            self.moderate,
            self.tallies,
            self.end,
        ):
            self.router.post(f"/{route.__name__}")(route)

    async def _check_key(self, request: Request) -> None:
        with contextlib.suppress(ValueError, LookupError, TypeError):
            if self._key.opens((await request.json())["key"]):
                return
        raise HTTPException(403, "That is not this lab's presenter key.")

    async def resume(self, sent: Resume) -> Response:
        return self._as_a_job(lambda access: self._resume(sent, access))

    async def restore(self, sent: Restore) -> Response:
        with self._classes.changing(EVERYONE):
            restore(self._classes.find(sent.code), sent.members, sent.time)
        return at_once(result())

    async def reopen(self, sent: Move) -> Response:
        with self._classes.changing(EVERYONE):
            if (live_class := self._classes.find(sent.code)).moves == sent.moves:
                live_class.reopen_vote()
            return at_once(result(bookmark=live_class.bookmark.model_dump()))

    async def move(self, sent: Move) -> Response:
        return self._as_a_job(lambda access: self._move(sent, access))

    async def suggest(self, sent: Suggest) -> Response:
        """The step's view again, with the words that the room has called out."""

        def act(access: Access) -> None:
            with self._classes.lock:
                live_class = self._classes.find(sent.code)
                stage = live_class.stage if live_class.beat == SHOW else None
            html = self._stages.with_suggestion(stage, sent.text, access)
            with self._classes.changing():
                if live_class.moves == sent.moves:
                    live_class.suggested = html

        return self._as_a_job(act)

    def _as_a_job(self, act: Callable[[Access], None]) -> Response:
        """For what may need the model. It answers with where the class then stands."""

        def run(access: Access, send: Send) -> None:
            act(access)
            with self._classes.lock:
                now = self._classes.current
                send(result(bookmark=now and now.bookmark.model_dump()))

        return self._jobs.stream(Ticket(PRESENTER, topic=PRESENTER), Work(), run)

    async def watch(self, sent: Watch) -> Response:
        def draw() -> Screen:
            live_class = self._classes.current
            if live_class is None:
                return {"bookmark": None, "ended": list(self._classes.ended)}
            invitation = share(sent.page, f"?join={live_class.code}")
            is_local = {"isLocal": _is_local(invitation.link)}
            if sent.is_remote:
                return is_local | self._screens.remote(live_class, invitation, sent.looking_at)
            return is_local | self._screens.projector(live_class, invitation)

        return streamed(self._classes.watch(PRESENTER, draw))

    async def start(self, sent: Start) -> Response:
        lesson = self._lesson(sent.lesson)
        with self._classes.changing():
            if self._classes.current is None:
                self._stages = self._new_stages()  # a step that failed may work by now
                self._begin(new_code(), lesson)
        return at_once(result())

    def _resume(self, sent: Resume, access: Access) -> None:
        """Of the presenter's devices, the one that saw the most moves is believed."""
        classes, bookmark = self._classes, sent.bookmark

        def is_wanted() -> bool:
            now = classes.current
            is_ahead = now is None or (now.code == bookmark.code and now.moves < bookmark.moves)
            return is_ahead and bookmark.code not in classes.ended

        if is_wanted():
            lesson = self._lesson(bookmark.lesson)
            steps = [step for step in lesson.steps if step.key in bookmark.visited]
            for subject in bookmark.subjects.values():
                self._await_download(str(subject.settings.get("gallery")))
            about = bookmark.subjects.get
            stages = {step.key: self._stages.get(step, access, about(step.key)) for step in steps}
            with classes.changing(EVERYONE):
                if is_wanted():
                    (classes.current or self._begin(bookmark.code, lesson)).resume(bookmark, stages)

    def _await_download(self, name: str) -> None:
        for gallery in self._jobs.room.galleries:
            if gallery.name == name and gallery.is_tried_again:
                raise NotReady(f"The class is on {name}, which could not be downloaded yet.")

    def _move(self, sent: Move, access: Access) -> None:
        with self._classes.changing(EVERYONE):
            live_class = self._classes.find(sent.code)
            if live_class.moves != sent.moves:
                return
            if not sent.step and live_class.move_within_step(sent.by):
                return
            steps = {step.key: step for step in live_class.lesson.steps}
            step = steps.get(sent.step) or live_class.neighbour(sent.by)
        stage = self._stages.get(step, access) if step else None
        with self._classes.changing(EVERYONE):
            if live_class.moves == sent.moves:
                live_class.move_to(stage, sent.by)

    async def moderate(self, sent: Moderate) -> Response:
        with self._classes.changing(
            EVERYONE if sent.action in ("strike", "put back") else PRESENTER
        ):
            live_class = self._classes.find(sent.code)
            live_class.moderate(sent.action, sent.entry)
            entry = live_class.entry(sent.entry)
        if not (entry and entry.is_approved):
            return at_once(result())

        def explain(access: Access) -> None:
            content = entry.explained(access).content
            with self._classes.changing():
                live_class.change({entry.id}, content=content)

        return self._as_a_job(explain)

    async def tallies(self, sent: FromPresenter) -> Response:
        with self._classes.lock:
            table = tallies_table(self._classes.find(sent.code))
        offer = self._downloads.offer(PRESENTER, f"class-{sent.code}.csv", table)
        return at_once(result(**offer))

    async def end(self, sent: FromPresenter) -> Response:
        self._classes.end(sent.code)
        self._downloads.forget(PRESENTER)
        return at_once(result())

    def _lesson(self, name: str) -> Lesson:
        lessons = {lesson.id: lesson for lesson in fitted(self._course, self._jobs.room).lessons}
        return lessons[limits.checked_choice(name, "lesson", lessons)]

    def _begin(self, code: str, lesson: Lesson) -> LiveClass:
        self._classes.current = LiveClass(code, lesson)
        self._stages.prepare(lesson, self._jobs.room)
        return self._classes.current


def _is_local(link: str) -> bool:
    """Whether the address would lead a phone to itself."""
    name = urllib.parse.urlsplit(link).hostname or ""
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost"
    return address.is_loopback or address.is_unspecified
