"""The one queue for the processor. docs/performance.md says who goes first, and why.

A job's thread holds a turn while it works. Before each pass through the model it hands the turn
back and waits for another, so giving way costs it nothing but time.
"""

import atexit
import contextlib
import enum
import itertools
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field

from cachetools import TTLCache

from clip_lab.errors import NotReady, Stopped

BUSY = "The lab is busy, try again in a moment."
AT_ONCE = 2  # one can draw while the other is in the model
_RUN = 8  # passes that a job makes before the next visitor's begins; a verdict takes fewer
_ANYONES_TURN = 8  # one turn in so many ignores urgency, so that no kind of work starves
_MOST_SECOND_CHANCES = 2  # for a visitor whose request was replaced while it ran
_clock = itertools.count(1)  # only the order of events matters


class Urgency(enum.IntEnum):
    FIRST_ANSWER = 0
    FOLLOW_UP = 1  # the rest of a view whose verdict has been sent
    LONG = 2
    BACKGROUND = 3


@dataclass(frozen=True, eq=False)
class Allowance:
    """How many jobs may be in the queue at once."""

    visitor: int
    address: int  # a whole class may share one
    everyone: int


@dataclass(eq=False)
class Ticket:
    visitor: str = ""
    address: str = ""
    topic: str = ""  # topics alternate, so that a room full of attacks holds up no search
    allowance: Allowance | None = None
    urgency: Urgency = Urgency.FIRST_ANSWER
    steps: int = 0  # of a long job; the shortest goes first
    on_wait: Callable[[int], None] = lambda ahead: None
    is_stopped: bool = False
    passes_left: int = 0
    waiting_since: int = 0
    number: int = field(default_factory=_clock.__next__)
    called: threading.Event = field(default_factory=threading.Event)

    @property
    def line(self) -> tuple[Urgency, str]:
        return self.urgency, self.topic if self.urgency < Urgency.LONG else ""

    @property
    def order_in_line(self) -> tuple[int, int]:
        if self.urgency >= Urgency.LONG:
            return self.steps, self.number
        return 0 if self.passes_left else self.waiting_since, self.number

    def lower_to(self, urgency: Urgency, steps: int = 0) -> None:
        self.urgency, self.steps = max(self.urgency, urgency), max(self.steps, steps)
        self.passes_left = 0

    def stop(self) -> None:
        self.is_stopped = True
        self.called.set()


_held: ContextVar[Ticket | None] = ContextVar("held", default=None)
_unwanted: ContextVar[threading.Event | None] = ContextVar("unwanted", default=None)


def work_until(closed: threading.Event) -> None:
    """Once that is set, this thread's next pass through the model raises `Stopped`."""
    _unwanted.set(closed)


def require_wanted() -> None:
    if (closed := _unwanted.get()) and closed.is_set():
        raise Stopped


