"""What was counted, approved or ended stays so."""

import re

import pytest

from benchmarks.live_client import Refused
from tests.live.test_running import at, first_round, tallies


def ledger_of(presenter):
    """As the presenter's browser keeps it."""
    screen = presenter.watch()
    state = screen.until(lambda state: "ledger" in state)
    screen.hang_up()
    members = {k.removeprefix("member/"): it for k, it in state.items() if k.startswith("member/")}
    return {"time": state["ledger"]["time"], "members": members}


def entry_ids(presenter):
    remote = presenter.watch(is_remote=True)
    listed = remote.until(lambda state: "main" in state)["main"]
    remote.hang_up()
    return {word: it for it, word in re.findall(r'(?s)data-entry="(\w+)".*?“(\w+)”', listed)}


def test_the_tallies_are_whole_after_a_restart_while_every_phone_sleeps(presenter, join, server):
    phones = {word: join() for word in ("shown", "unseen", "rude")}
    presenter.move(step="lecture/towers")
    for phone in phones.values():
        phone.send("vote", step="lecture/towers", vote="the image tower")
    place = first_round(presenter, phones["shown"], "lecture/attack")

    def enter(phone, word):
        settings = place["view"]["settings"] | {"word": word}
        phone.send("enter", round=place["round"], receipt=word, settings=settings)

    for word, phone in phones.items():
        enter(phone, word)
    ids = entry_ids(presenter)
    presenter.do("moderate", action="approve", entry=ids["rude"])
    stale = ledger_of(presenter)
    presenter.do("moderate", action="strike", entry=ids["rude"])
    presenter.do("moderate", action="approve", entry=ids["shown"])
    presenter.projector.until(lambda state: re.search("of 2 fooled it", state["main"]))
    phones["rude"].until(lambda state: "struck this entry off" in state["send"])
    before, latest = tallies(presenter), ledger_of(presenter)
    assert not re.search("unseen|rude", str(latest))

    server.restart()
    presenter.do("resume", bookmark=presenter.bookmark)
    for ledger in (stale, latest, stale):
        presenter.do("restore", **ledger)
    assert tallies(presenter) == before
    assert [row["words"] for row in before if row["words"]] == ["kettle + “shown”"]

    assert "Withdraw" in join(phones["unseen"].who["owner"]).state["about"]
    woken = join(phones["shown"].who["owner"])
    assert woken.state["receipts"] == {place["round"]: ""}
    enter(woken, "shown")
    assert tallies(presenter) == before
    enter(woken, "swapped")
    assert not any(row["words"] for row in tallies(presenter))


def test_a_vote_can_be_reopened(presenter, join):
    phone, step = join(), "lecture/towers"
    presenter.move(step=step)
    presenter.move()
    presenter.do("reopen", moves=presenter.bookmark["moves"])
    at(phone, f"{step}/vote")
    phone.send("vote", step=step, vote="the image tower")
    presenter.move()
    presenter.projector.until(lambda state: "1 of 1 predicted that" in state["main"])
    with pytest.raises(Refused, match="not counted"):
        phone.send("vote", step=step, vote="the text tower")


def test_an_ended_class_stays_ended_through_a_restart(presenter, server):
    presenter.do("end")
    server.restart()
    assert presenter.do("resume", bookmark=presenter.bookmark)["bookmark"] is None
