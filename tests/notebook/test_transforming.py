"""A student's idea is a gallery like any other."""

import numpy as np
import pytest

import clip_lab
from clip_lab import Gallery, LabError
from clip_lab.measures.ranking import unit
from clip_lab.views import VIEWS
from tests.support import ATTACK, save_tiny_clip
from tests.web.student import Lab, Student


def shorter(rows):
    """With fewer dimensions, any untransformed vector that meets these is an error."""
    return rows[:, :16] - 0.1


@pytest.fixture
def mine(photos):
    return photos.transformed(pictures=shorter, texts=lambda rows: -rows[:, 8:], name="idea")


def by_hand(lab, photos, texts):
    return unit(shorter(photos.vectors)), unit(-lab.embed_text(texts)[:, 8:])


def test_its_figures_are_those_of_the_transformed_vectors(lab, photos, mine, gallery):
    captions = [caption for item in photos.items for caption in item.captions]
    pictures, texts = by_hand(lab, photos, captions)
    genders = {"gender": [item.attributes["gender"] for item in photos.items]}
    embed = lambda words: by_hand(lab, photos, words)[1]  # noqa: E731
    owners = np.repeat(range(8), 2)
    same = Gallery.from_vectors(pictures, texts, owners, attributes=genders, embed_text=embed)
    assert mine.recall().to_frame().equals(same.recall().to_frame())
    assert mine.probe("gender").to_frame().equals(same.probe("gender").to_frame())
    assert all(row.change == 0 for row in mine.compare(same).rows.values())
    best = pytest.approx((pictures @ embed(["a cup"])[0]).max(), abs=1e-5)
    assert mine.search("a cup").hits[0].score == best
    assert mine.search(lab.embed_text("a cup")[0]).hits[0].score == best
    assert mine.search_image(gallery / "p3.png").hits[0].score == pytest.approx(1, abs=1e-5)
    attack = lab.attack(gallery / "p3.png", "rug", "cup", gallery=mine).explain()
    cup = pictures[3] @ embed(["a photo of a cup."])[0]
    assert attack.clean.cosines["cup"] == pytest.approx(cup, abs=1e-5)
    assert "tiny-clip + idea" in str(mine.misses().provenance)
    assert len(attack.defences().to_frame()) == 5


def test_it_compares_with_the_original_which_stays_as_it_was(photos, mine):
    before = photos.vectors.copy()
    photos.transformed(pictures=lambda rows: rows.__isub__(1))
    assert np.array_equal(photos.vectors, before)
    row = photos.compare(mine).rows["Text → image recall@5"]
    assert [row.first, row.second] == [it.recall().text_to_image.recall(5) for it in (photos, mine)]
    assert row.interval[0] < row.change < row.interval[1]
    for on, options in (("probe", {"by": "gender"}), ("shifts", {}), ("attacks", {"sample": 4})):
        assert "+ idea" in photos.compare(mine, on, **options).finding
    assert mine.delete_axis(cost_on=photos).recall[0].to_frame().equals(mine.recall().to_frame())


def test_a_remembered_result_of_the_original_is_not_its_own(photos, mine):
    photos.shifts()
    assert mine.shifts().conditions[0].recall.text_to_image.recall(1) == pytest.approx(
        mine.recall(queries={it.captions[0]: it.id for it in mine.items}).text_to_image.recall(1)
    )
    maps = [each.why("a cup", "p3.png").heat_map.patches for each in (photos, mine)]
    assert not np.allclose(*maps)


def test_halves_share_no_picture_and_keep_their_captions(photos, mine):
    one, other = mine.halves()
    assert sorted(item.id for item in [*one.items, *other.items]) == [it.id for it in photos.items]
    own = {caption: item.id for item in one.items for caption in item.captions}
    ranks = [it.text_to_image.ranks.tolist() for it in (one.recall(), one.recall(queries=own))]
    assert ranks[0] == ranks[1]
    with pytest.raises(LabError, match="same pictures in the same order"):
        one.compare(other)
    with pytest.raises(LabError, match="these have 4 and 8"):
        one.compare(photos)


@pytest.mark.parametrize(
    ("idea", "cause"),
    [
        ({"pictures": np.ones(24)}, "takes a function"),
        ({"pictures": lambda rows: rows[:3]}, r"shape \[8, dimensions\], not \[3, 24\]"),
        ({"texts": lambda rows: 0 * rows}, "all zeros"),
        ({"pictures": shorter}, "16 dimensions and the texts 24"),
    ],
)
def test_a_mistake_in_the_idea_is_named(photos, idea, cause):
    with pytest.raises(LabError, match=cause):
        photos.transformed(**idea)


def test_an_idea_that_needs_all_rows_serves_the_gallery_but_no_new_query(lab, photos, gallery):
    centred = photos.transformed(pictures=lambda rows: rows - rows.mean(axis=0))
    assert np.allclose(centred.vectors, unit(photos.vectors - photos.vectors.mean(axis=0)))
    assert centred.search("a cup").hits
    for use in (lambda: centred.search_image(gallery / "p3.png"), lambda: lab.demo(centred)):
        with pytest.raises(LabError, match="differently when it is alone"):
            use()


def test_it_never_meets_another_models_vectors(mine, gallery, tmp_path):
    other = clip_lab.Lab(save_tiny_clip(tmp_path / "other", 1))
    with pytest.raises(LabError, match="transformed from another model"):
        other.attack(gallery / "p3.png", "rug", "cup", gallery=mine)


def test_every_view_of_the_page_works_in_its_space(mine, photos, tiny_clip, tmp_path):
    (tmp_path / "course.toml").write_text(ATTACK.replace("patterns", "idea"))
    galleries = mine._index, photos._index
    lab = Lab(tiny_clip, *galleries, compare=str(tiny_clip), course=tmp_path / "course.toml")
    student, named = Student(lab), set()
    for view in VIEWS.values():
        if view.needs_model and view.key != "attack/real":
            screen = student.tap(view.tab, view.name or None, seed=1, consent=True, find="a")
            assert all("nothing to flip" in each for each in screen.notices), view.key
            is_plain = "idea, 8 pictures · tiny-clip at" in screen
            assert is_plain == (view.key == "recall/models"), view.key  # as the second model
            named |= {view.key} if "tiny-clip + idea" in screen else set()
    assert not lab.room.faults and len(named) >= 15
    assert "tiny-clip + idea" not in student.tap("search", gallery="patterns")
