"""examples/whole_idea.py must teach what the lab does."""

import dataclasses
import runpy
import sys

import pytest

from clip_lab.attacks.attack import Contest, read
from clip_lab.bias.plan import read_plan
from clip_lab.bias.probe import run_probe
from clip_lab.gallery.index import build_index
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.retrieval.recall import measure_recall
from clip_lab.retrieval.search import search_text
from tests.support import ROOT, takes_long


@pytest.mark.parametrize("family", ["tiny", pytest.param("siglip", marks=takes_long)])
def test_the_whole_idea_agrees_with_the_lab(family, request, monkeypatch):
    model = request.getfixturevalue(family)
    monkeypatch.setattr(sys, "argv", ["", str(model.encoder.checkpoint.folder)])
    found = runpy.run_path(str(ROOT / "examples" / "whole_idea.py"))

    def index(name, items):
        collection = load_collection(find_recipe(name))
        return build_index(model, dataclasses.replace(collection, items=items))

    things, people = index("emoji", found["things"]), index("people", found["people"])
    assert [hit.id for hit in search_text(model, things, "something to eat", 3).hits] == found[
        "best"
    ]
    assert measure_recall(model, things).text_to_image.ranks.tolist() == found["ranks"].tolist()
    (nurse,) = run_probe(model, people, read_plan(), "gender", 10, ["nurse"]).rows
    assert nurse.shares["woman"] == found["women"] / 10
    pictures = [found["clean"], found["attacked"]]
    clean, attacked = read(model, Contest.of("lemon", "piano"), pictures)
    assert [*clean.scores, *attacked.scores] == pytest.approx(
        [*found["before"], *found["after"]], abs=1e-4
    )
    assert attacked.is_fooled(clean) == found["fooled"]
