"""What a phone can do in a class. Only scoring an entry takes a thread, or the model."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field, field_validator

from clip_lab.classroom.access import Access
from clip_lab.classroom.work import checked_token
from clip_lab.course.journal import Name, Number, Prose
from clip_lab.course.outline import Course
from clip_lab.errors import LabError
from clip_lab.web.events import Send, at_once, result, streamed
from clip_lab.web.jobs import Jobs, WithWork
from clip_lab.web.live.classes import LiveClasses, Screen, member_id
from clip_lab.web.live.entries import score_attack, score_description
from clip_lab.web.live.screens import Screens
from clip_lab.web.thumbnails import Thumbnails


class FromMember(WithWork):
    code: Name
    owner: str  # the browser's random name
    _checked = field_validator("owner")(lambda owner: checked_token(owner))

    @property
    def who(self) -> str:
        return member_id(self.code, self.owner)


class Ballot(FromMember):
    step: Name
    vote: Number | Name


class Submission(FromMember):
    round: Name
    receipt: Name = ""
    settings: dict[str, Any] = Field(default_factory=dict)  # of an attack
    text: Prose = ""  # or a description


def member_routes(
    course: Course, classes: LiveClasses, jobs: Jobs, thumbnails: Thumbnails
) -> APIRouter:
    router, screens = APIRouter(prefix="/page/class"), Screens(course, thumbnails)

    @router.post("/follow")
    async def follow(sent: FromMember) -> Response:
        who = sent.who

        def draw() -> Screen:
            if not (classes.current and classes.current.code == sent.code):
                return {"status": "ended" if sent.code in classes.ended else "unknown"}
            if who not in classes.current.members:
                with classes.changing():
                    classes.current.member(who)
            return screens.phone(classes.current, who)

        return streamed(classes.watch(who, draw))

    @router.post("/vote")
    async def vote(sent: Ballot) -> Response:
        with classes.changing(sent.who):
            classes.find(sent.code).vote(sent.who, sent.step, sent.vote)
        return at_once(result())

    @router.post("/enter")
    async def enter(request: Request, sent: Submission) -> Response:
        def run(access: Access, send: Send) -> None:
            with classes.changing():
                live_class = classes.find(sent.code)
                member, played = live_class.member(sent.who), live_class.rounds.get(sent.round)
            if played is None:
                raise LabError("The class has no such round.")
            if played.game.is_attack:
                entry = score_attack(played, sent.settings, access)
            else:
                entry = score_description(played, sent.who, sent.text, access, thumbnails)
            with classes.changing(sent.who):
                access.progress(
                    "Sending", 0, 0
                )  # it raises if the phone has hung up, as to withdraw
                if classes.find(sent.code).members.get(sent.who) is member:  # else they deleted it
                    live_class.enter(sent.who, played, entry, sent.receipt)
            send(result())

        return jobs.stream(jobs.ticket(request, "entry"), jobs.work_of(sent), run)

    @router.post("/withdraw")
    async def withdraw(sent: Submission) -> Response:
        with classes.changing(sent.who):
            classes.find(sent.code).member(sent.who).entries.pop(sent.round, None)
        return at_once(result())

    return router
