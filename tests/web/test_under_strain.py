"""Who waits for whom. Work is held at a gate, so nothing here depends on how long it takes."""

import asyncio
import threading

import pytest

from clip_lab.classroom import work
from clip_lab.errors import LabError, NotReady
from clip_lab.gallery import index as indexes
from clip_lab.model.encoder import Encoder
from clip_lab.model.work_queue import AT_ONCE, Allowance
from clip_lab.reading.pictures import encoded
from clip_lab.web import shared_views
from clip_lab.web.events import as_event
from tests.support import blotches, save_gallery
from tests.web.connection import Site, until
from tests.web.student import Lab


@pytest.fixture
def hold(monkeypatch):
    """Make a function wait at a gate whenever `when` says so. Returns the gate, and its calls."""
    gates = []

    def hold(owner, name, when=lambda *_: True):
        gate, calls, function = threading.Event(), [], getattr(owner, name)

        def held(*arguments):
            if when(*arguments):
                calls.append(arguments)
                gate.wait()
            return function(*arguments)

        monkeypatch.setattr(owner, name, held)
        gates.append(gate)
        return gate, calls

    yield hold
    for gate in gates:
        gate.set()


def is_of_pictures(_, queries, *rest):
    return not isinstance(queries[0], str)


def sweep(site, number):
    return site.view("attack", view="measure", words="mine", word=f"word {number}")


def view_threads():
    return sum(thread.name == "job" for thread in threading.enumerate())


def test_work_stops_with_its_page_and_leaves_nobody_busy(lab, hold):
    gate, batches = hold(Encoder, "_embed_batch", is_of_pictures)

    async def story():
        site = Site(lab, Allowance(6, 120, 120))
        leavers = [sweep(site, number) for number in range(120)]
        await until(lambda: batches and all(each.events for each in leavers))
        assert await site.view("search", query="one too many").end() == "wait"
        for each in leavers:
            each.hang_up()
        await until(lambda: all(each.task.done() for each in leavers) and view_threads() == 1)
        gate.set()
        await until(lambda: not view_threads())
        assert await site.view("search", query="after them").end() == "result"

    asyncio.run(story())
    assert len(batches) == 1


def test_a_job_that_lost_its_connection_goes_on_where_it_was(lab, hold):
    pictures = []
    gate, _ = hold(
        Encoder,
        "_embed_batch",
        lambda *it: is_of_pictures(*it) and (pictures.append(it) or len(pictures) == 10),
    )

    async def story():
        first = sweep(site := Site(lab), 1)
        await until(lambda: len(pictures) == 10)
        first.hang_up()
        await first.task
        gate.set()
        await until(lambda: not view_threads())
        assert await sweep(site, 1).end() == "result"

    asyncio.run(story())
    assert (
        sum(len(batch[1]) for batch in pictures) <= 4 * 2 * 8
    )  # styles, with a blank each, on eight


def test_short_jobs_of_every_tab_pass_a_room_full_of_long_ones(lab, hold):
    hold(Encoder, "_embed_batch", is_of_pictures)

    async def story():
        site = Site(lab)
        sweeps = [sweep(site, number) for number in range(150)]
        await until(lambda: any(each.has_heard("Your place in the queue: 149") for each in sweeps))
        short = [
            site.view("probe", add="lighthouse keeper"),
            site.view("attack", word="teapot", label="rug"),
            site.view("search", query="something new"),
        ]
        assert [await each.end() for each in short] == ["result"] * 3
        assert not any(each.task.done() for each in sweeps)
        for each in sweeps:
            each.hang_up()

    asyncio.run(story())


def test_a_long_job_gives_way_to_a_less_long_one(lab, hold):
    gate, _ = hold(Encoder, "_embed_batch", is_of_pictures)

    async def story():
        site = Site(lab)
        sweeps = [sweep(site, number) for number in range(6)]
        await until(lambda: sum(each.has_heard("Your place") for each in sweeps) == 5)
        probe = site.view("probe", template="this is a {} at work", consent=True)
        await until(lambda: probe.has_heard("Your place"))
        gate.set()
        assert await probe.end() == "result"
        assert not any(each.task.done() for each in sweeps)
        assert {await each.end() for each in sweeps} == {"result"}

    asyncio.run(story())


