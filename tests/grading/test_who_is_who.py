"""Whose a hand-in is, and which of theirs counts."""

import pytest

from clip_lab.course.grading.accounts import account_in
from clip_lab.course.journal import Answer
from tests.grading.essays import journal_of, rows_of, zipped
from tests.support import DATA, needs_data

LONG = "The gallery's vectors are stored, so only a photo needs the image tower."


def seen(marked, *columns):
    return [tuple(row[column] for column in columns) for row in marked["students"]]


@pytest.mark.parametrize(
    "file, hub, name, number",
    [
        ("doejane_1234_98765_f.html", "Canvas", "doejane", "1234"),
        ("doejane_LATE_1234_98765_week_3_1_f.html", "Canvas", "doejane", "1234"),
        ("anon_Xk3Pq_98765_f.html", "Canvas", "anon", "Xk3Pq"),
        ("LATE_anon_Xk3Pq_98765_f.html", "Canvas", "anon", "Xk3Pq"),
        ("doejane_1234_text.html", "Canvas", "doejane", "1234"),
        ("team_a_1234_98765_f.html", "Canvas", "team_a", "1234"),
        ("mu\u0308llerzoe\u0308_7_8_f.html", "Canvas", "müllerzoë", "7"),
        ("Zoë Müller_55_assignsubmission_file/a_1_2_f.html", "Moodle", "Zoë Müller", "55"),
        ("Default group_assignsubmission_file/f.html", "Moodle", "Default group", ""),
        ("Homework 1_atest_attempt_2026-01-01-09-05-00_f.html", "Blackboard", "", "atest"),
        ("123-456 - Ada Test - Jan 5, 2026 905 AM/f.html", "Brightspace", "Ada Test", "123"),
        ("Ada-Test-clip-lab.html", "", "", ""),
    ],
)
def test_each_hubs_names(file, hub, name, number):
    account = account_in(file)
    assert (account.hub, account.name, account.id) == (hub, name, number)


@pytest.mark.parametrize("pattern", ["cs412_2026_12_{}.html", "cs412_2026_1{1}_{0}.html"])
def test_a_file_name_that_only_looks_like_canvass_drops_nobody(essays, pattern):
    for number, name in enumerate(("ana", "ben", "dana")):
        essays.hand_in(pattern.format(name, number), name.title())
    marked = essays.grade()
    assert seen(marked, "name", "identical") == [("Ana", ""), ("Ben", ""), ("Dana", "")]
    assert marked["skipped"] == []


def test_the_newest_counts_also_inside_a_zip_and_nobody_copies_herself(essays):
    essays.hand_in("anon_Xk3Pq_1_a.html", "Ada", LONG, saved="2026-03-01")
    newer = essays.page(journal_of("Ada", LONG, "Nurses."))
    essays.files["anon_Xk3Pq_2_final.zip"] = zipped({"final/a.html": newer})
    essays.hand_in("bo_12_3_b.html", "Bo")
    essays.files["bo_12_4_b.pdf"] = b"%PDF"
    ada, bo = essays.grade()["students"]
    assert (ada["steps_done"], ada["identical"], ada["remarks"]) == (2, "", "")
    assert "bo_12_4_b.pdf is from the same account, and was not read" in bo["remarks"]


def test_a_groups_members_are_no_copies_but_another_group_is(essays):
    for folder in ("Red-Ada Test_1", "Red-Bo Test_2"):
        essays.hand_in(f"{folder}_assignsubmission_file/a.html", "Red", LONG)
    assert seen(essays.grade(), "identical") == [("",), ("",)]
    essays.hand_in("Blue-Cy Test_3_assignsubmission_file/a.html", "Blue", LONG)
    blue, *_ = essays.grade()["students"]
    assert blue["identical"].startswith("The same written answer to “Towers” as Red (Red-Ada")


def test_one_students_vote_does_not_change_the_lesson(essays):
    for name in ("Ada", "Bo"):
        essays.hand_in(f"{name}.html", name)
    voter = journal_of("Cy")
    voter.answers["poll/guess"] = Answer(prediction="this")
    essays.files["Cy.html"] = essays.page(voter)
    assert seen(essays.grade(), "steps_done", "steps") == [(2, 2)] * 3


@needs_data
@pytest.mark.parametrize(
    "case, right",
    [
        ("blackboard-attempts", [("atest", "2"), ("btest", "2"), ("ctest", "")]),
        ("canvas-zip-in-zip", [("11", "2"), ("12", "2"), ("13", "2")]),
    ],
)
def test_zips_from_bug_reports(run, tmp_path, case, right):
    given, out = DATA / "brought" / case / "input", tmp_path / "marks.csv"
    run("grade", given / "submissions.zip", f"--out={out}", f"--course={given / 'course.toml'}")
    header, *cells = rows_of(out)
    rows = [dict(zip(header, each, strict=True)) for each in cells]
    assert [(row["account_id"], row["steps_done"]) for row in rows] == right
    assert not any(row["identical"] or row["disagrees"] for row in rows)
    assert all(row["steps"] or row["remarks"].startswith("Not marked") for row in rows)
