"""`clip-lab grade`, on hand-ins made as the page makes them."""

import csv
import re
import zipfile

import pytest

from benchmarks.homework import do_homework
from clip_lab import limits
from clip_lab.course.journal import Journal
from clip_lab.course.keeping import keep
from clip_lab.course.outcome import run_view
from clip_lab.course.reports.hand_in import as_file
from clip_lab.course.steps import Steps, view_of

FLAGS = ("disagrees", "cannot_be_checked", "identical", "remarks")


@pytest.fixture
def homework(access):
    steps = Steps(access.room.materials)
    return lambda name: do_homework(name, steps, access)


@pytest.fixture
def hand_in(access, tmp_path):
    def hand_in(file, journal, kind="html"):
        path = tmp_path / "in" / f"{file}.{kind}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_file(journal, access.room.materials, kind))
        return path

    return hand_in


@pytest.fixture
def grade(run, gallery, tmp_path):
    def grade(source=tmp_path / "in", *options, fails=False):
        out = tmp_path / "marks.csv"
        return run(
            "grade", source, "--out", out, "--only", "--gallery", gallery, *options, fails=fails
        )

    return grade


def resealed(entry):
    """As someone would who has read the code."""
    entry.checksum = entry.current_checksum()


def test_twenty_hand_ins_each_get_the_right_row(homework, hand_in, grade, tmp_path):
    honest = {f"Student {number:02}": homework(f"Student {number:02}") for number in range(15)}
    for name, journal in honest.items():
        hand_in(name, journal)
    hand_in("idle", Journal(version=1, name="Idle"))
    hand_in("copy", honest["Student 00"].model_copy(update={"name": "Copy"}))
    edited = homework("Edited")
    edited.entries[0].figures["recall_at_1"] += 30
    resealed(edited.entries[0])
    hand_in("edited", edited)
    retyped = hand_in("retyped", homework("Retyped"))
    page = retyped.read_text()
    retyped.write_text(page.replace("<!--result-->", "<!--result--><p>Recall is 99%.</p>", 1))
    (tmp_path / "in" / "broken.html").write_text(page[: len(page) // 2])

    marked = grade()
    assert marked["skipped"] == [{"file": "broken.html", "reason": "It is cut short."}]
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = {row["name"]: row for row in csv.DictReader(table)}
    assert list(rows) == [each["name"] for each in marked["students"]]
    counts = ("steps_done", "steps", "marks", "marks_possible", "results_kept", "figures_agree")
    found = {
        name: ([int(row[key]) for key in counts], [flag for flag in FLAGS if row[flag]])
        for name, row in rows.items()
    }
    assert found == dict.fromkeys(honest, ([10, 10, 3, 3, 6, 8], [])) | {
        "Student 00": ([10, 10, 3, 3, 6, 8], ["identical"]),
        "Copy": ([7, 10, 0, 3, 6, 8], ["identical", "remarks"]),
        "Idle": ([0, 10, 0, 3, 0, 0], []),
        "Edited": ([10, 10, 3, 3, 6, 7], ["disagrees"]),
        "Retyped": ([10, 10, 3, 3, 6, 7], ["disagrees"]),
    }
    assert "The very same kept result as Student 00" in rows["Copy"]["identical"]
    assert "for text → image recall@1 among 8 pictures, not" in rows["Edited"]["disagrees"]
    assert rows["Retyped"]["disagrees"] == "Result 1: It was changed after it was kept."
    answers = (tmp_path / "marks.html").read_text()
    for name, journal in honest.items():
        answer = journal.answers["homework/recall"]
        assert rows[name]["homework/recall answer"] == answer.text
        assert float(rows[name]["homework/recall predicted"]) == answer.prediction
        assert answer.text in answers


def test_the_zips_of_canvas_and_moodle(homework, hand_in, grade, tmp_path):
    work = homework("Zoë")
    older = hand_in("older", work.model_copy(update={"saved": "2020", "entries": []})).read_bytes()
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("zoe_LATE_71_900_a.html", hand_in("new", work).read_bytes())
        archive.writestr("zoe_71_899_a.html", older)
        moodle = hand_in("other", homework("Noor"), "json").read_text().encode("utf-16")
        archive.writestr("Noor N_52_assignsubmission_file/noor.json", moodle)
        archive.writestr("cara_103_9003_work.pdf", b"%PDF")
        archive.writestr("__MACOSX/._zoe", b"")
        archive.writestr("../essay.docx", b"PK\x03\x04")
        archive.writestr("huge.html", b" " * (limits.JOURNAL_BYTES + 1))
        archive.writestr("report.json", '{"version": 1, "appendix": {}}')
    marked = grade(tmp_path / "all.zip")
    assert [
        (it["account"], it["steps_done"], it["figures_agree"]) for it in marked["students"]
    ] == [
        ("Noor N 52", 10, 8),
        ("zoe 71", 10, 8),
    ]
    assert {each["file"]: each["reason"] for each in marked["skipped"]} == {
        "../essay.docx": "It is a zip or an Office file, not a hand-in.",
        "cara_103_9003_work.pdf": "It is not a CLIP Lab hand-in.",
        "huge.html": "It is larger than 32 MB.",
        "report.json": "It is a report with no journal.",
        "zoe_71_899_a.html": "zoe_LATE_71_900_a.html is the same student's, and newer.",
    }
    *_, unmarked = rows = (tmp_path / "marks.csv").read_text().splitlines()
    assert len(rows) == 4
    assert unmarked.startswith(",cara 103,cara_103_9003_work.pdf,,,,,,,,,,Not marked: It is not a")
    assert not re.search(r"\{(pictures|prompts)\}", (tmp_path / "marks.html").read_text())


def test_a_hand_in_is_only_data(homework, hand_in, grade, tmp_path, gallery):
    secret = tmp_path / "secret"
    secret.mkdir()
    (secret / "p0.png").write_bytes((gallery / "p0.png").read_bytes())
    work, markup = homework("=1+1"), "<img src=x onerror=alert(1)>"
    recall, misses, table, own, fixes, attack = work.entries
    work.entries.remove(fixes)
    recall.settings["gallery"] = str(secret)
    misses.model, misses.revision = str(secret), "another"
    table.tab = markup
    own.gallery_size += 1
    attack.settings["upload"] = "0" * 32
    for entry in work.entries:
        entry.finding = entry.note = entry.html = markup
        resealed(entry)
    work.answers["homework/towers"].text = f"@SUM(1) {markup}"
    hand_in("hostile", work, "json")
    (row,) = grade()["students"]
    assert (row["figures_agree"], row["disagrees"]) == (2, "")  # the two predictions
    for reason in ("no gallery", "another model", "no tab", "9 pictures then", "student's own"):
        assert reason in row["cannot_be_checked"]
    assert "<img" not in (tmp_path / "marks.html").read_text()
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        (cells,) = csv.DictReader(file)
    assert (cells["name"], cells["homework/towers answer"][:5]) == ("'=1+1", "'@SUM")


def test_marking_again_in_the_same_folder_and_mistakes(homework, hand_in, run, grade, tmp_path):
    assert "no folder or file" in grade(fails=True)
    mine = hand_in("a", Journal(version=1, name="A"))
    for _ in range(2):
        marked = run("grade", mine.parent, "--out", mine.with_name("marks.csv"), "--lesson=lecture")
        assert (marked["skipped"], marked["students"][0]["steps"]) == ([], 8)
    before = mine.read_bytes()
    assert "exists already" in run(
        "grade", mine.parent, "--out", mine.with_suffix(".csv"), fails=True
    )
    assert mine.read_bytes() == before
    assert "lecture, homework" in grade(mine.parent, "--lesson=x", fails=True)


def test_no_effort_and_an_edited_summary_are_flagged(homework, hand_in, grade, access, tmp_path):
    idle, steps = homework("Idle"), Steps(access.room.materials)
    for answer in idle.answers.values():
        answer.text = answer.text and "idk"
    for at, entry in enumerate(idle.entries):
        view, settings = view_of(steps.course, steps.course.step(entry.step))
        outcome = run_view(view, view.complete(settings, access), access)
        idle.entries[at] = keep(outcome, steps.course, access, entry.step)
    hand_in("idle", idle)
    page = hand_in("vain", homework("Vain"))
    page.write_text(re.sub(r"(Kept as result 1: [^<\d]*)\d", r"\g<1>99", page.read_text()))
    idle, vain = grade(page.parent, f"--course={tmp_path / 'mine.toml'}")["students"]
    assert idle["remarks"] == (
        "“idk” is the answer to 8 questions. "
        "All 6 kept results are the steps' own examples, untouched."
    )
    assert vain["disagrees"] == "The page was edited, in the summary of result 1."
