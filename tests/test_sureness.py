"""What a search claims, and what it may promise."""

import dataclasses

import numpy as np
import pytest
from numpy.random import RandomState

from clip_lab import Gallery, LabError
from clip_lab.measures.calibration import conformal_slack, reliability
from clip_lab.measures.ranking import unit
from clip_lab.retrieval.search import search_text
from clip_lab.retrieval.sureness import likely_among, measure_calibration
from tests.support import FakeModel, built

NOISE = 0.28


def noisy(pictures, seed):
    return unit(pictures + NOISE * RandomState(seed).normal(size=pictures.shape))


def gallery_of(count):
    pictures = unit(RandomState(0).normal(size=(count, 24)))
    return Gallery.from_vectors(pictures, noisy(pictures, 1))


def test_true_claims_pass_and_boasts_do_not():
    claims = RandomState(0).uniform(size=4000) ** 0.2
    for truth, is_off in ((claims, False), (claims**3, True)):
        bins = reliability(claims, RandomState(1).uniform(size=4000) < truth)
        assert sum(each.right.total for each in bins) == 4000
        assert any(each.p_value < 0.01 for each in bins) == is_off
    assert conformal_slack(np.arange(1.0, 20), 0.9) == 18
    assert conformal_slack(np.arange(5.0), 0.9) == np.inf


def test_the_promise_is_kept_on_new_queries_and_not_made_to_others():
    index, vectors = gallery_of(800)._index, {}
    model, kept = FakeModel(vectors.get), []
    for owner, vectors["two words"] in enumerate(noisy(index.pictures, 2)):
        found = search_text(model, index, "two words", 1, gold=str(owner))
        if among := likely_among(index, found):
            kept.append(found.gold.rank <= among)
    assert len(kept) > 600 and np.mean(kept) == pytest.approx(0.9, abs=0.04)
    vectors["a much longer query than any"] = index.pictures[0]
    long = search_text(model, index, "a much longer query than any", 1)
    far = dataclasses.replace(found, scores=found.scores / 2)
    few = gallery_of(60)._index
    on_few = search_text(FakeModel(lambda _: few.pictures[0]), few, "two words", 1)
    assert [likely_among(*it) for it in ((index, long), (index, far), (few, on_few))] == [None] * 3


@pytest.mark.parametrize("family", ["tiny", "siglip"])
def test_the_claims_are_the_models_own_probabilities(family, request, gallery):
    model = request.getfixturevalue(family)
    index = built(model, gallery if family == "tiny" else "emoji")
    logits = model.traits.logits((index.caption_vectors @ index.pictures.T).astype(float))
    by_softmax = np.exp(logits.max(axis=1)) / np.exp(logits).sum(axis=1)
    claims = by_softmax if family == "tiny" else 1 / (1 + np.exp(-logits.max(axis=1)))
    bins = measure_calibration(model, index).bins
    total = sum(each.claimed * each.right.total for each in bins)
    assert total == pytest.approx(claims.sum(), rel=1e-4)
    assert sum(each.right.count for each in bins) == (index.ranks_both_ways()[0].ranks == 1).sum()


def test_the_command_and_bare_vectors(run, gallery):
    bins = run("recall", gallery, "--calibration")["calibration"]["bins"]
    assert sum(each["count"] for each in bins) == 16 and 0 < bins[0]["claimed"] <= 1
    with pytest.raises(LabError, match="claim no probability"):
        gallery_of(9).calibration()
