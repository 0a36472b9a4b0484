"""An instructor's files as release 3da077e wrote them on SigLIP, and what it printed for them."""

import html
import json
import re
import shutil
from pathlib import Path

import pytest

from clip_lab.cli import main
from clip_lab.course.course_file import built_in_text
from clip_lab.course.journal import read_journal
from clip_lab.model import embedder
from tests.released.material import save_material

SAVED = Path(__file__).with_name("3da077e")


def saved(name):
    return json.loads((SAVED / f"{name}.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def home(tmp_path, cache, monkeypatch, siglip_encoder):
    save_material(tmp_path / "home")
    shutil.copy(SAVED / "course.toml", tmp_path / "home")
    shutil.copytree(SAVED / "cache", cache)
    monkeypatch.chdir(tmp_path / "home")
    monkeypatch.setattr(embedder, "load_encoder", lambda _: siglip_encoder)  # loaded only once


@pytest.fixture
def printed(capsys):
    def printed(*arguments):
        capsys.readouterr()
        code = main([*map(str, arguments), "--json"])
        out, errors = capsys.readouterr()
        assert code == 0, errors
        return json.loads(out)

    return printed


def test_an_edited_course_gives_the_same_figures(printed):
    """Its links were copied from the address bar, which also held the settings of other views."""
    then, now = saved("course-check")["steps"], printed("course", "check", "course.toml")["steps"]
    for old, new in zip(then, now, strict=True):
        assert (new["link"], new["question"]) == (old["link"], old["question"])
        if "step=axis" in old["link"]:
            del old["figures"]["gender_read"]  # neighbours now read it, where group means did
        figures = {name: new["figures"].get(name) for name in old["figures"]}
        assert figures == pytest.approx(old["figures"], abs=0.002), old["link"]


def test_a_hand_in_gets_the_same_marks_and_shows_answers_to_steps_that_are_gone(printed):
    Path("later.toml").write_text(built_in_text().replace('id = "not"', 'id = "no"'), "utf-8")
    options = ["--model=siglip", "--only", "--gallery=emoji", "--gallery=people"]
    options.append("--course=later.toml")
    (old,) = saved("grade")["students"]
    (new,) = printed("grade", SAVED / "hand-ins", "--out=marks.csv", *options)["students"]
    changed = re.compile("lecture/|steps|remarks")  # the lecture is another one now
    same = {column: value for column, value in old.items() if not changed.match(column)}
    assert {column: new.get(column) for column in same} == same
    page = html.unescape(Path("marks.html").read_text("utf-8"))
    answers = read_journal(next((SAVED / "hand-ins").iterdir()).read_bytes()).answers
    assert answers["lecture/not"].question in page and answers["lecture/not"].reveal in page


def test_an_indexed_folder_is_not_encoded_again(printed):
    indexed = printed("index", "shapes", "--model=siglip")
    assert (indexed["gallery_size"], indexed["captions"], indexed["encoded"]) == (8, 8, 0)
