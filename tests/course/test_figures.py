"""How far a kept figure may be from the one that marking computes."""

import pytest

from clip_lab.course.figures import figures_of
from clip_lab.retrieval.search import search_text
from tests.support import built


@pytest.mark.parametrize(("moved", "agrees"), [(0.0231, True), (-0.0231, True), (0.03, False)])
def test_a_cosine_may_move_as_far_as_the_fidelity_benchmark_saw(tiny, gallery, moved, agrees):
    found = search_text(tiny, built(tiny, gallery), "a pattern", 3)
    cosine = figures_of(found, None)["top_cosine"]
    assert cosine.agrees_with(round(found.hits[0].score + moved, 3)) == agrees
