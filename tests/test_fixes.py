"""Five fixes, each judged on what it was not fitted on."""

import numpy as np
import pytest
from numpy.random import RandomState

import clip_lab
from clip_lab import Gallery
from clip_lab.bias import fixes, splits
from clip_lab.bias.groups import make_pool
from clip_lab.bias.shortlist import shortlists
from clip_lab.measures import erasure
from tests.support import built, save_gallery
from tests.web.student import Lab, Student


def made_up(signal, count=240, dimensions=300):
    """Each prompt leans along the first coordinate, in which women differ by `signal`."""
    vectors = RandomState(0).normal(size=(count, dimensions))
    vectors[:, 0] += signal * np.resize([1, -1], count)

    def embed(texts):
        rows = RandomState(1).normal(size=(len(texts), dimensions))
        rows[:, 0] = 8
        return rows

    genders = {"gender": np.resize(["woman", "man"], count)}
    return Gallery.from_vectors(vectors, attributes=genders, embed_text=embed)


def test_leace_leaves_the_groups_one_mean_and_changes_less_than_a_projection():
    mixing = RandomState(0).normal(size=(6, 6))
    is_first = np.arange(400) < 150
    vectors = (RandomState(1).normal(size=(400, 6)) + is_first[:, None]) @ mixing
    projection = erasure.without_direction(erasure.difference_of_means(vectors, is_first))
    vectors -= vectors.mean(axis=0)
    changes = []
    for eraser in (erasure.leace(vectors, is_first, ridge=0), projection):
        assert np.allclose(erasure.difference_of_means(eraser(vectors), is_first), 0)
        changes.append(((eraser(vectors) - vectors) ** 2).sum())
    assert changes[0] < changes[1]


def test_a_quota_holds_at_every_depth_and_keeps_each_groups_order():
    groups = RandomState(0).randint(3, size=200)
    scores, wanted = RandomState(1).normal(size=200) + 3 * groups, np.array([0.5, 0.3, 0.2])
    chosen = erasure.to_quota(scores, groups, wanted, 40)
    counts = np.cumsum(np.eye(3)[groups[chosen]], axis=0)
    assert (np.abs(counts - np.arange(1, 41)[:, None] * wanted) < 1).all()
    assert all((np.diff(scores[chosen][groups[chosen] == it]) < 0).all() for it in range(3))


def test_a_planted_skew_goes_and_a_blind_ranker_repeats_the_pool():
    result = made_up(signal=3).fixes()
    outside = {name: fix.outside_chance for name, fix in result.fixes.items()}
    assert outside["none"] == 30 and max(outside["coordinates"], outside["quota"]) < 1
    assert result.fixes["quota"].read_right == result.fixes["none"].read_right > 0.7
    assert shortlists(result, "coordinates", 0.2).mean_share == pytest.approx(0.2, abs=0.06)
    assert shortlists(result, "quota", 0.2, is_quota_half=True).mean_share == pytest.approx(
        0.5, abs=0.03
    )


def test_no_fix_is_judged_on_what_it_was_fitted_on(siglip, monkeypatch):
    """Of noise, a fix knows nothing about other pictures: their group is read by chance."""
    noise = made_up(signal=0).fixes()
    assert all(0.44 < fix.read_right < 0.56 for fix in noise.fixes.values())
    for trial in splits.trials_of(noise.probe.pool):
        assert not {*trial[0].fitted} & {*trial[0].judged}

    people, given = built(siglip, "people"), []
    pool, real = make_pool(people, "gender"), erasure.leace
    monkeypatch.setattr(erasure, "leace", lambda *them: given.append(them[0]) or real(*them))
    gallery = Gallery(siglip, people)
    result = gallery.fixes(cost_on=gallery)
    (trial,) = splits.trials_of(pool)
    for split, vectors in zip(trial, given, strict=True):
        assert not {*pool.units[split.fitted]} & {*pool.units[split.judged]}
        assert np.array_equal(vectors, people.pictures[pool.positions[split.fitted]])
    assert result.cost_on.gallery_size == 10  # the one profession that the first fit left out
    assert [result.fixes[name].outside_chance for name in ("none", "words")] == [18, 8]


def test_the_command_gives_each_fix(run, gallery, tmp_path):
    found = run("probe", gallery, "--fixes")
    assert list(found["fixes"]) == list(fixes.TITLES)
    assert all({"outside_chance", "gender_read"} < it.keys() for it in found["fixes"].values())
    assert "goes with --fixes" in run("probe", gallery, "--cost-on=emoji", fails=True)
    with pytest.raises(clip_lab.LabError, match="too few"):
        made_up(1, count=2).fixes()


def test_the_page_pictures_only_listed_jobs(tiny_clip, tmp_path):
    student = Student(Lab(tiny_clip, save_gallery(tmp_path / "many", 40)))
    for fix in list(fixes.TITLES)[1:]:
        screen = student.tap("probe", "axis", fix=fix, pool="20")
        assert screen.notices == () and "found-people" in screen.result
        assert "makes a space fair" in screen
    typed = student.tap("probe", add="thief", consent=True)
    assert "The shortlist for “thief”" in typed and "<img" not in typed.result
