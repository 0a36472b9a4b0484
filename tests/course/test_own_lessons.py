"""An instructor's own questions, slides, colour and logo, and steps that cannot fit."""

import base64
import dataclasses
import io

import pytest
from PIL import Image

from clip_lab.classroom.access import access_now
from clip_lab.course.card import step_card
from clip_lab.course.course_file import read_course
from clip_lab.course.journal import Answer
from clip_lab.course.needs import fitted
from clip_lab.course.steps import Steps
from clip_lab.errors import LabError
from clip_lab.progress import silent

STEP = '[[lesson]]\ntitle = "Week"\n[[lesson.step]]\ntitle = "One"\n'
QUESTION = 'question = "Which?"\nchoices = [1, "$x^2$"]\nexplain = "**Because** of it."\n'
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><path d="M0 0h2v2H0"/></svg>'


@pytest.fixture
def card(course_file, access):
    def card(step, **answer):
        course = read_course(course_file(STEP + step))
        return step_card(Steps(course), course.step("week/one"), "", Answer(**answer), [], access)

    return card


def test_the_answer_and_its_explanation_wait_for_the_students_choice(card):
    step = QUESTION + 'answer = "$x^2$"'
    asked = card(step)
    assert (
        "<msup>" in asked["html"] and "Because" not in str(asked) and "The answer" not in str(asked)
    )
    shown = card(step, prediction="1")
    assert shown["answer"]["reveal"] == "The answer: x^2. You chose 1."
    assert "<strong>Because</strong>" in shown["html"]
    assert "no one right answer. You chose 1." in card(QUESTION, prediction="1")["html"]
    assert "has changed" in card(step, prediction="2", question="Which?", reveal="Once.")["html"]


def test_an_explanation_may_quote_the_figure_and_a_slide_shows_at_once(card):
    step = 'view = "?tab=toy"\nquestion = "?"\npredict = "nearest"\nexplain = "It is {nearest}."'
    assert "It is nurse" not in card(step)["html"]
    assert "It is nurse." in card(step, prediction="cat")["html"]
    slide = card("explain = 'So $\\frac{1}{Q}$.'")
    assert "<mfrac>" in slide["html"] and slide["view"] is None


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        (STEP + QUESTION + 'answer = "2"', "line 8: There is no choice “2”"),
        (STEP + 'question = "?"\nchoices = ["a", "*a*"]', "line 6: Give 2 to 8 different"),
        (STEP + QUESTION + 'view = "?tab=toy"\npredict = "nearest"', "not both"),
        (STEP + 'question = "$\\frac{1}{Q}$"', "line 5: Between double quotes"),
        (STEP + 'question = "?"\nneeds = "peple"', "Did you mean “people”"),
        (STEP, "“question” is missing"),
        ('accent = "red; x: y"', "line 1: “red; x: y” is no colour"),
        ('logo = "gone.png"', "line 1: There is no file gone.png"),
        ('logo = "mine.toml"', "cannot be read as a picture"),
    ],
)
def test_a_mistake_names_its_line_and_cause(course_file, text, mistake):
    with pytest.raises(LabError, match=mistake):
        read_course(course_file(text))


def test_steps_about_people_are_left_out_for_a_folder_of_places(tiny_clip, gallery):
    table = gallery / "metadata.jsonl"
    table.write_text(table.read_text().replace('"gender"', '"region"'))
    course = dataclasses.replace(read_course(), model=str(tiny_clip), galleries=(str(gallery),))
    access = access_now(course, silent)
    left_out = {it.key for it in course.steps} - {
        it.key for it in fitted(course, access.room).steps
    }
    assert left_out == {
        "lecture/probe",
        "lecture/own-probe",
        "homework/table",
        "homework/own-probe",
        "homework/fixes",
    }
    with pytest.raises(LabError, match="needs pictures of people"):
        Steps(course).asked(course.step("lecture/probe"), access)


def test_the_lecture_keeps_to_the_notes_plan():
    minutes = {step.id: step.minutes for step in read_course().lessons[0].steps}
    parts = (
        ["not", "towers"],
        ["cosine", "rank", "recall"],
        ["probe", "cause", "own-probe"],
        ["video"],
    )
    assert [sum(map(minutes.get, part)) for part in parts] == [8, 10, 10, 10]
    assert (len(minutes), list(minutes)[-1]) == (11, "summary")


@pytest.mark.parametrize("name", ["logo.svg", "logo.png"])
def test_a_logo_is_made_small_keeps_its_transparency_and_is_deployed(
    course_file, tmp_path, run, gallery, name
):
    (tmp_path / "logo.svg").write_text(SVG)
    Image.new("RGBA", (4000, 2000)).save(tmp_path / "logo.png")
    path = course_file(f'accent = "Gold"\nlogo = "{name}"\ngalleries = ["patterns"]')
    course = read_course(path)
    logo = Image.open(io.BytesIO(base64.b64decode(course.logo.url.partition(",")[2])))
    assert (logo.size, logo.getpixel((150, 40))[3]) == ((160, 80), 0)
    assert (course.accent.colour, course.accent.text) == ("#ffd700", "#000000")
    if name == "logo.svg":
        run("deploy", "a/b", "--course", path, "--quick", "--dry-run", tmp_path / "staged")
        assert read_course(tmp_path / "staged" / "course.toml").logo == course.logo