class WorkQueue:
    def __init__(self) -> None:
        self._tickets: set[Ticket] = set()
        self._waiting: set[Ticket] = set()
        self._running: set[Ticket] = set()
        self._turns = 0
        self._last_served: dict[tuple[Urgency, str], int] = {}
        # By visitor, so that one who replaces a waiting request keeps its place.
        self._waiting_since: TTLCache[str, int] = TTLCache(10_000, 600)
        self._second_chances: TTLCache[int, int] = TTLCache(10_000, 600)  # by place
        self._places: TTLCache[None, dict[Ticket, int]] = TTLCache(1, 0.5)
        self._is_closed = False
        self._changed = threading.Condition()

    @property
    def is_crowded(self) -> bool:
        with self._changed:
            return sum(each.urgency < Urgency.LONG for each in self._running | self._waiting) > 1

    @property
    def visitors_waiting(self) -> int:
        with self._changed:
            return len({it.visitor for it in self._waiting if it.urgency == Urgency.FIRST_ANSWER})

    @contextlib.contextmanager
    def turn(self, ticket: Ticket) -> Iterator[None]:
        """Around a whole job."""
        with self._changed:
            self._admit(ticket)
            place = self._waiting_since.setdefault(ticket.visitor, next(_clock))
            ticket.waiting_since = place
        held = _held.set(ticket)
        try:
            self._wait(ticket)
            yield
        finally:
            _held.reset(held)
            with self._changed:
                self._tickets.remove(ticket)
                if ticket.is_stopped and ticket.urgency == Urgency.FIRST_ANSWER:
                    self._give_back(ticket, place)
                self._step_out(ticket)

    @contextlib.contextmanager
    def model_pass(self, urgency: Urgency) -> Iterator[None]:
        """A thread that is in no job gets a turn for this one pass, at that `urgency`."""
        require_wanted()
        if ticket := _held.get():
            self._wait(ticket)
            ticket.passes_left -= 1
            yield
        else:
            with self.turn(Ticket(urgency=urgency)):
                yield

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Around waiting for another thread, which may itself need the turn."""
        if ticket := _held.get():
            with self._changed:
                self._step_out(ticket)
        yield
        if ticket:
            self._wait(ticket)

    def give_way(self, urgency: Urgency) -> None:
        """The rest of this thread's job matters less than its start did."""
        if ticket := _held.get():
            ticket.lower_to(urgency)
            self._wait(ticket)

    def close(self) -> None:
        """Python ends daemon threads where they stand, and inside torch that aborts the process."""
        with self._changed:
            self._is_closed = True
            self._changed.wait_for(lambda: not self._running, timeout=30)

    def _admit(self, ticket: Ticket) -> None:
        if most := ticket.allowance:
            others = [each for each in self._tickets if each.allowance is most]
            if (
                len(others) >= most.everyone
                or sum(each.address == ticket.address for each in others) >= most.address
                or sum(each.visitor == ticket.visitor for each in others) >= most.visitor
            ):
                raise NotReady(BUSY)
        self._tickets.add(ticket)

    def _give_back(self, unanswered: Ticket, place: int) -> None:
        given = self._second_chances.get(place, 0)
        if unanswered.waiting_since != place and given < _MOST_SECOND_CHANCES:
            self._second_chances[place] = given + 1
            self._waiting_since[unanswered.visitor] = place
            self._move(unanswered.visitor, place)

    def _move(self, visitor: str, place: int) -> None:
        for each in self._tickets:
            if each.visitor == visitor:
                each.waiting_since = place

    def _wait(self, ticket: Ticket) -> None:
        if self._is_closed and threading.current_thread() is threading.main_thread():
            return  # a later exit handler may still use the model
        with self._changed:
            ticket.called.clear()
            self._running.discard(ticket)
            self._waiting.add(ticket)
            self._call_next()
        pause = 1.0
        while not (ticket.is_stopped or ticket.called.wait(pause)):
            ticket.on_wait(ahead := self._ahead_of(ticket))
            pause = min(
                2 * pause, 1 + ahead / 20
            )  # telling 300 each second takes a tenth of a core
        if ticket.is_stopped:
            raise Stopped

    def _step_out(self, ticket: Ticket) -> None:
        self._waiting.discard(ticket)
        self._running.discard(ticket)
        self._call_next()

    def _call_next(self) -> None:
        self._changed.notify_all()
        while len(self._running) < AT_ONCE and not self._is_closed and (ticket := self._next()):
            self._waiting.remove(ticket)
            self._running.add(ticket)
            self._turns += 1
            self._last_served[ticket.line] = now = next(_clock)
            if not ticket.passes_left:  # a new run, after which its visitor goes to the back
                ticket.passes_left = _RUN
                self._waiting_since.pop(ticket.visitor, None)
                self._move(ticket.visitor, now)
            ticket.called.set()

    def _next(self) -> Ticket | None:
        """Slow work runs alone, since it would halve the speed of whatever ran beside it."""
        is_anyones = self._turns % _ANYONES_TURN == _ANYONES_TURN - 1
        is_slow_running = any(each.urgency >= Urgency.LONG for each in self._running)
        may_be_slow = not self._running or (is_anyones and not is_slow_running)

        running = {each.line for each in self._running}

        def precedence(ticket: Ticket) -> tuple[int, bool, int, tuple[int, int]]:
            urgency, line = 0 if is_anyones else ticket.urgency, ticket.line
            return urgency, line in running, self._last_served.get(line, 0), ticket.order_in_line

        fitting = [each for each in self._waiting if may_be_slow or each.urgency < Urgency.LONG]
        return min(fitting, key=precedence, default=None)

    def _ahead_of(self, ticket: Ticket) -> int:
        """Within its line. It is counted for everyone at once, since 300 may be asking."""
        with self._changed:
            if not (places := self._places.get(None)):
                places, counts = {}, Counter[tuple[Urgency, str]]()
                for each in sorted(self._waiting, key=lambda it: it.order_in_line):
                    places[each] = counts[each.line]
                    counts[each.line] += 1
                self._places[None] = places
            return places.get(ticket, 0)


QUEUE = WorkQueue()  # one for the process, since all its models share the cores
atexit.register(QUEUE.close)
