"""The example in docs/development.md, added to a copy of the package."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from clip_lab.errors import LabError
from clip_lab.views import VIEWS
from clip_lab.views.common.display import Display, as_data
from clip_lab.views.common.view import View
from tests.support import ROOT

GUIDE = (ROOT / "docs" / "development.md").read_text("utf-8")
WALK = """
import json, sys
from clip_lab.attacks import self_check, writing
from clip_lab.course.card import step_card
from clip_lab.course.journal import Answer
from clip_lab.course.keeping import keep
from clip_lab.course.grading.recomputing import Recomputer
from clip_lab.course.steps import Steps
from tests.web.student import Lab, Student

writing.PRACTICE_PICTURES, self_check.ATTACKS = 4, 2  # random weights learn nothing from more
lab = Lab(*sys.argv[1:], course="course.toml")
student, steps, (step,) = Student(lab), Steps(lab.course), lab.course.steps
card = step_card(steps, step, "", Answer(prediction=0.5), [], student.access())
outcome = steps.outcome_of(steps.asked(step, student.access()).subject, student.access())
kept = keep(outcome, lab.course, student.access())
again = Recomputer(lab.course, student.access())(kept)
screen = student.tap("sentences", second="a dog")
seen = {"chips": student.tap("search").around, "screen": screen.html, "link": screen.link}
print(json.dumps({**seen, **card["answer"], "kept": kept.figures, "again": again["cosine"].value}))
"""


def test_one_folder_and_one_line_give_a_view_with_a_prediction(tmp_path, tiny, tiny_clip, gallery):
    copy = tmp_path / "copy"
    for name in ("clip_lab", "tests", "galleries"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("frozen", "0*"))
    files = re.findall(r"`(clip_lab/views/sentences/.*?)`\n\n```\w+\n(.*?)```", GUIDE, re.DOTALL)
    (copy / "clip_lab/views/sentences").mkdir()
    for name, content in files:
        (copy / name).write_text(content, "utf-8")
    line, listed = re.search(r'"Sentences": .*', GUIDE)[0], copy / "clip_lab/views/__init__.py"
    listed.write_text(listed.read_text().replace('"Search": {', f'"Search": {{{line}'))
    step = re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1]
    (copy / "course.toml").write_text(f'[[lesson]]\ntitle = "Own"\n{step}', "utf-8")

    command = [sys.executable, "-c", WALK, tiny_clip, gallery]
    seen = json.loads(subprocess.check_output(command, cwd=copy))
    cat, not_a_dog = tiny.texts(["a cat", "not a dog"])
    assert seen["kept"]["cosine"] == seen["again"] == pytest.approx(cat @ not_a_dog, abs=1e-3)
    assert "“a cat” and “not a dog”" in seen["question"]
    assert seen["reveal"] == f"Their cosine: {seen['again']:g}. You predicted 0.5."
    assert ">Sentences</button>" in seen["chips"]
    assert "<b>Why.</b> The text tower" in seen["screen"]
    assert 'data-field="second"' in seen["screen"] and "a cosine of 1.000" in seen["screen"]
    assert seen["link"] == "?tab=sentences&second=a+dog"


def test_a_forgotten_part_is_a_type_error_and_never_an_empty_table():
    class Forgetful(View):
        pass

    with pytest.raises(TypeError, match="show"):
        Forgetful("a", "A", VIEWS["journal"].defaults)
    with pytest.raises(TypeError, match="figures"):
        Display(LabError, "a.html", rows=list, data=dict, draw=None)
    with pytest.raises(TypeError, match="has no Display"):
        as_data(object())
