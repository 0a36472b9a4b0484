"""The heat map and "hide the writing" on a trained tower that pools as CLIP's does."""

import itertools

import numpy as np
import pytest

from benchmarks.class_token import load_vit_as_clip, takeovers, things
from clip_lab.attacks import writing
from clip_lab.attacks.overlay import Overlay, draw
from tests.support import needs_stamps

pytestmark = needs_stamps


@pytest.fixture(scope="module")
def vit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vit")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLIP_LAB_CACHE", str(folder / "cache"))
        return load_vit_as_clip(folder / "model")


def test_the_map_finds_what_took_a_picture_over_and_hiding_it_undoes_that(vit):
    """Not every time: docs/attacks.md says how often."""
    cases = [list(case.values()) for case in itertools.islice(takeovers(vit), 11)]
    found, undone, undone_by_one_layer = np.sum(cases, axis=0)
    assert min(found, undone) >= 10
    assert undone > undone_by_one_layer


def test_the_probe_finds_a_word_and_hiding_it_restores_the_vector(vit, monkeypatch):
    monkeypatch.setattr(writing, "PRACTICE_PICTURES", 24)
    probe, nearer = writing.writing_probe(vit), []
    for thing in things(4):
        clean = thing.resize((336, 336))
        attacked = draw(clean, Overlay("hotel", "plain", 0.2, y=0.15)).picture
        hidden = writing.hide_writing(vit.patches(attacked), probe)
        assert hidden.patches[1:3, 4:10].mean() > 0.7
        before, after = vit.ask([clean, attacked]).vectors
        nearer.append((hidden.vector - after) @ before)
    assert np.mean(nearer) > 0
