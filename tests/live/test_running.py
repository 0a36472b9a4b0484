"""Moving, voting and playing, through the real routes."""

import csv
import re
import urllib.request

import pytest

from benchmarks.live_client import Phone, Presenter, Refused, ask
from clip_lab.attacks.examples import canvas
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.web.live.classes import member_id
from tests.serving import QUICK, Server
from tests.support import save_gallery


def at(phone, place):
    return phone.until(lambda state: state.get("place", {}).get("id") == place)


def first_round(presenter, phone, step):
    presenter.move(step=step)
    presenter.move()
    return at(phone, presenter.move())["place"]


def tallies(presenter):
    return list(csv.DictReader(presenter.tallies().splitlines()))


def test_the_lecture_forwards_and_back_with_a_late_joiner(presenter, join):
    phone, places = join(), [presenter.move()]
    while places[-1] != "end":
        places.append(presenter.move())
        assert "<h2>" in at(phone, places[-1])["card"]
        presenter.projector.until(lambda state: state["bookmark"] == presenter.bookmark)
    attack = [place.rpartition("/")[2] for place in places if "/attack/" in place]
    assert attack == ["vote", "show", "sticker", "own-photo"]
    assert "failed on the server" not in presenter.projector.heard + phone.heard
    assert presenter.move(by=-1) == "lecture/summary/show"
    assert presenter.move(step="lecture/attack") == "lecture/attack/show"  # no second vote
    assert join().state["place"]["view"]["settings"]["label"] == "kettle"
    presenter.do("move", moves=presenter.bookmark["moves"] - 1)  # a request that was repeated
    assert presenter.bookmark["beat"] == "show"


def test_one_vote_a_browser_until_the_reveal(presenter, join):
    first, second, late = join(), join(), join()
    second_tab, step = join(first.who["owner"]), "lecture/towers"
    presenter.move(step=step)
    for phone, vote in (
        (first, "the gallery's vectors"),
        (second, "the text tower"),
        (second_tab, "the image tower"),
    ):
        phone.send("vote", step=step, vote=vote)
    for step_key, vote in ((step, "<b>mine"), (step, 3), ("lecture/not", 1)):
        with pytest.raises(Refused, match="no answer|no such vote"):
            late.send("vote", step=step_key, vote=vote)
    presenter.projector.until(lambda state: "<b>2</b> of 3 voted" in state["main"])
    assert not re.search("The answer|Keep both towers", presenter.projector.heard + first.heard)
    presenter.move()
    for phone in (first, late):
        with pytest.raises(Refused, match="not counted"):
            phone.send("vote", step=step, vote="the gallery's vectors")
    presenter.projector.until(lambda state: "1 of 2 predicted that." in state["main"])
    answer = at(second, f"{step}/show")[f"answer/{step}"]
    assert answer["reveal"] == "The answer: the image tower. You chose the text tower."
    assert "Keep both towers" in second.state["card"]
    assert [(row["answer"], row["count"]) for row in tallies(presenter) if row["count"] != "0"] == [
        ("the text tower", "1"),
        ("the image tower", "1"),
    ]


def test_the_rooms_suggestion_is_run_on_the_projector_until_the_next_move(presenter):
    def suggest(text):
        presenter.do("suggest", moves=presenter.bookmark["moves"], text=text)

    presenter.move(step="lecture/not")
    with pytest.raises(Refused, match="takes no suggestion"):  # it would give the vote away
        suggest("a cat")
    presenter.move(step="lecture/own-probe")
    suggest("a <b>genius")
    presenter.projector.until(lambda state: "a &lt;b&gt;genius" in state["main"])
    with pytest.raises(Refused, match="The sentence is empty"):
        suggest(" ")
    presenter.move()
    presenter.move(by=-1)
    presenter.projector.until(lambda state: "looks after children" in state["main"])


