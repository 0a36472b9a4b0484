"""A request's work, in a thread of its own that takes its turns in the queue."""

import asyncio
import concurrent.futures
import contextlib
import io
import threading
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from typing import Any, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from clip_lab.classroom.access import Access
from clip_lab.classroom.room import Classroom
from clip_lab.classroom.work import Work, WorkingCopies
from clip_lab.errors import LabError, NotReady, Stopped
from clip_lab.model.work_queue import BUSY, QUEUE, Allowance, Ticket, Urgency
from clip_lab.progress import Stopwatch, is_long, silent, time_left
from clip_lab.web.events import Event, Send, streamed

T = TypeVar("T")
ON_THE_PAGE = Allowance(visitor=6, address=900, everyone=1200)
_PATIENCE_SECONDS = 2.0  # for what is still being prepared; the page then asks again by itself
_SECONDS_BETWEEN_UPDATES = 0.4
_SERVED_FOR_AN_ESTIMATE = 4
_MOST_BYTES_ARRIVING = 512 * 2**20  # files never touch the disk, so they must fit in memory
_SMALL_BYTES = 2**20
_LONGEST_SILENCE_SECONDS = 30


class WorkList(BaseModel):
    owner: str = ""
    uploads: list[dict[str, Any]] = []


class WithWork(BaseModel):
    """A request that lists the student's uploads."""

    work: WorkList = WorkList()


def address_of(request: Any) -> str:
    """For a request of FastAPI's or of Gradio's, also behind a Space's proxy."""
    forwarded = request.headers.get("x-forwarded-for", "").partition(",")[0].strip()
    return forwarded or (request.client.host if request.client else "")


class JobProgress:
    """A `Progress` callback that hands `show` a share of the way and a sentence."""

    def __init__(self, ticket: Ticket, show: Callable[[float, str], object]) -> None:
        self._ticket, self._show, self._stopwatch = ticket, show, Stopwatch()
        self._shown_at = self._furthest_at = time.monotonic()
        self._furthest = 0
        ticket.on_wait = self._show_place

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._ticket.is_stopped:
            raise Stopped
        if is_long(total):
            self._ticket.lower_to(Urgency.LONG, total)
        sentence = self._stopwatch.describe(stage, done, total)
        if time.monotonic() - self._shown_at > _SECONDS_BETWEEN_UPDATES:
            self._shown_at = time.monotonic()
            self._show(done / total if total else 0.0, sentence)

    def _show_place(self, ahead: int) -> None:
        """The estimate goes by how fast this very line has been moving."""
        if ahead >= self._furthest:
            self._furthest, self._furthest_at = ahead, time.monotonic()
        sentence, served = f"Your place in the queue: {ahead + 1}", self._furthest - ahead
        if served >= _SERVED_FOR_AN_ESTIMATE:
            pace = (time.monotonic() - self._furthest_at) / served
            sentence += f", {time_left(pace * (ahead + 1))}"
        self._show(served / (self._furthest + 1), sentence)


class Jobs:
    def __init__(
        self, room: Classroom, copies: WorkingCopies, allowance: Allowance = ON_THE_PAGE
    ) -> None:
        self.room, self.copies, self._allowance = room, copies, allowance
        self._bytes_arriving = 0

    def ticket(self, request: Request, topic: str) -> Ticket:
        address = address_of(request)
        return Ticket(request.headers.get("x-page") or address, address, topic, self._allowance)

    def work_of(self, sent: WithWork) -> Work:
        return Work.read(sent.work.owner, sent.work.uploads, self.copies)

    def access_now(self, work: Work) -> Access:
        """For what must not wait."""
        return Access(self.room, silent, 0, work)

    def stream(self, ticket: Ticket, work: Work, run: Callable[[Access, Send], None]) -> Response:
        """The page stops the job by no longer listening."""

        async def events() -> AsyncGenerator[Event, None]:
            loop, unsent = asyncio.get_running_loop(), asyncio.Queue[Event | None]()

            def send(event: Event) -> None:
                with contextlib.suppress(RuntimeError):  # the server has been closed meanwhile
                    loop.call_soon_threadsafe(unsent.put_nowait, event)

            progress = JobProgress(
                ticket, lambda share, text: send({"type": "progress", "text": text, "share": share})
            )
            job = _started(
                ticket, lambda: run(Access(self.room, progress, _PATIENCE_SECONDS, work), send)
            )
            job.add_done_callback(lambda _: unsent.put_nowait(None))
            try:
                while event := await unsent.get():
                    yield event
                job.result()
            finally:
                ticket.stop()
                job.cancel()

        return streamed(events())

    async def result_of(self, request: Request, ticket: Ticket, run: Callable[[], T]) -> T:
        """For a request whose body has been read, so that all it can still do is hang up."""
        job, hang_up = _started(ticket, run), asyncio.ensure_future(request.receive())
        either: list[asyncio.Future[Any]] = [job, hang_up]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        hang_up.cancel()
        ticket.stop()
        if job.cancel():
            raise NotReady(BUSY)
        return job.result()

    @contextlib.asynccontextmanager
    async def file_in(self, request: Request, name: str, most: int) -> AsyncIterator[bytes]:
        """The request's body, which counts against the room for files until it has been used."""
        body, size, chunks = io.BytesIO(), 0, request.stream()
        try:
            while chunk := await asyncio.wait_for(anext(chunks, b""), _LONGEST_SILENCE_SECONDS):
                size += body.write(chunk)
                self._bytes_arriving += len(chunk)
                if size > most:
                    raise LabError(f"{name} is larger than {most // 2**20} MB.")
                # The page's own shrunken photos have room of their own, whatever large files wait.
                if self._bytes_arriving > _MOST_BYTES_ARRIVING * (1 if size > _SMALL_BYTES else 2):
                    raise NotReady(BUSY)
            yield body.getvalue()
        except (ClientDisconnect, TimeoutError):
            raise NotReady(BUSY) from None
        finally:
            self._bytes_arriving -= size


def _started(ticket: Ticket, run: Callable[[], T]) -> asyncio.Future[T]:
    """No pool, since its few threads would be a second queue in front of the one."""
    outcome = concurrent.futures.Future[T]()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            with QUEUE.turn(ticket):
                value = run()
            outcome.set_result(value)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name="job", daemon=True).start()
    return asyncio.wrap_future(outcome)
