"""The gradebook's own sheet, filled in, and a page for each student."""

import zipfile

import pytest

from tests.grading.essays import rows_of

CANVAS = """\ufeffStudent,ID,SIS Login ID,Section,Quiz (7),CLIP (8),Current Score
,,,,,Manual Posting,
    Points Possible,,,,5.00,20.00,(read only)
"Müller, Zoë",11,007,A,4.5,,90
"Test, Bo",12,bo,A,,,
"Test, Cy",13,cy,A,1,,20
"Test, Di",14,di,A,,,
"""
MOODLE = """ID,Vollständiger Name,Gruppe,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)
Teilnehmer/in55,Zoë Müller,Rot,Abgegeben,,"10,00",-
Teilnehmer/in56,Bo Test,Rot,Abgegeben,,"10,00",-
Teilnehmer/in57,Cy Test,Blau,Abgegeben,,"10,00",-
"""


@pytest.fixture
def fill(essays, tmp_path):
    def fill(sheet, *options, encoding="utf-8", fails=False):
        (tmp_path / "sheet.csv").write_text(sheet, encoding)
        return essays.grade(f"--into={tmp_path / 'sheet.csv'}", *options, fails=fails)

    return fill


def column(folder, at):
    return [row[at] for row in rows_of(folder / "marks.gradebook.csv")]


def test_canvas_is_scaled_and_nothing_else_changes(essays, fill, tmp_path):
    essays.hand_in("müllerzoë_11_1_a.html", "=Z")
    essays.hand_in("testbo_12_2_a.html", "Bo")
    essays.hand_in("testcy_13_3_a.html", "Cy")
    essays.hand_in("guest_99_4_a.html", "Guest")
    essays.score({"=Z": 1, "Bo": 0, "Guest": 2}.get)
    assert "Name the assignment with --column" in fill(CANVAS, fails=True)
    entered = fill(CANVAS, "--column=CLIP")["entered"]
    wanted = rows_of(tmp_path / "sheet.csv")
    wanted[3][5], wanted[4][5] = "12.00", "0.00"
    assert rows_of(tmp_path / "marks.gradebook.csv") == wanted
    assert fill(CANVAS, "--column=Quiz")["entered"]["replaced"] == ["Müller, Zoë (4.5)"]
    assert (entered["unscored"], entered["only_in_gradebook"], entered["only_handed_in"]) == (
        ["Cy (testcy 13)"],
        ["Test, Di (14)"],
        ["Guest (guest 99)"],
    )


def test_a_typed_name_cannot_take_anothers_line(essays, fill, tmp_path):
    essays.hand_in("testbo_12_2_a.html", "Bo Test")
    essays.hand_in("loose.html", "Bo Test", "Other words.")
    essays.hand_in("hw_13_1_mine.html", "Di Test")  # 13 is Cy's number
    essays.score(lambda name: 2)
    fill(CANVAS, "--column=CLIP (8)")
    assert column(tmp_path, 5)[3:] == ["", "20.00", "", "20.00"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_german_moodle_worksheet_with_a_group(essays, fill, tmp_path, encoding):
    essays.hand_in("Rot_57_assignsubmission_file/a.html", "Team")  # a group's number, not Cy's
    essays.score(lambda name: 1)
    fill(MOODLE, encoding=encoding)
    assert column(tmp_path, 4) == ["Bewertung", "6,00", "6,00", ""]
    assert column(tmp_path, 1)[:2] == ["Vollständiger Name", "Zoë Müller"]


@pytest.mark.parametrize(
    "sheet, cause",
    [
        ("name,mark\nAda,\n", "neither Canvas's"),
        ("", "neither Canvas's"),
        ("Student,ID\nAda,1\n", "no assignment"),
        ("Student,ID,A (1)\nPoints Possible,,0.00\nAda,1,\n", "worth no points"),
        ("Identifier,Name,Grade\nParticipant 1,Ada,\n", "no maximum grade"),
    ],
)
def test_other_sheets_are_refused_with_their_cause(fill, sheet, cause):
    assert cause in fill(sheet, fails=True)


def test_feedback_is_named_for_the_hub_and_has_nobody_else(essays, tmp_path):
    copied = "<script>alert(1)</script> is what both of these two students wrote here."
    essays.hand_in("testada_LATE_11_901_Ada-clip-lab.html", "Ada", copied)
    essays.hand_in("Zoë Müller_55_assignsubmission_file/z.html", "Zoë", copied)
    essays.score(lambda name: 1)
    essays.grade(f"--feedback={tmp_path / 'back'}")
    with zipfile.ZipFile(tmp_path / "back" / "feedback.zip") as archive:
        pages = {name: archive.read(name).decode() for name in archive.namelist()}
    ada = pages.pop("testada_LATE_11_901_Ada-clip-lab.html")
    assert list(pages) == ["Zoë Müller_55_assignsubmission_file/feedback.html"]
    for said in ("2 of 5 points", "+2</b> Names the image tower", "(1): Says why", "For Ada alone"):
        assert said in ada
    assert "Zoë" not in ada and "<script" not in ada and "&lt;script&gt;alert(1)" in ada