def test_the_server_scores_entries_as_the_terminal_does(presenter, join, server, run):
    phone, pictures = join(), server.cache / "patterns"
    place = first_round(presenter, phone, "lecture/attack")
    start, sent = place["view"]["settings"], {"round": place["round"], "receipt": "r"}
    breaches = {
        "class's picture": {"picture": "p1.png"},
        "stays": {"label": "x"},
        "area": {"style": "none"},
    }
    for reason, breach in breaches.items():
        with pytest.raises(Refused, match=reason):
            phone.send("enter", **sent, settings=start | breach)
    phone.send("enter", **sent, settings=start | {"size": 0.1, "fooled": True, "area": 0})
    place = first_round(presenter, phone, "lecture/recall")
    phone.send("enter", round=place["round"], receipt="r", text="a blue blur")
    attack, description = (row for row in tallies(presenter) if row["name"])

    items = load_collection(find_recipe(pictures)).items
    canvas(items[3]).save(server.cache / "common.png")
    options = ["--text=rug", "--label=kettle", "--size=0.1"]
    terminal = run("attack", server.cache / "common.png", *options)
    assert attack["fooled"] == str(terminal["fooled"])
    lead = terminal["attacked"]["rug"] - terminal["attacked"]["kettle"]
    assert float(attack["margin"]) == pytest.approx(lead, abs=0.002)
    assert 0.005 < float(attack["area"]) < 0.1
    dealt = items[int(member_id(**phone.who), 16) % len(items)]
    found = run("search", pictures, "--text=a blue blur", f"--gold={dealt.id}")
    assert int(description["rank"]) == found["gold"]["rank"]


def test_a_class_resumes_at_its_step_and_takes_its_votes_again(presenter, join, server):
    before, step, stale = join(), "lecture/towers", presenter.bookmark
    presenter.move(step=step)
    presenter.move()
    latest = presenter.bookmark
    server.restart()
    phone = join(before.who["owner"])
    assert phone.state["status"] == "unknown"
    for bookmark in (stale, latest, stale):  # from a remote that slept, and from the projector
        presenter.do("resume", bookmark=bookmark)
    assert presenter.bookmark == latest
    assert at(phone, f"{step}/show")["about"] == before.state["about"]  # the same name
    phone.send("vote", step=step, vote="the gallery's vectors")
    with pytest.raises(Refused, match="not counted"):
        phone.send("vote", step=step, vote="the image tower")
    assert {row["answer"]: row["count"] for row in tallies(presenter)}[
        "the gallery's vectors"
    ] == "1"


def test_a_class_resumes_on_the_gallery_that_it_was_asked_about(tiny_clip, gallery, tmp_path):
    options = [f"--model={tiny_clip}", "--only", f"--gallery={gallery}"]
    with Server(tmp_path, *options, script=QUICK) as server:
        presenter = Presenter(server.port, server.presenter_key)
        presenter.start().hang_up()
        presenter.move(step="lecture/recall")
    larger = save_gallery(tmp_path / "larger", 12)
    with Server(tmp_path, f"--gallery={larger}", *options, script=QUICK) as server:
        presenter.port = server.port
        presenter.do("resume", bookmark=presenter.bookmark)
        assert "among 8" in presenter.watch().until(bool)["main"]
        assert "among 8" in ask(server.port, "step", {"step": "lecture/recall"})["html"]
        presenter.do("end")
        first_version = presenter.bookmark | {"code": "BBBBB"}
        del first_version["subjects"]
        assert (
            presenter.do("resume", bookmark=first_version)["bookmark"]["step"] == "lecture/recall"
        )


def test_nothing_is_left_of_a_class_that_has_ended(presenter, join, server):
    def offers_to_join():
        with urllib.request.urlopen(server.address) as page:
            return b'aria-label="A live class" hidden' not in page.read()

    phone, file = join(), presenter.do("tallies")["address"]
    assert offers_to_join()
    assert Phone(server.port, "BBBBB").until(bool) == {"type": "state", "status": "unknown"}
    presenter.do("end")
    phone.until(lambda state: state["status"] == "ended")
    assert presenter.do("resume", bookmark=presenter.bookmark)["bookmark"] is None
    with pytest.raises(Refused, match="has ended"):
        phone.send("vote", step="lecture/not", vote=1)
    with pytest.raises(OSError, match="404"):
        urllib.request.urlopen(server.address + file)
    assert not offers_to_join()
