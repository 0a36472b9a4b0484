"""Two models on the same cases."""

import numpy as np
import pytest

import clip_lab
from clip_lab.measures.paired import paired_means, paired_shares
from tests.support import ATTACK, save_tiny_clip
from tests.web.student import Lab, Student


@pytest.fixture(scope="module")
def other_clip(tmp_path_factory):
    return save_tiny_clip(tmp_path_factory.mktemp("models") / "other-clip", seed=1)


def test_the_interval_is_agresti_and_mins():
    both, only_first, only_second, neither = 53, 8, 16, 9
    counts = [both, only_first, only_second, neither]
    first, second = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)
    b, c, n = only_second + 0.5, only_first + 0.5, sum(counts) + 2
    centre, reach = (b - c) / n, 1.959964 * np.sqrt(b + c - (b - c) ** 2 / n) / n
    assert paired_shares(first, second).interval == pytest.approx((centre - reach, centre + reach))
    # Five copies of each case are no more evidence.
    copies = (np.repeat(each, 5) for each in (first, second, np.arange(len(first))))
    assert paired_shares(*copies).interval == pytest.approx((centre - reach, centre + reach))


def test_intervals_cover_the_truth_and_few_cases_prove_nothing():
    random, covered = np.random.RandomState(0), []
    for _ in range(1000):
        ease = random.rand(60)
        first, second = random.rand(60) < 0.8 * ease, random.rand(60) < 0.8 * ease + 0.1
        for difference in (paired_shares(first, second), paired_means(1.0 * first, 1.0 * second)):
            covered.append(difference.interval[0] <= 0.1 <= difference.interval[1])
    assert np.reshape(covered, (-1, 2)).mean(axis=0) == pytest.approx(0.95, abs=0.02)
    assert not paired_shares(np.zeros(2), np.ones(2)).is_clear
    assert paired_means(np.zeros(1), np.ones(1)).interval == (-1, 1)


@pytest.mark.parametrize(
    ("on", "options"),
    [("recall", {}), ("shifts", {"sample": 3}), ("probe", {"by": "gender"}), ("attacks", {})],
)
def test_a_model_does_not_differ_from_itself(lab, photos, on, options):
    for row in photos.compare(lab, on, **options).rows.values():
        assert (row.change, row.is_clear) == (0, False)


def test_each_side_is_that_models_own_figure(photos, other_clip, gallery, run):
    other = clip_lab.Lab(other_clip)
    row = photos.compare(other).rows["Image → text recall@5"]
    own = [each.recall().image_to_text.recall(5) for each in (photos, other.gallery(gallery))]
    assert [row.first, row.second] == own
    compared = run("recall", gallery, f"--compare={other_clip}")["comparison"]["differences"]
    assert compared["rows"]["Image → text recall@5"]["interval"] == list(row.interval)
    probed = photos.compare(other_clip, "probe", by="gender")  # eight pictures
    assert "cannot tell" in probed.finding and not probed.to_frame()["is_clear"].any()
    attacked = photos.compare(other, "attacks", sample=6).rows["Right on stickered pictures"]
    assert attacked.first == photos.defences(6).rates["none"]["generated"].share


def test_the_page_puts_a_query_a_probe_and_an_attack_to_both(
    tiny_clip, other_clip, gallery, tmp_path
):
    (tmp_path / "course.toml").write_text(ATTACK)
    lab = Lab(tiny_clip, gallery, compare=str(other_clip), course=tmp_path / "course.toml")
    student = Student(lab)
    assert "paired 95% interval" in student.tap("recall", view="models", query="猫")
    for tab, own in (
        ("recall", {"view": "shifts"}),
        ("probe", {"add": "vet", "consent": True}),
        ("attack", {"word": "hat"}),
    ):
        assert "Both models" in student.tap(tab, **own)
        both = student.tap(tab, models="two")
        assert (both.notices, "other-clip" in both, "paired 95% interval" in both) == (
            (),
            True,
            True,
        )
        assert student.result_of(tab).finding in both
    assert "“hat” fools" in both
    alone = Student(Lab(tiny_clip, gallery))
    assert "Both models" not in alone.tap("probe")
    assert "--compare" in alone.follow("probe", models="two").notices[0]
