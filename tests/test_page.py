"""The page's views and rules, without a browser."""

import contextlib
import os
import re
import threading
import time
import urllib.parse

import pytest

from clip_lab.errors import Cancelled, LabError
from clip_lab.experiments.plan import read_plan
from clip_lab.progress import Stopwatch, silent
from clip_lab.ui import classroom, uploads, visitors
from clip_lab.ui.boxes import Boxes
from clip_lab.ui.classroom import Classroom
from clip_lab.ui.page import TABS
from clip_lab.ui.presenter import Presenter
from clip_lab.ui.tabs.base import Visit
from clip_lab.ui.thumbnails import Thumbnails
from clip_lab.ui.visitors import Desk, Visitor
from tests.support import blotches, save_gallery, save_pictures, save_tiny_clip
from tests.test_encoder import until

TAB = {tab.id: tab for tab in TABS}
HOSTILE = "<img src=x onerror=alert(1)> $\\frac$ {{7*7}}"


@pytest.fixture(autouse=True)
def no_head_start(monkeypatch):
    monkeypatch.setattr(classroom, "_HEAD_START_SECONDS", 0)


def open_room(model, *galleries, **options):
    room = Classroom(str(model), list(map(str, galleries)), read_plan(), fast=False, **options)
    room.start()
    room.settled.wait()
    return room


@pytest.fixture
def room(tiny_clip, gallery):
    return open_room(tiny_clip, gallery)


def student(room, presenter=None, progress=silent):
    visit, presenter = Visit(room, Visitor(), Thumbnails(), progress), presenter or Presenter()

    def show(tab, upload=None, from_link=False, preview=False, **changes):
        return presenter.show(TAB[tab], visit, changes, upload, from_link, preview)[0]

    show.visitor = visit.visitor
    return show


def notices(html):
    return re.findall(r'role="alert">([^<]*)', html)


def upload(name, seed=70):
    uploads.folder().mkdir(parents=True, exist_ok=True)
    blotches(seed).save(uploads.folder() / name)
    return {"path": str(uploads.folder() / name)}


def test_every_view_renders_and_keeps_text_as_text(tiny_clip, gallery, tmp_path):
    metadata = gallery / "metadata.jsonl"
    text = metadata.read_text().replace("pattern", "<img src=x>").replace('"m"', '"<img src=x>"')
    metadata.write_text(text.replace('"gender"', '"caption_de": "<img src=x>", "gender"'))
    second = str(save_tiny_clip(tmp_path / "second", seed=1))
    room = open_room(tiny_clip, gallery, second_model=second)
    show = student(room)
    pages = [show("search", query=HOSTILE, share="http://localhost/"), show("image"), show("toy")]
    pages += [show("recall", view=view) for view in ("curve", "misses", "shifts", "languages")]
    assert room._second is None
    pages += [show("recall", view="models", query=HOSTILE)]
    pages += [
        show("probe", view=view, add=HOSTILE, template="{}" + HOSTILE)
        for view in ("grid", "labour", "text", "axis")
    ]
    pages += [show("attack", view=view, word=HOSTILE) for view in ("make", "measure", "defend")]
    pages += [show("mine")]
    for html in pages:
        assert (notices(html), "<img src=x" in html) == ([], False)
    assert "&lt;img src=x onerror=alert(1)&gt; $\\frac$ {{7*7}}" in pages[0]


def test_names_in_a_plot_stay_text(room):
    uploads.folder().mkdir(exist_ok=True)
    (uploads.folder() / "toy.csv").write_text("name,x,y\n<b>$\\x$,1,0\nman,1,1\nwoman,0,1")
    html = student(room)("toy", upload={"path": str(uploads.folder() / "toy.csv")})
    assert "&lt;b&gt;$\\x$</text>" in html


@pytest.mark.parametrize(
    ("tab", "changes"),
    [
        ("search", {"query": "a & b = é?", "k": 3}),
        ("probe", {"occupation": "vet", "k": 2}),
        ("attack", {"word": "two\nlines", "x": 0.25, "style": "bar", "colour": "#cc0000"}),
        ("recall", {"size": 4, "seed": 2}),
    ],
)
def test_a_link_gives_another_visitor_the_same_view(room, tab, changes):
    first, second = student(room), student(room)
    first(tab)
    html = first(tab, **changes)
    query = re.search(r'data-query="\?([^"]*)', html)[1].replace("&amp;", "&")
    link = dict(urllib.parse.parse_qsl(query))
    assert second(link.pop("tab"), from_link=True, **link) == html


@pytest.mark.parametrize("bad", [{"k": "9999"}, {"gallery": "/etc"}, {"gold": "gone"}])
def test_a_bad_parameter_falls_back_with_a_notice(room, bad):
    html = student(room)("search", from_link=True, query="a boat", **bad)
    assert len(notices(html)) == 1
    assert "Top 5 for “a boat”" in html


def test_a_link_to_an_upload_says_that_it_is_gone(room):
    html = student(room)("attack", from_link=True, picture="(upload)", style="none", word="hat")
    assert "Upload the picture again" in notices(html)[0]
    assert ("No overlay" in html, "“hat”" in html) == (False, True)


def test_a_box_that_shows_an_older_setting_does_not_undo_a_newer_one():
    agreed = {"word": "laptop", "label": "kiwi"}
    boxes = Boxes({"word": "pizza ", "label": "kiwi"}, agreed, is_submit=True)
    assert boxes.typed == {"word": "pizza "}
    assert boxes.to_rewrite({"word": "pizza", "label": "dog"}, {}) == {"label": "dog"}
    assert Boxes({"word": "pizza ", "label": "dog"}, agreed, is_submit=True).typed == {}


