"""What a student meets while the lab is getting ready, or when that goes wrong."""

import threading

import pytest

from clip_lab.classroom import room
from clip_lab.classroom.galleries import Galleries
from clip_lab.gallery.index import index_in_steps
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.model.encoder import Encoder
from clip_lab.web.renderer import TEMPLATES
from clip_lab.web.tidying import do_chores
from tests.support import save_gallery, until
from tests.web.student import Lab, Student


@pytest.fixture
def hold_after(monkeypatch):
    """Pause background work after so many batches. Returns the gate, and what was embedded."""
    gate, batches, bulk = threading.Event(), [], Encoder.batch

    def hold_after(count):
        def held(self, queries, *rest):
            if len(batches) >= count and threading.current_thread().name == "prepare":
                gate.wait()
            batches.append(queries)
            return bulk(self, queries, *rest)

        monkeypatch.setattr(Encoder, "batch", held)
        return gate, batches

    yield hold_after
    gate.set()


def test_a_new_folder_goes_first_and_is_searched_as_far_as_it_is_indexed(
    tiny_clip, tmp_path, hold_after
):
    gate, batches = hold_after(2)  # four pictures, and their captions
    lab = Lab(tiny_clip, save_gallery(tmp_path / "new", 12), "emoji", wait=False)
    until(lambda: lab.room.galleries["new"].so_far)
    texts = [each for batch in batches for each in batch if isinstance(each, str)]
    assert all(text.startswith(("pattern", "blotch")) for text in texts)  # no preset came first
    student = Student(lab)
    screen = student.follow()
    assert ("covers 4 of its 12 pictures" in screen, screen.may_change) == (True, True)
    assert "Recall among" not in screen  # of a part, it would flatter the model
    assert "covers 4 of its 12" in student.tap("attack", label="cup")
    assert "Not ready yet" in student.tap("recall", gallery="new")
    assert "Not ready yet" in student.follow("image", gallery="new", picture="p9.png")
    gate.set()
    until(lambda: lab.room.galleries["new"].index)
    screen = student.tap("search")
    assert ("new, 12 pictures" in screen, "covers" in screen, screen.may_change) == (
        True,
        False,
        False,
    )
    lab.room.settled.wait()


def test_ready_galleries_stay_usable_while_another_indexes(
    lab, tiny_clip, gallery, tmp_path, hold_after
):
    gate, _ = hold_after(0)
    busy = Lab(tiny_clip, save_gallery(tmp_path / "larger", 12), gallery, "missing", wait=False)
    until(lambda: busy.room.activity == "larger: Embedding pictures: 0 of 4")
    assert "patterns, 8 pictures" in Student(busy).tap("search", gallery="patterns")
    gate.set()
    busy.room.settled.wait()
    assert "larger, 12 pictures" in Student(busy).tap("search")
    assert "could not be found" in busy.room.galleries["missing"].failure


def test_what_a_page_waits_for_goes_first_and_is_told_the_whole_wait(gallery, tmp_path):
    names = [str(save_gallery(tmp_path / name, size)) for name, size in (("a", 60), ("b", 40))]
    galleries = Galleries([*names, str(gallery)])
    for each in galleries:
        each.collection = load_collection(each.recipe)
    first, second, small = galleries
    assert galleries.in_need() is galleries.next_to_index() is first
    second.want()
    small.want()
    assert galleries.next_to_index() is small
    small.status, small.share_done, galleries.pace = "Embedding pictures: 4 of 8", 0.5, 1.0
    assert galleries.activity == "patterns: Embedding pictures: 4 of 8, about 62 s left"


def test_a_gallery_has_one_count_through_all_its_steps(tiny, tmp_path):
    collection, heard = load_collection(find_recipe(save_gallery(tmp_path / "a", 20))), []
    assert len(list(index_in_steps(tiny, collection, lambda *said: heard.append(said)))) == 5
    assert {(stage, total) for stage, _, total in heard} == {("Embedding pictures", 20)}
    assert heard == sorted(heard)


def test_broken_pictures_at_the_start_of_a_folder_cost_only_themselves(tiny_clip, gallery):
    for number in range(5):
        (gallery / f"p{number}.png").write_text(f"broken {number}")
    index = Lab(tiny_clip, gallery).room.galleries["patterns"].index
    assert (len(index.items), len(index.collection.skipped)) == (3, 5)


def test_with_no_model_the_page_explains_and_the_worked_example_works(gallery, caplog):
    student = Student(Lab("no-such-model", gallery))
    for tab in ("search", "image", "probe", "attack", "recall"):
        assert "The model could not be loaded. The lab's log says why." in student.tap(tab)
    assert "There is no model “no-such-model”" in caplog.text
    assert "the nearest is nurse" in student.tap("toy")


def test_an_unforeseen_error_in_the_model_is_logged(gallery, monkeypatch, caplog):
    monkeypatch.setattr(room, "load_embedder", lambda _: 1 / 0)
    assert "could not be loaded" in Student(Lab("any", gallery)).tap("search")
    assert "Traceback" in caplog.text


def test_an_error_at_start_up_is_shown_and_the_rest_goes_on(tiny_clip, gallery, caplog):
    lab = Lab(tiny_clip, gallery, "people", on_ready=lambda: 1 / 0)
    assert list(lab.room.faults.values()) == ["Rendering the presets failed: division by zero."]
    assert len(lab.room.galleries.indexes) == 2
    assert caplog.text.count("Traceback") == 1


def test_a_failing_chore_stops_neither_the_others_nor_the_next_round(lab):
    done = []
    for _ in range(2):
        do_chores(lab.room, {"Sweeping": lambda: 1 / 0, "Dusting": lambda: done.append(1)})
    status = TEMPLATES.get_template("status.html").render(room=lab.room)
    assert (done, "Sweeping failed" in status) == ([1, 1], True)
