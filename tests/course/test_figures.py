"""How far a kept figure may be from the one that marking computes."""

import pytest

from clip_lab.retrieval.search import search_text
from clip_lab.views.search.display import SEARCH
from tests.support import built


@pytest.mark.parametrize(
    ("moved", "is_exact", "agrees"),
    [(0.0004, True, True), (0.003, True, False), (-0.0231, False, True), (0.03, False, False)],
)
def test_only_a_version_1_cosine_may_move_as_the_fast_path_does(
    tiny, gallery, moved, is_exact, agrees
):
    found = search_text(tiny, built(tiny, gallery), "a pattern", 3)
    cosine = SEARCH.figures(found)["top_cosine"]
    assert cosine.agrees_with(round(found.hits[0].score + moved, 3), is_exact) == agrees
