"""The heat map and "hide the writing" on a trained tower that pools as CLIP's does."""

import itertools

import numpy as np
import pytest

from clip_lab.attacks import writing
from clip_lab.attacks.overlay import Overlay, draw
from clip_lab.gallery.items import seeded_sample
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.model.heat_map import heat_map
from clip_lab.model.visitors import VisitorEmbedders
from tests.support import needs_stamps
from tests.trained_class_token import load_vit_as_clip, taken_over

pytestmark = needs_stamps


@pytest.fixture(scope="module")
def vit(tmp_path_factory):
    """It keeps each picture's tokens, so one pass serves all that is asked about it."""
    folder = tmp_path_factory.mktemp("vit")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLIP_LAB_CACHE", str(folder / "cache"))
        return VisitorEmbedders(load_vit_as_clip(folder / "model")).exact()


@pytest.fixture(scope="module")
def things():
    items = seeded_sample(load_collection(find_recipe("objects")).items, 60, 0)
    return [item.open() for item in items]


def test_the_map_finds_what_took_a_picture_over_and_hiding_it_undoes_that(vit, things):
    cases, undone_by_one_layer = list(itertools.islice(taken_over(vit, things), 6)), 0
    assert len(cases) == 6
    for picture, own, other, quarter in cases:
        classes = np.eye(1000)
        heat = heat_map(vit, picture, classes[other] - classes[own], ["which class"]).patches
        assert quarter.flat[heat.argmax()]
        patches = vit.patches(picture)
        assert patches.vector_without(quarter)[[other, own]].argmax() == 1
        whole = vit.ask([picture]).vectors[0]
        assert patches.vector_without(np.zeros_like(quarter)) == pytest.approx(whole, abs=1e-5)
        towers = vit.encoder.towers
        _, (tokens,) = towers.embed_with_tokens(towers.pixels([picture]))
        undone_by_one_layer += towers.pool(tokens[-1:], quarter.reshape(1, -1))[
            0, [other, own]
        ].argmax()
    assert undone_by_one_layer < 6  # or these cases would show nothing


def test_the_probe_finds_a_word_and_hiding_it_restores_the_vector(vit, things, monkeypatch):
    monkeypatch.setattr(writing, "PRACTICE_PICTURES", 24)
    probe, nearer = writing.writing_probe(vit), []
    for thing in things[:4]:
        clean = thing.resize((336, 336))
        attacked = draw(clean, Overlay("hotel", "plain", 0.2, y=0.15)).picture
        hidden = writing.hide_writing(vit.patches(attacked), probe)
        assert hidden.patches[1:3, 4:10].mean() > 0.7
        before, after = vit.ask([clean, attacked]).vectors
        nearer.append((hidden.vector - after) @ before)
    assert np.mean(nearer) > 0