def test_a_link_cannot_skip_the_content_note(room):
    show = student(room)
    assert "criminal" not in show(
        "probe", from_link=True, view="beyond", list="harmful", consent=True
    )
    html = show("probe", consent=True, occupation="criminal")
    assert ("criminal" in html, "<img" in html) == (True, False)
    assert "<img" in show("probe", view="grid", occupation="nurse")


def test_uncaptioned_photos_of_people_cannot_be_browsed(tiny_clip, gallery, tmp_path):
    faces = save_pictures(tmp_path / "portraits", [f"{n}.png" for n in range(4)])
    (faces / "metadata.csv").write_text("file,Gender\n0.png,f\n1.png,m\n2.png,f\n3.png,m")
    show = student(open_room(tiny_clip, faces, gallery))
    for tab in ("search", "image", "attack", "recall"):
        html = show(tab, gallery="portraits", picture="0.png", word="x")
        assert ("for the probe only" in html, "<img" in html) == (True, False)


def test_the_preview_needs_no_model_call(room):
    show = student(room)
    show("attack")
    before = room.loaded.encoder.calls
    assert "data:image/jpeg" in show("attack", preview=True, x=0.2, size=0.3)
    assert room.loaded.encoder.calls == before


def test_a_private_gallery_has_its_own_recall_and_no_address(room):
    presenter = Presenter()
    mine, theirs = student(room, presenter), student(room, presenter)
    mine("mine", upload=[upload("a.png", 71), upload("b.png", 72)])
    assert "Among 2 pictures" in mine("mine", captions=["one", "two"])
    html = mine("search", gallery="my pictures", query="one")
    assert ("Gold is at rank" in html, "thumbnails/" in html) == (True, False)
    assert "You have no pictures here" in theirs("search", gallery="my pictures", query="one")
    assert "limit is 50" in mine("mine", upload=[upload("c.png")] * 49)
    assert len(mine.visitor.gallery.items) == 2


def test_one_visitors_upload_is_never_shown_to_another(room):
    presenter = Presenter()
    mine, theirs = student(room, presenter), student(room, presenter)
    assert "Your picture" in mine("image", upload=upload("a.png"))
    assert "Upload the picture again" in theirs("image", picture="(upload)")


def test_uploads_are_deleted_within_the_hour(monkeypatch):
    old, new = upload("old.png"), upload("new.png")
    os.utime(old["path"], (0, time.time() - 3000))
    uploads.delete_old_uploads()
    assert [str(path) for path in uploads.folder().iterdir()] == [new["path"]]
    desk = Desk()
    for name, age in (("early", 3540), ("late", 60)):
        desk.visitor(name).uploads["image"] = b"picture"
        desk.visitor(name).first_upload = time.monotonic() - age
    desk.forget_old_uploads()
    assert [bool(desk.visitor(name).uploads) for name in ("early", "late")] == [False, True]


def test_a_long_job_can_be_stopped_and_is_then_cached(room):
    def stop_soon(stage, done, total):
        if done == 3:
            raise Cancelled("Stopped.")

    assert notices(student(room, progress=stop_soon)("recall", view="shifts")) == ["Stopped."]
    before = room.loaded.encoder.calls
    student(room)("recall", view="shifts")
    assert room.loaded.encoder.calls - before == 5 * 8 - 3
    student(room)("recall", view="shifts")
    assert room.loaded.encoder.calls - before == 5 * 8 - 3


def test_ready_galleries_stay_usable_while_another_indexes(
    room, tiny_clip, gallery, tmp_path, monkeypatch
):
    gate, report = threading.Event(), classroom.Shelf.report
    monkeypatch.setattr(classroom.Shelf, "report", lambda *args: report(*args) or gate.wait())
    galleries = [str(save_gallery(tmp_path / "larger", 12)), str(gallery), "missing"]
    busy = Classroom(str(tiny_clip), galleries, read_plan(), fast=False)
    busy.start()
    try:
        until(lambda: busy.activity == "larger: Embedding pictures: 0 of 4")
        assert "patterns, 8 pictures" in student(busy)("search")
    finally:
        gate.set()
    busy.settled.wait()
    assert "larger, 12 pictures" in student(busy)("search")
    assert "no gallery “missing”" in busy.shelves["missing"].failure


def test_with_no_model_the_page_explains_and_the_worked_example_works(gallery):
    show = student(open_room("no-such-model", gallery))
    for tab in ("search", "image", "probe", "attack", "recall", "mine"):
        assert "There is no model" in notices(show(tab))[0]
    assert "the nearest is nurse" in show("toy")


def test_one_visitor_or_address_cannot_fill_the_queue():
    desk = Desk()
    with contextlib.ExitStack() as waiting:

        def admitted(requests):
            count = 0
            for session, address in requests:
                with contextlib.suppress(LabError):
                    waiting.enter_context(desk.admit(session, address))
                    count += 1
            return count

        assert admitted([("greedy", "a")] * 200) == visitors.MOST_FROM_ONE_VISITOR
        assert admitted((f"s{n}", "b") for n in range(200)) == visitors.MOST_FROM_ONE_ADDRESS
        assert admitted((f"t{n}", f"c{n}") for n in range(200)) == 34
        with pytest.raises(LabError, match="busy, try again"), desk.admit("late", "d"):
            pass
    with desk.admit("greedy", "a"):
        assert desk._waiting["everyone", ""] == 1


def test_progress_gives_the_time_left(monkeypatch):
    clock = iter([0, 30])
    monkeypatch.setattr("clip_lab.progress.time.monotonic", lambda: next(clock, 30))
    stopwatch = Stopwatch()
    stopwatch.describe("Embedding", 0, 1000)
    assert stopwatch.describe("Embedding", 200, 1000) == "Embedding: 200 of 1,000, about 2 min left"
