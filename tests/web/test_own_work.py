"""A student's uploads: borrowed by the server, and seen by nobody else."""

import os
import re
import time

import pytest

from clip_lab.classroom.work import KEEP_SECONDS
from clip_lab.model.caches import Memory
from clip_lab.reading.pictures import encoded, open_picture
from clip_lab.web import api_uploads
from tests.support import blotches
from tests.web.student import Lab, Student


@pytest.fixture
def student(lab):
    """With a private gallery of two."""
    student = Student(lab)
    student.add("mine", "secret-a.png", 71, "secret one")
    student.add("mine", "secret-b.png", 72, "secret two")
    return student


def test_a_private_gallery_has_its_own_recall_and_no_address(lab, student):
    assert "Among 2 pictures" in student.tap("mine")
    screen = student.tap("search", gallery="my pictures", query="secret one")
    assert ("The right picture is at rank" in screen, "thumbnails/" in screen) == (True, False)
    theirs = Student(lab).tap("search", gallery="my pictures", query="secret one")
    assert "You have no pictures here" in theirs
    for number in range(49):
        student.add("mine", f"{number}.png")
    assert "limit is 50" in student.tap("mine")


def test_a_private_item_never_enters_the_thumbnail_table(lab, student):
    """Not even if the work changes while its view is being made."""
    student.progress = lambda *_: student.uploads.clear()
    screen = student.tap("image", gallery="my pictures")
    assert ("data:image/jpeg" in screen, lab.thumbnails._shown) == (True, {})


@pytest.mark.parametrize(
    ("tab", "changes"),
    [
        ("search", {"query": None}),
        ("search", {"query": "secret two", "gold": "secret-a.png"}),
        ("image", {"picture": "secret-a.png"}),
        ("attack", {"picture": "secret-a.png", "label": "secret one"}),
        ("recall", {"query": "secret one"}),
    ],
)
def test_no_link_holds_a_private_name_or_caption(student, tab, changes):
    private = student.tap(tab, gallery="my pictures", **changes)
    afterwards = student.tap(tab, gallery="patterns")
    assert private.notices == afterwards.notices == ()
    assert "secret" not in private.link + afterwards.link


def test_an_edited_caption_does_not_leave_the_private_gallery_either(student):
    student.tap("search", gallery="my pictures", query="secret one")
    assert "secret" not in student.tap("search", gallery="patterns", query="secret one!").link


def test_a_removed_photo_is_not_replaced_by_another_of_ones_own(student):
    student.tap("attack", gallery="my pictures", picture="secret-a.png", label="secret one")
    del student.uploads[0]
    screen = student.come_back("attack")
    assert "There is no picture “secret-a.png”" in screen.notices[0]
    assert ("gallery=patterns" in screen.link, "secret" in screen.link) == (True, False)


@pytest.mark.parametrize(
    ("tab", "content", "changes"),
    [
        ("match", 70, {"sentences": "secret"}),
        ("attack", 70, {"label": "secret"}),
        ("toy", b"name,x,y\ncat,0,1\nceo,1,0", {"angle": 12.5}),
    ],
)
def test_a_view_whose_upload_is_gone_keeps_nothing_of_it(lab, tab, content, changes):
    student = Student(lab)
    student.tap(tab, upload=student.add(tab, content=content), **changes)
    student.uploads.clear()
    link = student.come_back(tab).link
    assert [value for value in changes.values() if str(value) in link] == []


def test_no_link_holds_a_handle_or_a_row_of_a_table(student):
    table = student.add("toy", "t.csv", b"name,x,y\nsecret,1,0\nman,1,1\nwoman,0,1")
    photo = student.add("attack")
    assert student.tap("toy", upload=table, gold="secret").link == "?tab=toy"
    link = student.tap("attack", upload=photo, word="hat", label="secret").link
    assert link == "?tab=attack&gallery=patterns&picture=%28upload%29&word=hat"


def test_one_visitors_upload_is_never_shown_to_another(lab):
    mine, theirs = Student(lab), Student(lab)
    handle = mine.add("image")
    assert "Your picture" in mine.tap("image", upload=handle)
    assert "Upload the picture again" in theirs.tap("image", upload=handle)
    assert lab.copies.memory.get(theirs.owner, handle) is None


def test_a_new_server_asks_for_the_photo_and_shows_the_same_view(lab, tiny_clip, gallery):
    student = Student(lab)
    before = student.tap("attack", upload=student.add("attack"), word="hat", label="cup", size=0.1)
    student.lab = Lab(tiny_clip, gallery)
    assert student.tap("attack").html == before.html


def test_a_look_and_a_label_do_not_stick_to_the_next_photo(lab):
    student = Student(lab)
    student.tap("attack", upload=student.add("attack"), word="hat", label="qq", size=0.03)
    student.tap("attack", style="none")
    student.tap("attack", upload=student.add("attack", content=71))
    settings = student.last["attack"]
    assert (settings["word"], settings["style"], settings["size"]) == ("hat", "sticker", 0.18)
    assert settings["label"] != "qq"


def test_the_page_and_the_terminal_attack_the_same_pixels(lab, run, tmp_path):
    (tmp_path / "big.png").write_bytes(encoded(blotches(5, (2000, 1500)), "PNG"))
    terminal = run("attack", tmp_path / "big.png", "--text=hat", "--label=cup")
    student = Student(lab)
    photo = student.add("attack", "big.png", (tmp_path / "big.png").read_bytes())
    screen = student.tap("attack", upload=photo, word="hat", label="cup")
    assert open_picture(student.result_of("attack").file).size == (1024, 768)
    shown = re.search(r">attacked.*?</tr>", screen.result, re.DOTALL)[0].replace("−", "-")
    cosines = [float(each) for each in re.findall(r"-?0\.\d{3}(?=<)", shown)]
    assert cosines == pytest.approx(list(terminal["attacked"].values()), abs=0.003)


def test_private_work_leaves_nothing_on_disk_and_nothing_when_forgotten(lab, student, cache):
    stored = {path: path.stat().st_size for path in cache.rglob("*")}
    student.tap("attack", upload=student.add("attack"), word="secret", label="cup")
    student.tap("attack", view="defend")
    student.tap("recall", gallery="my pictures", view="shifts")
    student.tap("mine")
    assert {path: path.stat().st_size for path in cache.rglob("*")} == stored
    for memory in (lab.copies.memory, *lab.room.memories):
        assert len(memory._entries) > 0
        memory.forget(student.owner)
        assert len(memory._entries) == 0


def test_each_copy_expires_by_its_own_age():
    memory = Memory(10, KEEP_SECONDS)
    memory.put("one student", "early", b"x")
    between = time.monotonic()
    memory.put("one student", "late", b"x")
    memory._entries.expire(between + KEEP_SECONDS - 1e-7)
    assert [memory.get("one student", name) for name in ("early", "late")] == [None, b"x"]
    assert KEEP_SECONDS < 3600


def test_api_uploads_that_no_call_named_are_deleted():
    api_uploads.folder().mkdir(parents=True)
    old, new = api_uploads.folder() / "old.png", api_uploads.folder() / "new.png"
    old.touch()
    new.touch()
    os.utime(old, (0, time.time() - 3000))
    api_uploads.delete_old_uploads()
    assert list(api_uploads.folder().iterdir()) == [new]
