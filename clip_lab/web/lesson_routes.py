"""The routes of lessons and the journal. None of them remembers a student."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.classroom.work import checked_token
from clip_lab.course.card import step_card
from clip_lab.course.journal import Answer, Journal, Name, Prose, read_journal
from clip_lab.course.keeping import keep, now
from clip_lab.course.needs import fitted
from clip_lab.course.offered import read_settings
from clip_lab.course.outcome import Outcome, run_view
from clip_lab.course.reports import hand_in
from clip_lab.course.reports.printed import cleaned
from clip_lab.course.steps import Steps
from clip_lab.errors import LabError
from clip_lab.gallery.results import display_of
from clip_lab.model.work_queue import Urgency
from clip_lab.web.downloads import Downloads
from clip_lab.web.events import Send, at_once, result
from clip_lab.web.jobs import Jobs, WithWork
from clip_lab.web.upload_routes import InHeader

_MOST_MARKS = 50


class StepRequest(WithWork):
    step: Name
    name: Name = ""
    answer: Answer = Answer()
    attempt: list[Name] = Field(default_factory=list)


class ResultRequest(WithWork):
    """The view that is on screen."""

    tab: Name
    settings: dict[str, Any]
    owner: Name = ""
    step: Name = ""
    marks: list[tuple[Prose, int]] = Field(default_factory=list)


def lesson_routes(jobs: Jobs, steps: Steps, downloads: Downloads) -> APIRouter:
    router, course = APIRouter(prefix="/page"), steps.course
    router.get("/file/{whose}/{token}")(downloads.fetch)

    def outcome_of(sent: ResultRequest, access: Access) -> Outcome:
        return run_view(*read_settings(course, sent.tab, sent.settings), access)

    @router.post("/step")
    async def card(request: Request, sent: StepRequest) -> Response:
        def run(access: Access, send: Send) -> None:
            step = course.step(sent.step)
            send(result(**step_card(steps, step, sent.name, sent.answer, sent.attempt, access)))

        return jobs.stream(jobs.ticket(request, "step"), jobs.work_of(sent), run)

    @router.post("/keep")
    async def keep_result(request: Request, sent: ResultRequest) -> Response:
        def run(access: Access, send: Send) -> None:
            kept = keep(
                outcome_of(sent, access), course, access, sent.step, sent.marks[-_MOST_MARKS:]
            )
            send(result(entry=kept.model_dump()))

        return jobs.stream(jobs.ticket(request, "keep"), jobs.work_of(sent), run)

    @router.post("/download")
    async def download(request: Request, sent: ResultRequest) -> Response:
        def run(access: Access, send: Send) -> None:
            found = outcome_of(sent, access).result
            if not (file := found and display_of(found).file(found)):
                raise LabError("This view has nothing to download.")
            send(result(**downloads.offer(checked_token(sent.owner), *file)))

        return jobs.stream(jobs.ticket(request, "keep"), jobs.work_of(sent), run)

    async def with_journal(request: Request, use: Callable[[Journal], dict[str, Any]]) -> Response:
        def run(file: bytes) -> Response:
            journal = read_journal(file)
            for entry in journal.entries:
                entry.html = cleaned(entry.html)
            return at_once(result(**use(journal)))

        ticket = jobs.ticket(request, "journal")
        ticket.lower_to(Urgency.LONG)  # so one at a time: it takes many times its size to parse
        async with jobs.file_in(request, "It", limits.JOURNAL_BYTES) as file:
            return await jobs.result_of(request, ticket, lambda: run(file))

    @router.post("/hand-in/{kind}")
    async def make_hand_in(request: Request, kind: str, x_owner: InHeader) -> Response:
        def make(journal: Journal) -> dict[str, Any]:
            journal.saved = now()
            file = hand_in.as_file(
                journal,
                fitted(course, jobs.room),
                limits.checked_choice(kind, "file", hand_in.KINDS),
            )
            return downloads.offer(checked_token(x_owner), hand_in.file_name(journal, kind), file)

        return await with_journal(request, make)

    @router.post("/journal")
    async def open_journal(request: Request) -> Response:
        return await with_journal(
            request, lambda journal: {"journal": journal.model_dump(mode="json")}
        )

    return router
