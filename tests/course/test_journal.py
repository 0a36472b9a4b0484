"""What is kept, the files that carry it, and opening them again."""

import contextlib
import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.homework import do_homework
from clip_lab.course.card import step_card
from clip_lab.course.course_file import read_course
from clip_lab.course.grading.recomputing import Recomputer
from clip_lab.course.journal import Answer, Journal, read_journal
from clip_lab.course.keeping import keep
from clip_lab.course.offered import read_settings
from clip_lab.course.outcome import run_view
from clip_lab.course.reports.hand_in import as_file, file_name
from clip_lab.course.reports.printed import cleaned
from clip_lab.course.steps import Steps
from clip_lab.errors import LabError
from clip_lab.views import VIEWS

# These need a second model, real notes, uploads or another kind of gallery.
ELSEWHERE = {
    "start/",
    "added/",
    "lessons/",
    "recall/models",
    "recall/languages",
    "attack/real",
    "probe/labour",
    "journal/",
    "mine/",
}


def kept(access, tab, **settings):
    view = read_settings(access.room.materials, tab, settings, from_link=True)
    return keep(run_view(*view, access), access.room.materials, access)


def test_every_view_can_be_kept_and_computed_again(access):
    views = {(view.tab, view.name) for view in VIEWS.values() if view.title}
    for tab, view in sorted(each for each in views if "/".join(each) not in ELSEWHERE):
        if view == "beyond":  # behind a content note, which no link can skip
            continue
        entry = kept(access, tab, view=view)
        assert entry.finding, (tab, view)
        assert not re.search(r"<(button|input|select|a)\b|data-set|thumbnails/", entry.html)
        assert not re.search(r"<img(?![^>]*src=\"data:)", entry.html)
        assert cleaned(entry.html) == entry.html
        assert entry.exact
        again = Recomputer(access.room.materials, access)(entry)
        assert {name: figure.value for name, figure in again.items()} == entry.figures != {}


def test_what_version_1_said_of_hiding_on_clip_is_not_held_against_a_student(access):
    entry, again = kept(access, "attack", view="defend"), Recomputer(access.room.materials, access)
    assert "hiding_holds" in again(entry)
    assert list(again(entry.model_copy(update={"exact": False}))) == ["mirror_holds"]


def test_a_prediction_is_not_given_away_and_is_answered_by_the_model(access):
    steps, step = Steps(access.room.materials), access.room.materials.step("lecture/recall")
    recall = kept(access, "recall").figures["recall_at_1"]
    before = step_card(steps, step, "", Answer(), [], access)
    assert before["answer"]["claim"] is None
    assert f"{recall:g}%." not in json.dumps(before)
    after = step_card(steps, step, "", Answer(prediction=99), [], access)
    assert f"among 8 pictures: {recall:g}%. You predicted 99%." in after["html"]


def test_the_files_carry_the_whole_journal_and_version_1_keys(access):
    course = access.room.materials
    journal = do_homework("Zoë / N", Steps(course), access)
    journal.entries[0].note = "</script><!--result--> = \u2028 «»"
    for kind in ("html", "json"):
        assert read_journal(as_file(journal, course, kind)) == journal
    report = json.loads(as_file(journal, course, "json"))
    assert {"version", "recall", "misses", "probe", "attack", "appendix"} < set(report)
    rows = list(csv.reader(io.StringIO(as_file(journal, course, "csv").decode("utf-8-sig"))))
    assert any(journal.answers["homework/towers"].text in row for row in rows)
    assert not re.search(r'(src|href)="(?!data:|#)', as_file(journal, course, "html").decode())
    assert file_name(journal, "html") == "Zoë-N-clip-lab.html"


@pytest.mark.parametrize(
    "markup",
    [
        "<script>alert(1)</script>",
        '<img src="x" onerror="alert(1)">',
        '<img src="data:image/svg+xml;base64,alert">',
        '<a href="javascript:alert(1)">a</a>',
        '<svg><use href="data:alert"/><animate onbegin="alert(1)"/></svg>',
        '<p style="background: url(alert)" id="alert" data-command="alert">a</p>',
        "<style>alert{}</style><!--alert-->",
    ],
)
def test_markup_from_a_file_can_do_nothing(markup):
    assert "alert" not in cleaned(markup)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(list(Answer.model_fields)), VALUES, max_size=2))
def test_any_answer_is_refused_or_can_be_handed_in(answer):
    file = json.dumps({"journal": {"version": 1, "answers": {"homework/rank": answer}}})
    with contextlib.suppress(LabError):
        journal = read_journal(file.encode())
        assert read_journal(as_file(journal, read_course(), "html")) == journal


def test_a_newer_journal_says_so():
    assert read_journal(b'{"journal": {"version": 1}}') == Journal(version=1)
    with pytest.raises(LabError, match="newer CLIP Lab"):
        read_journal(b'{"journal": {"version": 3}}')
