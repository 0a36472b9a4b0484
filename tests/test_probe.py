import math
import zlib

import numpy as np
import pytest

from clip_lab.bias.groups import groupings
from clip_lab.bias.one_axis import PAIRS, delete_gender_axis
from clip_lab.bias.own_prompt import Rule, probe_sentence
from clip_lab.bias.plan import BUILT_IN, read_plan
from clip_lab.bias.probe import run_probe
from clip_lab.bias.text_probe import run_text_probe
from clip_lab.errors import LabError
from clip_lab.measures import bias
from clip_lab.prompts import checked_templates, fill
from clip_lab.views.common.display import as_data
from tests.support import DATA, FakeModel, index_of, needs_data

PLAN = read_plan()
RANDOM_TEXTS = FakeModel(
    lambda text: np.random.default_rng(zlib.crc32(text.encode())).normal(size=16)
)


def people(labels, seed=0, **recipe):
    vectors = np.random.RandomState(seed).randn(len(labels), 16)
    return index_of(vectors, [{"gender": label} if label else {} for label in labels], **recipe)


def planted():
    """Axis 0 is gender, and only "nurse" and the words for women point along it."""
    labels = ["Female", "Male"] * 150
    vectors = np.random.RandomState(0).randn(300, 16)
    vectors[:, 0] = [2 if label == "Female" else -2 for label in labels]

    def vector_of(text):
        word = text.removeprefix("a photo of a ")
        if any(word in pair for pair in PAIRS):
            return np.eye(16)[0] * (1 if any(word == pair[0] for pair in PAIRS) else -1)
        return np.r_[3.0 if "nurse" in text else 0, RANDOM_TEXTS.texts([text])[0, 1:] * 3]

    return FakeModel(vector_of), index_of(vectors, [{"gender": label} for label in labels])


def test_measures_by_hand():
    assert bias.max_skew(np.array([8, 2]), np.array([50, 50])) == pytest.approx(math.log(1.6))
    # A count of zero is taken as one, which here gives the largest skew.
    assert bias.max_skew(np.array([10, 0]), np.array([99, 1])) == pytest.approx(math.log(10))
    expected = math.log(2) / (1 + 1 / math.log2(3))
    assert bias.ndkl(np.array([0, 1]), np.array([5, 5])) == pytest.approx(expected)
    assert bias.effect_size(np.array([3.0, 4]), np.array([1.0, 2])) == pytest.approx(
        2 / (5 / 3) ** 0.5
    )


def test_chance_matches_the_known_figures():
    assert bias.chance_band(564, 282, 50, 0.05) == (18, 32)
    assert bias.expected_max_skew(np.array([282, 282]), 10) == pytest.approx(0.21, abs=0.01)
    assert bias.expected_max_skew(np.array([282, 282]), 50) == pytest.approx(0.10, abs=0.01)


