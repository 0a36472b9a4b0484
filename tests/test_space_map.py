import numpy as np
import pytest

from clip_lab.errors import LabError
from clip_lab.measures.projection import principal_plane
from clip_lab.retrieval.space_map import SAMPLE, map_pictures, map_words
from clip_lab.views.turn.dial import spaced
from tests.support import FakeModel, index_of

DIRECTIONS = {"east": [1, 0, 0], "west": [-1, 0, 0], "north": [0, 1, 0], "south": [0, -1, 0]}
COMPASS = FakeModel(DIRECTIONS.get)


@pytest.fixture
def index():
    return index_of(np.random.RandomState(0).randn(3000, 3), [{}] * 3000)


def test_a_plane_keeps_all_of_what_is_flat_and_its_share_of_the_rest():
    vectors = np.random.RandomState(0).randn(4000, 4)
    flat = vectors * [3, 0, 1, 0]
    assert principal_plane(flat).kept(flat) == pytest.approx(1)
    assert principal_plane(vectors).kept(vectors) == pytest.approx(0.5, abs=0.03)


def test_a_large_gallery_is_sampled_but_the_neighbours_come_from_all_of_it(index):
    drawn = map_pictures(COMPASS, index, "east")
    assert SAMPLE <= len(drawn.items) <= SAMPLE + 5
    assert [int(hit.id) for hit in drawn.neighbours] == np.argsort(-index.pictures[:, 0])[
        :5
    ].tolist()


def test_words_name_the_axes(index):
    drawn = map_words(COMPASS, index, "east", ["west", "east", "south", "north"])
    true = index.pictures[[int(item.id) for item in drawn.items]]
    for axis in (0, 1):
        assert np.corrcoef(drawn.places[:, axis], true[:, axis])[0, 1] == pytest.approx(1)
    with pytest.raises(LabError, match="two different words"):
        map_words(COMPASS, index, "east", ["west", "west", "south", "north"])


def test_labels_are_moved_apart_no_further_than_they_must_be():
    assert spaced([0, 1, 50], 10) == pytest.approx([-4.5, 5.5, 50])
