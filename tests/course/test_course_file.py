"""The course file: its mistakes, its commands, and what it makes of the page."""

import json
import re
import subprocess
import sys

import pytest

from clip_lab.cli import main
from clip_lab.cli.course_options import checked_course
from clip_lab.course.course_file import read_course
from clip_lab.errors import LabError
from tests.support import ATTACK, save_gallery
from tests.web.student import Lab, Student

LESSON = (
    '[[lesson]]\ntitle = "Mine"\n\n[[lesson.step]]\ntitle = "One"\nquestion = """Two\nlines"""\n'
)


@pytest.fixture
def check(capsys, tiny_clip):
    def check(path):
        code = main(["course", "check", str(path), f"--model={tiny_clip}", "--json"])
        return code, json.loads(capsys.readouterr().out)

    return check


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ('# mine\ntitel = "A"', 2, "Did you mean “title”?"),
        ("version = 2", 1, "has version 2, and this CLIP Lab reads 1"),
        ('title = "A"\nviews = [\n "search",\n "probe/gird",\n]', 4, "Did you mean “probe/grid”?"),
        ('queries = "a dog"', 1, "must be a list"),
        ('\n[probe]\ntemplate = ["a {}"]', 3, "Did you mean “templates”?"),
        ('[[attack]]\ngallery="a"\npicture="b"\nlabel="c"\nword="d"\nsize=9\n', 6, "size must be"),
        (LESSON + 'predicts = "x"', 8, "Did you mean “predict”?"),
        (LESSON + 'predict = "x"', 8, "needs a view"),
        (LESSON + 'keep = "yes"', 8, "true or false"),
        (LESSON + 'exercise = "ranks"', 8, "Did you mean “rank”?"),
        (LESSON + 'view = "?tab=serch"', 8, "Did you mean “search”?"),
        (LESSON + 'view = "?tab=search&querry=a"', 8, "Did you mean “query”?"),
        (LESSON + 'view = "?tab=search&k=0"', 8, "k must be"),
        (LESSON + '[[lesson.step]]\ntitle = "one"\nquestion = "q"', 8, "taken already"),
        (LESSON + '[[lesson.step]]\ntitle = "Two"', 8, "“question” is missing"),
    ],
)
def test_a_mistake_names_its_line(course_file, text, line, says):
    with pytest.raises(LabError, match=f"^mine.toml, line {line}: ") as mistake:
        checked_course(course_file(text))
    assert says in str(mistake.value)


def test_init_writes_the_built_in_course_and_every_step_runs_on_clip(
    tmp_path, gallery, check, capsys
):
    save_gallery(gallery, 12)
    path = tmp_path / "course.toml"
    assert [main(["course", "init", str(path)]) for _ in range(2)] == [0, 2]
    assert "exists already" in capsys.readouterr().err
    assert read_course(path).lessons == read_course().lessons
    assert vars(read_course(path).plan) == vars(read_course().plan)
    assert sum(step.minutes for step in read_course().lessons[0].steps) == 40
    path.write_text(path.read_text().replace("# galleries = [", 'galleries = ["patterns"]\n#'))
    path.write_text(path.read_text().replace("# views = ", "views = "))
    code, checked = check(path)
    left_out = [step["id"] for step in checked["steps"] if "needs an example" in step["question"]]
    assert (code, left_out) == (0, ["attack", "defend", "beat", "price"])
    path.write_text(path.read_text() + ATTACK)
    code, checked = check(path)
    assert (code, checked["mistakes"], len(checked["steps"])) == (0, [], 25)
    assert not [
        step for step in checked["steps"] if re.search(r"(?<![\w}])\{[a-z]{2}", step["question"])
    ]


def test_check_finds_what_only_running_a_step_shows(course_file, gallery, check):
    def step(title, rest):
        return f'[[lesson.step]]\ntitle = "{title}"\n{rest}\n'

    path = course_file(
        'galleries = ["patterns"]\n[[lesson]]\ntitle = "Mine"\n'
        + step("a", 'question = "q"\nview = "?tab=recall"\npredict = "recall_at_2"')
        + step("b", 'question = "{recall_at_1}"\nview = "?tab=recall"\npredict = "recall_at_1"')
        + step("c", 'question = "q"\nview = "?tab=image&picture=gone.png"')
        + step(
            "d", 'question = "Of {pictures}"\nview = "?tab=recall&size=4"\npredict = "recall_at_10"'
        )
    )
    code, checked = check(path)
    figure, blank, picture = checked["mistakes"]
    assert code == 2
    assert figure.startswith("mine.toml, line 8: Here the view has no figure “recall_at_2”. Did")
    assert blank == "mine.toml, line 11: {recall_at_1} would give the prediction away."
    assert picture.startswith("mine.toml, line 17: There is no picture “gone.png”")
    assert checked["steps"][3]["question"] == "Of 4"
    assert checked["steps"][3]["answer"].endswith("recall@10 among 4 pictures: 100%")


def test_the_page_offers_only_what_the_course_does(course_file, tiny_clip, gallery):
    path = course_file('views = ["search", "probe/text", "attack/make"]\nqueries = ["<b>mine"]')
    lab = Lab(tiny_clip, gallery, course=path)
    student = Student(lab)
    search = student.follow("search")
    assert "&lt;b&gt;mine" in search.controls
    assert "Find pictures like this" not in search
    assert "view=text" in student.follow("probe").link
    assert "Defend it" not in student.follow("attack")
    assert "does not offer" in student.tap("attack", view="defend")
    assert "names no tab of this lab" in student.follow("recall")
    assert [step.id for step in lab.course.lessons[0].steps if step.view] == ["not", "attack"]
    assert [lesson.id for lesson in lab.course.lessons] == ["lecture", "homework"]


def test_report_and_deploy_take_a_course(course_file, run, gallery, tmp_path):
    path = course_file(f'title = "Vision 101"\ngalleries = ["patterns"]\n{ATTACK}{LESSON}')
    run("report", "--course", path, "--out", tmp_path / "report")
    report = json.loads((tmp_path / "report" / "report.json").read_text())
    assert list(report["attack"]["attacked"]) == ["kettle", "rug"]
    assert "Vision 101" in (tmp_path / "report" / "index.html").read_text()
    run("deploy", "a/b", "--course", path, "--quick", "--dry-run", tmp_path / "space")
    assert "--course=course.toml" in (tmp_path / "space" / "app.py").read_text()
    staged = read_course(tmp_path / "space" / "course.toml")
    assert (staged.title, staged.lessons) == ("Vision 101", read_course(path).lessons)
    assert "galleries" not in staged.source.values


def test_help_imports_neither_the_model_nor_the_page():
    code = "import sys, clip_lab.cli; print({'torch', 'gradio', 'clip_lab.web'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