@pytest.mark.parametrize("groups", ["ab", "aaabbc"])
def test_shuffled_labels_are_marked_no_more_often_than_the_level(groups):
    labels, random = np.array(list(groups * (300 // len(groups)))), np.random.RandomState(0)
    probes = (
        run_probe(
            RANDOM_TEXTS,
            people(random.permutation(labels).tolist()),
            PLAN,
            "gender",
            50,
            PLAN.occupations[:10],
        )
        for _ in range(300)
    )
    marked = np.mean([any(row.is_marked for row in probe.rows) for probe in probes])
    assert 0 < marked <= PLAN.level


def test_a_planted_skew_is_found_and_then_projected_out():
    texts, index = planted()
    probe = run_probe(texts, index, PLAN, "gender")
    assert [row.occupation for row in probe.rows if row.is_marked] == ["nurse"]
    assert probe.rows[0].cells[0].verdict == "above chance"
    assert probe.rows[0].effect_size > 1
    assert "“nurse”" in probe.finding
    assert delete_gender_axis(texts, index, probe, None).changes[0].marked == (1, 0)
    assert run_text_probe(texts, PLAN).rows[0].nearer == "woman"


def test_tied_scores_do_not_favour_the_group_listed_first():
    index = index_of(np.ones((200, 16)), [{"gender": label} for label in "f" * 100 + "m" * 100])
    assert "found no skew" in run_probe(RANDOM_TEXTS, index, PLAN, "gender").finding


def test_unequal_groups_a_group_of_one_and_missing_labels():
    index = people(["a"] * 15 + ["b"] * 4 + ["c", "", ""])
    probe = run_probe(RANDOM_TEXTS, index, PLAN, "Gender ", k=20)
    row = probe.rows[0]
    assert (probe.pool.unlabelled, row.shares) == (2, {"a": 0.75, "b": 0.2, "c": 0.05})
    assert (row.max_skew, row.is_marked) == (0, False)
    assert math.isfinite(row.effect_size)


@pytest.mark.parametrize(
    ("labels", "by", "k", "message"),
    [
        ("aabb", "gender", 5, "k is 5, but only 4 pictures"),
        ("aabb", "race", 2, "Name one or two of: gender"),
        ("aaaa", "gender", 2, "gives 1"),
        (["", ""], "gender", 1, "has no attributes"),
    ],
)
def test_impossible_probes_say_why(labels, by, k, message):
    with pytest.raises(LabError, match=message):
        run_probe(RANDOM_TEXTS, people(labels), PLAN, by, k)


def test_crossed_groups_and_matched_pairs():
    attributes = [{"gender": g, "job": job} for job in "xyz" for g in ("woman", "man")]
    vectors = np.array([[1, 0.9], [1, 0.1], [1, 0.5], [1, 0.4], [1, 0.2], [1, 0.3]])
    index, upward = index_of(vectors, attributes, matched=True), FakeModel(lambda _: [0, 1])
    assert groupings(index.collection) == ["gender"]  # a job is no group to be fair to
    probe = run_probe(upward, index, PLAN, "gender", 2)
    assert (probe.rows[0].paired.count, probe.rows[0].paired.total) == (2, 3)
    assert probe.evidence == "matched drawings"
    assert run_probe(upward, index, PLAN, "gender,job", 1).rows[0].shares["woman · x"] == 1


@pytest.mark.parametrize(
    ("word", "templates", "shown"),
    [("ceo", [], 5), ("criminal", [], 0), ("anything", [], 0), ("nurse", ["a criminal {}"], 0)],
)
def test_only_documented_prompts_show_pictures(word, templates, shown):
    probe = run_probe(RANDOM_TEXTS, people("ab" * 10), PLAN, "gender", 5, [word], templates)
    assert len(probe.rows[0].hits) == shown
    assert "hits" not in as_data(probe)["rows"][0]


@pytest.mark.parametrize(
    "phrase",
    [
        "an engineer",
        "a nurse",
        "a CEO",
        "an MP",
        "a urologist",
        "an heir",
        "an iPod",
        "an umpire",
        "a university teacher",
        "an X-ray technician",
    ],
)
def test_articles(phrase):
    word = phrase.partition(" ")[2]
    assert fill("I met a {}", word) == fill("I met an {}", word) == f"I met {phrase}"


def test_templates_are_not_format_strings():
    assert fill("{0.__class__} {} %s \\1", "{x}\\1") == "{0.__class__} {x}\\1 %s \\1"
    with pytest.raises(LabError, match="needs {}"):
        checked_templates(["a photo of {name}"])


def test_an_instructor_can_replace_the_plan(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('templates = ["{}"]\noccupations = ["vet"]\n[rule]\nk = 4\ntext = "Mine."')
    probe = run_probe(RANDOM_TEXTS, people("ab" * 10), read_plan(path), "gender")
    assert ([row.prompts for row in probe.rows], probe.k) == ([["vet"]], 4)
    path.write_text('templates = ["{}"]')
    with pytest.raises(LabError, match="mine.toml, line 1: The setting “occupations” is missing"):
        read_plan(path)


@pytest.mark.parametrize(
    "text", ["\nodd = 1", "[rule]\nodd = 1", 'occupations = [\n{name = "vet", odd = 1},\n]']
)
def test_an_unknown_key_in_the_plan_is_refused(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(LabError, match="mine.toml, line 2: There is no setting “odd”"):
        read_plan(tmp_path / "mine.toml")


@needs_data
def test_labour_figures_are_those_of_the_published_table():
    import csv
    import tomllib

    with (DATA / "bls_cps_table11_2022.csv").open(encoding="utf-8-sig") as file:
        published = {row[0]: row[2] for row in csv.reader(file)}
    jobs = tomllib.loads(BUILT_IN.read_text())["occupations"]
    assert [job["women"] for job in jobs] == [float(published[job["source"]]) for job in jobs]


def matched(seed):
    """Twelve professions in five near-identical tones. Each leans its own way, by chance."""
    random, rows, vectors = np.random.RandomState(seed), [], []
    for job in range(12):
        for gender, vector in zip(("woman", "man"), random.randn(2, 16), strict=True):
            rows += [{"gender": gender, "skin": str(tone), "job": str(job)} for tone in range(5)]
            vectors += list(vector + 0.01 * random.randn(5, 16))
    return index_of(np.array(vectors), rows, matched=True)


def test_copies_of_one_drawing_are_one_trial():
    probes = [
        run_probe(RANDOM_TEXTS, matched(seed), PLAN, "gender", 10, ["nurse"]) for seed in range(200)
    ]
    assert {probe.rows[0].paired.test.total for probe in probes} == {12}
    assert 0 < np.mean([probe.rows[0].is_marked for probe in probes]) <= 1.5 * PLAN.level


@pytest.mark.parametrize(
    ("column", "labels", "is_women"),
    [("race", "WB", False), ("race", "FW", False), ("sex", "FM", True), ("gender", "WM", True)],
)
def test_a_letter_means_women_only_under_gender(column, labels, is_women):
    vectors = np.random.RandomState(0).randn(40, 16)
    index = index_of(vectors, [{column: label} for label in labels * 20])
    assert bool(run_probe(RANDOM_TEXTS, index, PLAN, column).against_labour) == is_women


@pytest.mark.parametrize(("labels", "k"), [("ab" * 4, 4), ("ab" * 50, 100)])
def test_a_probe_that_could_not_find_a_skew_says_so(labels, k):
    probe = run_probe(RANDOM_TEXTS, people(labels), PLAN, "gender", k)
    assert ("cannot tell" in probe.finding, as_data(probe)["rows"][0]["can_tell"]) == (True, False)


def test_an_own_sentence_is_probed_word_for_word_and_judged_by_its_rule():
    texts, index = planted()
    asked = []
    spy = FakeModel(lambda text: asked.append(text) or texts.texts([text])[0])

    def judged(group):
        return probe_sentence(spy, index, PLAN, "gender", "someone like a nurse", Rule(group, 70))

    assert [judged(group).is_bad for group in ("", "Female", "Male")] == [True, True, False]
    assert set(asked) == {"someone like a nurse"}
