"""Who goes first. One turn is held while the others line up, so nothing depends on timing."""

import contextlib
import threading
from types import SimpleNamespace

import pytest

from clip_lab.errors import LabError, NotReady, Stopped
from clip_lab.model import work_queue
from clip_lab.model.work_queue import Allowance, Ticket, Urgency, WorkQueue
from clip_lab.web import jobs
from tests.support import until


class Room:
    """Jobs that only note each of their passes."""

    def __init__(self):
        self.queue, self.passes, self.ended, self._threads = WorkQueue(), [], {}, []
        self._first = self.queue.turn(Ticket("the first"))
        self._first.__enter__()

    def add(self, name, passes=1, **ticket):
        ticket = Ticket(**{"visitor": name} | ticket)

        def job():
            try:
                with self.queue.turn(ticket):
                    for _ in range(passes):
                        with self.queue.model_pass(Urgency.BACKGROUND):
                            self.passes.append(name)
            except (Stopped, NotReady) as error:
                self.ended[name] = error

        self._threads.append(threading.Thread(target=job, daemon=True))
        self._threads[-1].start()
        until(lambda: ticket in self.queue._waiting or name in self.ended)
        return ticket

    def run(self):
        self._first.__exit__(None, None, None)
        for thread in self._threads:
            thread.join(30)
        return "".join(self.passes)


@pytest.fixture
def room(monkeypatch):
    monkeypatch.setattr(work_queue, "AT_ONCE", 1)
    monkeypatch.setattr(work_queue, "_ANYONES_TURN", 10**6)
    return Room()


def test_first_answers_go_before_follow_ups_and_the_shortest_long_job_first(room):
    room.add("b", urgency=Urgency.BACKGROUND)
    room.add("L", 2, urgency=Urgency.LONG, steps=400)
    room.add("l", 2, urgency=Urgency.LONG, steps=30)
    room.add("f", urgency=Urgency.FOLLOW_UP)
    room.add("1", 3)
    room.add("2", 3)
    assert room.run() == "111222fllLLb"


def test_visitors_take_turns_however_many_jobs_one_has(room):
    for _ in range(3):
        room.add("s", 12)
    room.add("b")
    assert room.run().index("b") == 8


def test_a_room_full_of_one_topic_holds_up_no_other(room):
    for name in "abcdef":
        room.add(name, 2, topic="attack")
    room.add("s", topic="search")
    assert room.run().index("s") <= 1


def test_no_kind_of_work_starves(room, monkeypatch):
    monkeypatch.setattr(work_queue, "_ANYONES_TURN", 8)
    room.add("b", 3, urgency=Urgency.BACKGROUND)
    for number in range(10):
        room.add(str(number), 5)
    passes = room.run()
    assert 10 < passes.rindex("b") < 40


def test_a_replaced_request_keeps_its_place_and_only_the_latest_runs(room):
    first_try = room.add("x", visitor="student")
    room.add("o")
    first_try.stop()
    until(lambda: "x" in room.ended)
    room.add("y", visitor="student")
    assert room.run() == "yo"


def test_a_request_that_is_replaced_as_it_runs_keeps_its_place_but_not_for_ever(monkeypatch):
    monkeypatch.setattr(work_queue, "AT_ONCE", 1)
    queue, places = WorkQueue(), []
    for _ in range(4):
        with queue.turn(ticket := Ticket("student")):
            ticket.stop()
        places.append(queue._waiting_since.get("student"))
    assert places[0] == places[1] is not None and places[2] is None


def test_the_estimate_follows_the_pace_of_the_line(monkeypatch):
    now, said = [0.0], []
    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: now[0]))
    jobs.JobProgress(ticket := Ticket(), lambda _, text: said.append(text))
    for now[0], ahead in ((1, 99), (2, 97), (6, 89)):
        ticket.on_wait(ahead)
    assert said[1:] == [
        "Your place in the queue: 98",
        "Your place in the queue: 90, about 45 s left",
    ]


def test_whoever_waits_hears_how_many_are_ahead(room):
    heard = {}
    for name in "abc":
        room.add(name, on_wait=lambda ahead, name=name: heard.update({name: ahead}))
    until(lambda: heard == {"a": 0, "b": 1, "c": 2})
    assert room.run() == "abc"


def test_one_visitor_or_address_cannot_fill_the_queue(room):
    most = Allowance(visitor=2, address=3, everyone=4)
    asked = zip("abcdefg", "vvvwxyz", "1111123", strict=True)
    for name, visitor, address in asked:
        room.add(name, visitor=visitor, address=address, allowance=most)
    assert sorted(room.run()) == list("abdf")
    assert all("busy" in str(room.ended[name]) for name in "ceg")


def test_a_job_that_waits_aside_or_fails_frees_its_turn(room):
    room.add("a")
    with room.queue.aside():
        until(lambda: room.passes)
    room.run()
    with contextlib.suppress(ZeroDivisionError), room.queue.turn(Ticket()):
        raise ZeroDivisionError
    assert not room.queue._running


def test_stopping_and_waiting_are_no_mistakes():
    assert not issubclass(Stopped, LabError) and not issubclass(NotReady, LabError)
