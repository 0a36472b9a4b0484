"""The key, and what may be seen without it."""

import re
import stat
import sys
import urllib.request
from unittest.mock import Mock

import pytest

from benchmarks.live_client import Refused, ask
from clip_lab.errors import LabError
from clip_lab.presenter_key import VARIABLE, find_key
from clip_lab.web.live.presenter_routes import PresenterRoutes

WORD = "<i>=secret"


@pytest.fixture
def entered(presenter, join):
    """A phone whose entry is waiting, and that entry's id."""
    phone = join()
    presenter.move(step="lecture/attack")
    presenter.move()
    presenter.move()
    place = phone.until(lambda state: "round" in state["place"])["place"]

    def enter(word):
        settings = place["view"]["settings"] | {"word": word}
        phone.send("enter", round=place["round"], receipt=word, settings=settings)
        remote = presenter.watch(is_remote=True)
        listed = remote.until(lambda state: "main" in state)["main"]
        remote.hang_up()
        return re.search(r'data-entry="(\w+)"', listed)[1]

    phone.enter, phone.round = enter, place["round"]
    return phone, enter(WORD)


def test_without_the_key_no_presenter_action_works(server, presenter, entered):
    (phone, entry), key = entered, server.presenter_key
    fields = {
        **presenter.bookmark,
        "bookmark": presenter.bookmark | {"moves": 99, "step": "", "beat": "end"},
        **{"page": server.address, "is_remote": True, "looking_at": entry},
        **{"action": "show", "entry": entry},
    }
    paths = [route.path for route in PresenterRoutes(*[Mock()] * 7).router.routes]
    assert len(paths) == 10
    for path in paths:
        for wrong in (
            None,
            "",
            key[:-1],
            key + "x",
            key.swapcase(),
            [key],
            "\ud800",
            phone.who["owner"],
        ):
            with pytest.raises(Refused, match="^403: .*That is not this lab's presenter key"):
                ask(server.port, path.removeprefix("/page/"), fields | {"key": wrong})
    after = presenter.watch().until(bool)
    assert (after["bookmark"], after["opened"]) == (presenter.bookmark, "")
    assert key not in presenter.projector.heard + phone.heard + server.log.read_text()
    for path in ("", "present", "config"):
        with urllib.request.urlopen(server.address + path) as page:
            assert not re.search(f"{key}|{presenter.bookmark['code']}", page.read().decode())


def test_an_entry_is_seen_only_once_approved_and_until_taken_down(presenter, join, entered):
    (_, entry), other, projector = entered, join(), presenter.projector
    presenter.do("moderate", action="open", entry=entry)
    opened = projector.until(lambda state: "not been approved" in state["opened"])["opened"]
    assert "<img" not in opened
    assert "secret" not in projector.heard + presenter.tallies()
    assert "secret" in presenter.watch(is_remote=True, looking_at=entry).until(bool)["opened"]

    for undo in ("take down", "take all down"):
        presenter.do("moderate", action="show", entry=entry)
        # The heat map follows the approval.
        opened = projector.until(lambda state: "Where it saw the word" in state["opened"])["opened"]
        assert "secret" in opened and "<i>" not in opened
        assert WORD in presenter.tallies()
        presenter.do("moderate", action=undo, entry=entry)
        projector.until(lambda state: "secret" not in str(state))
    assert "secret" not in other.heard


def test_a_changed_entry_needs_approval_again(presenter, entered):
    (phone, entry), projector = entered, presenter.projector
    presenter.do("moderate", action="show", entry=entry)
    projector.until(lambda state: "secret" in state["opened"])
    phone.enter("swapped")
    with pytest.raises(Refused, match="withdrawn or replaced"):
        presenter.do("moderate", action="show", entry=entry)
    projector.until(lambda state: not state["opened"])
    assert "swapped" not in projector.heard


@pytest.mark.parametrize("how", ["withdraw", "delete my work"])
def test_a_student_can_take_an_entry_off_the_projector(presenter, entered, server, how):
    (phone, entry), projector = entered, presenter.projector
    presenter.do("moderate", action="show", entry=entry)
    projector.until(lambda state: "secret" in state["opened"])
    if how == "withdraw":
        phone.send("withdraw", round=phone.round)
    else:
        owner = {"X-Owner": phone.who["owner"]}
        urllib.request.urlopen(urllib.request.Request(f"{server.address}page/forget", b"", owner))
    projector.until(lambda state: "No entries yet" in state["main"] and not state["opened"])


def test_the_key_is_kept_privately_and_shown_only_on_a_terminal(cache, monkeypatch):
    key, path = find_key(), cache / "presenter-keys" / "local"
    assert find_key() == key != find_key("another--space")
    assert (len(key.secret), stat.S_IMODE(path.stat().st_mode)) == (32, 0o600)
    assert key.secret not in repr(key) + key.directions("http://lab/")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert key.directions("http://lab/").endswith(f" http://lab/present#{key.secret}")
    for weak in ("lecture", "a" * 40, f"{key.secret}#"):
        monkeypatch.setenv(VARIABLE, weak)
        with pytest.raises(LabError, match="could be guessed"):
            find_key()
