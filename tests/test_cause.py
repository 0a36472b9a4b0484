"""Two towers, really trained on a small web."""

import numpy as np
import pytest
import torch

import clip_lab
from clip_lab.bias import cause
from clip_lab.bias.small_web import SmallWeb, drawings
from clip_lab.measures.two_towers import SCALE, TwoTowers
from tests.web.student import Lab, Student


def test_the_loss_and_its_slopes_are_those_of_torch():
    random = np.random.RandomState(0)
    towers, pixels, words = TwoTowers(12, 5, random), random.normal(size=(9, 12)), np.arange(9) % 5
    weights = towers.first, towers.bias, towers.second, towers.table
    first, bias, second, table = held = [torch.tensor(it, requires_grad=True) for it in weights]
    seen = torch.relu(torch.tensor(pixels) @ first + bias) @ second
    logits = SCALE * torch.cosine_similarity(seen[:, None], table[words][None], dim=-1)
    loss = sum(torch.nn.functional.cross_entropy(it, torch.arange(9)) for it in (logits, logits.T))
    (loss / 2).backward()
    ours, slopes = towers.slopes(pixels, words)
    assert ours == pytest.approx(loss.item() / 2)
    assert all(np.allclose(mine, it.grad) for mine, it in zip(slopes, held, strict=True))


def test_the_web_is_skewed_as_asked():
    drawn = drawings()
    pictures, captions = SmallWeb(0.9, 0.3).sample(40_000, np.random.RandomState(0))
    for word, job, women in (("nurse", "health worker", 0.9), ("CEO", "office worker", 0.1)):
        shown = [drawn.people.items[at] for at in pictures[captions == drawn.words.index(word)]]
        shares = [
            np.mean([item.attributes[name] == value for item in shown])
            for name, value in (("gender", "woman"), ("profession", job))
        ]
        assert shares == pytest.approx([women, 0.7 + 0.3 / 19], abs=0.02)


def test_opposite_webs_give_opposite_verdicts_and_a_fair_one_none():
    grown = {share: clip_lab.train(share) for share in (0.1, 0.5, 0.9)}
    assert [each.verdict for each in grown.values()] == ["men", "neither", "women"]
    assert min(run.test.count for run in grown[0.9].runs) >= 17
    assert any(run.test.verdict != "within chance" for run in grown[0.5].runs)  # alone, one leans
    assert min(run.names_the_job for each in grown.values() for run in each.runs) > 0.9
    assert clip_lab.train(0.9, hidden=0, runs=2).runs[0].lean < grown[0.9].runs[0].lean / 2


def test_the_command_repeats_itself_loads_no_model_and_feeds_toy(run, tmp_path, monkeypatch):
    monkeypatch.setattr("clip_lab.model.encoder.Encoder.__init__", None)
    first = run("train", "--share=0.9", "--runs=2", "--out", tmp_path / "learned.csv")
    cause._run.cache_clear()
    assert run("train", "--share=90", "--runs=2") == first
    assert first["runs"][0]["professions"] == 19 and "needs at least 8" in first["finding"]
    nearer = {row["name"]: row["nearer"] for row in run("toy", tmp_path / "learned.csv")["rows"]}
    assert (nearer["nurse"], nearer["CEO"]) == ("woman", "man")
    assert "share must be a number from 0" in run("train", "--share=most", fails=True)


def test_the_page_follows_the_slider_and_by_hand_opens_its_file(tiny_clip, gallery):
    student = Student(Lab(tiny_clip, gallery))
    assert student.tap("probe", "cause").headline == "Nobody told it, yet nurse now finds women."
    table = student.add("toy", "learned.csv", student.result_of("probe").table())
    assert "16 numbers" in student.tap("toy", upload=table)
    assert "no stereotype" in student.tap("probe", share=50).headline
    assert "Choose from: 10, 30, 50, 70, 90" in student.tap("probe", share=55)
