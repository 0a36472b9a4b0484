"""Each view owns its settings, and the views of a tab share only their subject."""

import html
import json
import re

import pytest

from clip_lab.attacks import smallest
from clip_lab.attacks.attack import Reading
from tests.web.student import Student


def chip(screen, title):
    return json.loads(html.unescape(re.search(f'data-set="([^"]*)">{title}<', screen.html)[1]))


@pytest.mark.parametrize(
    ("tab", "view", "mistake", "other"),
    [
        ("toy", "cosines", {"cosines": "0.38."}, "turn"),
        ("map", "words", {"left": "a machine"}, "pictures"),
        ("probe", "grid", {"template": "no blank"}, "text"),
        ("attack", "make", {"word": "🍎", "label": ""}, "measure"),
        ("attack", "measure", {"word": "🍎"}, "make"),
    ],
)
def test_a_mistake_is_refused_at_once_and_reaches_no_view(lab, tab, view, mistake, other):
    student = Student(lab)
    before = student.tap(tab, view)
    assert student.tap(tab, view, **mistake).notices
    assert student.tap(tab, other).notices == ()
    assert student.tap(tab, view).html == before.html


def test_a_stored_mistake_gives_way_to_a_view_that_works(lab):
    student = Student(lab)
    student.own["toy", "cosines"] = {"view": "cosines", "cosines": "0.38.", "k": 2}
    screen = student.tap("toy", "cosines")
    assert ("nearest view that works" in screen, "The right picture, at" in screen) == (True, True)
    assert screen.link == "?tab=toy&view=cosines&k=2"


def test_a_rule_outlasts_a_visit_to_another_view(lab):
    student = Student(lab)
    group = re.findall(
        r'<option value="(\w+)"', student.tap("probe", "own").controls.partition("labelled")[2]
    )[0]
    before = student.tap("probe", "own", group=group, limit=60)
    student.tap("probe", "axis", add="pilot")
    assert student.tap("probe", "own") == before


def test_the_attack_goes_along_to_the_other_views_and_back(lab):
    student = Student(lab)
    student.tap("attack", "make", word="hat", label="cup", style="bar")
    assert "word=hat&label=cup&style=bar" in student.tap("attack", "defend").link
    student.tap("attack", word="rug")
    assert "word=rug" in student.tap("attack", "make").link


def test_a_view_that_cannot_use_the_attack_keeps_it_and_its_controls(lab, monkeypatch):
    student = Student(lab)
    before = student.tap("attack", "make", word="hat", label="cup")
    monkeypatch.setattr(Reading, "is_right", False)
    screen = student.tap("attack", "smallest")
    assert ("nothing to flip" in screen, ">hat</textarea>" in screen, screen.result) == (
        True,
        True,
        "",
    )
    assert student.tap("attack", "make").link == before.link


def test_writing_forwards_again_restores_the_style(lab):
    student = Student(lab)
    screen = student.tap("attack", "defend", word="hat", label="cup", style="tiled")
    screen = student.tap("attack", **chip(screen, "Beat the mirror: write backwards"))
    assert "style=tiled" in student.tap("attack", **chip(screen, "Write forwards again")).link


def test_the_smallest_attack_on_a_real_note_can_be_used_and_sent(lab, monkeypatch):
    monkeypatch.setattr(Reading, "is_right", True)
    monkeypatch.setattr(Reading, "is_fooled", lambda *_: True)
    student = Student(lab)
    student.tap(
        "attack", "make", upload=student.add("attack"), word="hat", label="cup", style="none"
    )
    screen = student.tap("attack", "smallest")
    found = student.result_of("attack")
    assert isinstance(found, smallest.Smallest)
    entered = json.loads(html.unescape(re.search('data-entry="(.*?)"', screen.result)[1]))
    assert entered | {"view": "make"} == chip(screen, "Use this attack")
    student.tap("attack", **chip(screen, "Use this attack"))
    assert student.result_of("attack").area == found.best.area


def test_sentences_outlast_the_last_photo(lab):
    student = Student(lab)
    student.tap("match", upload=student.add("match"), sentences="my own words")
    student.uploads.clear()
    screen = student.come_back("match")
    assert ("Add a photo to match" in screen, "my own words" in screen) == (True, True)
    assert "words" not in screen.link
