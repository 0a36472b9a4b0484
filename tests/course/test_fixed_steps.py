"""A question never changes under a student, and an answer stays beside the one that was asked."""

import dataclasses
import threading

import pytest

from clip_lab.classroom.access import access_now
from clip_lab.course.card import step_card
from clip_lab.course.course_file import read_course
from clip_lab.course.journal import Answer, Journal
from clip_lab.course.reports.hand_in import as_file
from clip_lab.course.steps import Steps
from clip_lab.errors import NotReady
from clip_lab.model.encoder import Encoder
from clip_lab.progress import silent
from tests.support import ATTACK, save_gallery, save_tiny_clip, until
from tests.web.student import Lab, Student

COURSE = """
[[lesson]]
title = "Week"
[[lesson.step]]
title = "Recall"
view = "?tab=recall"
question = "Among {pictures}?"
predict = "recall_at_1"
write = "Why?"
"""


@pytest.fixture
def card(course_file, tiny_clip, gallery):
    """The one step's card in a lab that has just started, and the answer as it then is."""

    def card(answer, galleries=(gallery,), text=COURSE, model=tiny_clip):
        served = {"model": str(model), "galleries": tuple(map(str, galleries))}
        course = dataclasses.replace(read_course(course_file(text)), **served)
        step, access = course.step("week/recall"), access_now(course, silent)
        return step_card(Steps(course), step, "", answer, [], access)

    return card


def test_a_step_waits_for_its_gallery_and_its_example(lab_that_is_indexing):
    lab, go_on = lab_that_is_indexing
    steps, course = Steps(lab.course), lab.course
    assert "patterns, 8 pictures" in Student(lab).tap("recall")  # wandering need not wait
    for key in ("lecture/recall", "homework/misses", "lecture/attack", "lecture/not"):
        with pytest.raises(NotReady):
            steps.asked(course.step(key), Student(lab).access())
    assert steps.asked(course.step("lecture/cosine"), Student(lab).access()).figure
    go_on.set()
    lab.room.settled.wait()
    asked = steps.asked(course.step("lecture/recall"), Student(lab).access())
    assert (asked.subject.settings["gallery"], asked.claim.gallery_size) == ("larger", 12)


@pytest.fixture
def lab_that_is_indexing(access, tiny_clip, gallery, tmp_path, monkeypatch):
    go_on, batch = threading.Event(), Encoder.batch

    def held(*arguments):
        if threading.current_thread().name == "prepare":
            go_on.wait()
        return batch(*arguments)

    monkeypatch.setattr(Encoder, "batch", held)
    lab = Lab(tiny_clip, save_gallery(tmp_path / "larger", 12), gallery, wait=False)
    until(lambda: "larger: Embedding" in lab.room.activity)
    yield lab, go_on
    go_on.set()


def test_a_prediction_is_revealed_on_what_it_was_about(card, gallery, tmp_path):
    card(answer := Answer())
    answer.prediction = 50.0
    later = card(answer, (save_gallery(tmp_path / "larger", 12), gallery))
    assert (answer.question, "among 8 pictures" in answer.reveal) == ("Among 8?", True)
    assert later["view"]["settings"]["gallery"] == "patterns"
    assert "It now asks: Among 12?" in later["html"]


def test_another_model_neither_reveals_it_nor_stands_under_it(card, tmp_path):
    card(answer := Answer())
    answer.prediction = 50.0
    later = card(answer, model=save_tiny_clip(tmp_path / "other", 1))
    assert (answer.reveal, later["view"]) == ("", None)
    assert "You predicted 50" in later["html"] and "Answer it anew" in later["html"]


def test_an_answer_to_an_edited_or_removed_step_stays_beside_its_question(card, course_file, run):
    answer = Answer(prediction=50, text="Because.")
    assert "has changed" not in card(answer)["html"] + card(answer)["html"]
    before, edited = answer.model_copy(), COURSE.replace("Why?", "How?").replace("_at_1", "_at_5")
    assert "It now asks: Among 8? How?" in card(answer, text=edited)["html"]
    assert answer == before
    journal = Journal(version=2, name="A", answers={"week/recall": answer})
    for text in (edited, ATTACK):
        path = course_file(text)
        hand_in, marks = path.with_name("a.html"), path.with_name("marks.html")
        hand_in.write_bytes(as_file(journal, read_course(path), "html"))
        run("grade", hand_in, f"--out={marks.with_suffix('.csv')}", f"--course={path}")
        for shown in (hand_in.read_text().partition("<script")[0], marks.read_text()):
            assert all(it in shown for it in ("Among 8?", "Why?", "Because."))