def test_verdicts_come_before_the_controls_of_those_who_have_theirs(lab, hold):
    gate, _ = hold(Encoder, "_embed_one")

    async def story():
        site = Site(lab)
        attacks = [site.view("attack", word=f"word {n}", label="rug") for n in range(20)]
        await until(lambda: all(each.events for each in attacks))
        gate.set()
        await until(lambda: sum(each.task.done() for each in attacks) >= 5)
        assert all(each.has_heard('"partial"') for each in attacks)
        for each in attacks:
            await each.end()
            kinds = [event["type"] for event in each.events if event["type"] != "progress"]
            assert kinds == ["controls", "partial", "result"]
            early, whole = (event["html"] for event in each.events if event["type"] in kinds[1:])
            assert "Finding where it looked" in early and "Where it saw the word" not in early
            assert "Finding where it looked" not in whole and "Where it saw the word" in whole

    asyncio.run(story())


def test_three_hundred_from_one_address_wait_and_none_is_refused(lab, hold):
    gate, begun = hold(Encoder, "_embed_one")

    async def story():
        site = Site(lab)
        searches = [site.view("search", query=f"query {number}") for number in range(300)]
        await until(lambda: all(each.events for each in searches))
        assert len(begun) == AT_ONCE
        gate.set()
        assert {await each.end() for each in searches} == {"result"}

    asyncio.run(story())


def test_views_made_ahead_are_never_refused_nor_pushed_out(lab, monkeypatch):
    monkeypatch.setattr(shared_views, "MOST_CHARACTERS", 0)

    async def story():
        site = Site(lab, Allowance(0, 0, 0))
        site.renderer.render_presets(lab.room)
        site.steps.prepare(lab.room)
        towers = site.steps.asked(lab.course.step("lecture/towers"), None).subject
        for tab in ("search", "image", "match", "map", "towers", "probe", "attack", "recall"):
            assert await site.view(tab).end() == "result", tab
        assert await site.view("search", query="a way to travel").end() == "result"
        assert await site.view("towers", **towers.settings).end() == "result"
        assert await site.view("search", query="never seen").end() == "wait"

    asyncio.run(story())


def test_views_made_ahead_outlast_the_next_gallery(tiny_clip, gallery, tmp_path, lab, hold):
    gate, _ = hold(Encoder, "_embed_batch", is_of_pictures)
    later = Lab(tiny_clip, save_gallery(tmp_path / "larger", 12), gallery, wait=False)

    async def story():
        await until(lambda: later.room.galleries["patterns"].index)
        site = Site(later)
        assert await site.view("recall").end() == "result"
        gate.set()
        await until(later.room.settled.is_set)
        rendered, render = [], site.renderer._render
        site.renderer._render = lambda *it: rendered.append(it[1]) or render(*it)
        assert await (same := site.view("recall", gallery="patterns")).end() == "result"
        assert rendered == []
        assert same.has_heard("larger")  # which its controls now offer
        assert await (default := site.view("recall")).end() == "result"
        assert default.events[0]["settings"]["gallery"] == "larger"

    asyncio.run(story())


def test_a_search_does_not_wait_for_anyones_recall(lab, hold):
    gate, calls = hold(indexes, "rank_both_ways")
    served = lab.room.galleries["patterns"]
    served.so_far = indexes.build_index(lab.room.embedders.stored, served.collection)

    async def story():
        site = Site(lab)
        recall = site.view("recall")
        await until(lambda: calls)
        search = site.view("search", query="something new")
        await until(lambda: search.has_heard("Top 5 for"))
        assert await site.view("map").end() == "result"
        gate.set()
        assert (await recall.end(), await search.end(), len(calls)) == ("result", "result", 1)
        assert "The whole gallery" in search.events[-1]["html"]

    asyncio.run(story())


def test_a_small_upload_passes_huge_ones_and_a_leavers_is_not_decoded(lab, hold):
    huge, large, small = (encoded(blotches(1, (side, side))) for side in (3000, 2100, 500))
    gate, decoded = hold(work, "small_copy", lambda file, _: file != small)

    async def story():
        site = Site(lab)
        crowd = [site.upload(huge) for _ in range(6)]
        await until(lambda: len(decoded) == 1)
        late, bystander = site.upload(large), site.upload(small)
        await bystander.task
        assert bystander.status == 204
        for each in crowd:
            each.hang_up()
        await asyncio.gather(*(each.task for each in crowd))
        gate.set()
        await late.task
        assert [file for file, _ in decoded] == [huge, large]

    asyncio.run(story())


def test_the_page_is_told_to_ask_again_only_when_that_can_help(caplog):
    kinds = [as_event(error)["type"] for error in (NotReady(), LabError("No."), KeyError("bug"))]
    assert kinds == ["wait", "error", "error"]
    assert "KeyError" in caplog.text
