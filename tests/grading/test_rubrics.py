"""Points in the course file, and scores through a second grading."""

import json

import pytest

from clip_lab.course.course_file import read_course
from clip_lab.errors import LabError
from tests.grading.essays import COURSE, journal_of

STEP = '[[lesson]]\ntitle = "W"\n[[lesson.step]]\ntitle = "S"\nquestion = "Q"\n'


def points(marked):
    return {row["name"]: row["points"] for row in marked["students"]}


@pytest.mark.parametrize(
    "keys, worth, items",
    [
        ('write = "W"', 0, []),
        ('exercise = "rank"', 1, []),
        ('write = "W"\npoints = 3\nrubric = ["a", "b"]', 3, [1.5, 1.5]),
        ('write = "W"\nexercise = "rank"\nrubric = ["a"]', 2, [1]),
        ('write = "W"\nrubric = [{text = "a", points = 2}, {text = "b", points = -1}]', 2, [2, -1]),
    ],
)
def test_what_a_step_is_worth(course_file, keys, worth, items):
    (step,) = read_course(course_file(STEP + keys)).steps
    assert (step.points, [item.points for item in step.rubric]) == (worth, items)


@pytest.mark.parametrize(
    "keys, cause",
    [
        ("points = 2", "must ask for something"),
        ('rubric = ["a"]', "needs something to score"),
        ('write = "W"\nrubric = ["a", "a"]', "same text"),
        ('write = "W"\npoints = -1', "points"),
        (f'write = "W"\nrubric = {json.dumps(list("abcdefghij"))}', "at most 9"),
    ],
)
def test_mistakes_name_their_cause(course_file, keys, cause):
    with pytest.raises(LabError, match=cause):
        read_course(course_file(STEP + keys))


def test_every_written_answer_of_the_homework_has_a_rubric_that_adds_up():
    steps = [step for step in read_course().steps if step.write]
    assert len(steps) == 8
    assert all(sum(it.points for it in step.rubric) == step.points_by_hand > 0 for step in steps)


def test_a_rubric_is_neither_published_nor_handed_in(essays, run, gallery, tmp_path):
    essays.course.write_text(COURSE.replace("points = 2\n", "points = 2\n# Nurses, mostly\n"))
    options = f"--course={essays.course}", "--only", f"--gallery={gallery}", "--quick"
    run("deploy", "teacher/lab", f"--dry-run={tmp_path / 'space'}", *options)
    public = [path.read_bytes() for path in (tmp_path / "space").rglob("*") if path.is_file()]
    for content in (*public, essays.page(journal_of("Ada"))):
        assert b"Names a harm" not in content and b"Nurses, mostly" not in content
    assert read_course(tmp_path / "space" / "course.toml").step("essay/harm").write


def test_scores_stay_through_late_and_changed_hand_ins(essays):
    for number, name in enumerate(("Ada", "Bo", "Cy")):
        essays.hand_in(f"{name.lower()}_{number}_1_a.html", name)
    essays.score(lambda name: 2)
    essays.hand_in("bo_1_2_a.html", "Bo", "Bo names a tower.", "Better.", saved="2026-03-09")
    del essays.files["cy_2_1_a.html"]
    essays.hand_in("cy_2_2_a.html", "Cyrus", "Cy names a tower.", "Cy names a harm.")
    essays.hand_in("di_LATE_3_3_a.html", "Di", "Only the first.")
    marked = essays.grade()
    assert points(marked) == {"Ada": 5, "Bo": None, "Cyrus": 5, "Di": None}
    bo = marked["students"][1]
    assert (bo["essay/towers points"], bo["essay/harm points"], bo["unscored"]) == (3, None, 1)


def test_new_points_reach_everyone_and_new_words_lose_nothing(essays):
    essays.hand_in("a.html", "Ada")
    essays.score(lambda name: 1)
    essays.course.write_text(COURSE.replace('tower", points = 2', 'tower", points = 4'))
    assert points(essays.grade()) == {"Ada": 5}
    essays.course.write_text(COURSE.replace("Names the image tower", "Names the right tower"))
    assert points(essays.grade()) == {"Ada": 3}


@pytest.mark.parametrize(
    "content, cause", [('{"version": 2}', "newer CLIP Lab"), ("name,points", "no file of scores")]
)
def test_another_file_is_not_taken_for_scores(essays, tmp_path, content, cause):
    (tmp_path / "other.json").write_text(content)
    assert cause in essays.grade(f"--scores={tmp_path / 'other.json'}", fails=True)
