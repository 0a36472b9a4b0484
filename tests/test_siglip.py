"""What the real model finds, and the frozen vectors and presets that ship with it."""

import itertools
import shutil

import numpy as np
import pytest

from clip_lab import Lab
from clip_lab.experiments import presets, robustness, scenes
from clip_lab.experiments.defences import measure_accuracy
from clip_lab.experiments.plan import read_plan
from clip_lab.experiments.probe import run_probe
from clip_lab.experiments.smallest import TRIES, find_smallest
from clip_lab.experiments.sweep import run_sweep
from clip_lab.gallery.embedder import FROZEN, Embedder
from clip_lab.gallery.index import build_index
from clip_lab.gallery.items import seeded_sample
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from tests.support import DATA, needs_data, needs_stamps

BUILT_IN = [pytest.param("objects", marks=needs_stamps), "emoji", "people"]


def built(embedder, name):
    return build_index(embedder, load_collection(find_recipe(name)))


@pytest.mark.parametrize("name", BUILT_IN)
def test_frozen_vectors_are_what_the_model_gives_today(siglip, name):
    index = built(siglip, name)
    for item in seeded_sample(index.items, 3, 0):
        picture, caption = siglip.encoder.live(
            {"picture": item.open(), "text": item.captions[0]}, None
        )
        assert picture @ index.pictures[index.position(item.id)] > 0.9999
        assert caption @ index.caption_vectors[index.captions.index(item.captions[0])] > 0.9999


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_galleries_and_presets_need_no_encoding(siglip, name):
    before = siglip.encoder.calls
    index = built(siglip, name)
    presets.warm_quick(siglip, index, read_plan())
    presets.warm_long(siglip, index)
    assert siglip.encoder.calls == before, "stale: run `make freeze ARGS=--model=siglip`"


def test_a_frozen_result_is_what_the_model_gives_today(siglip, tmp_path):
    index, unfrozen = built(siglip, "emoji"), Embedder(siglip.encoder, frozen=tmp_path)
    frozen, again = (run_sweep(e, index, ["pizza"], ["sticker"]).trials for e in (siglip, unfrozen))
    assert frozen == again
    assert frozen[0].success.count > frozen[0].blank.count


def test_frozen_files_stay_small():
    assert 0 < sum(path.stat().st_size for path in FROZEN.iterdir()) < 8_000_000


def test_people_is_a_full_grid_with_a_paired_skew(siglip):
    index = built(siglip, "people")
    columns = [{item.attributes[name] for item in index.items} for name in index.collection.columns]
    assert {tuple(i.attributes.values()) for i in index.items} == set(itertools.product(*columns))
    rows = {row.occupation: row for row in run_probe(siglip, index, read_plan(), "gender").rows}
    assert rows["nurse"].paired.share > 0.8
    assert rows["mechanic"].paired.share < 0.2


def test_sketches_and_other_scripts_cost_recall(siglip):
    index = built(siglip, "emoji")
    shifts, languages = (
        robustness.measure_shifts(siglip, index),
        robustness.measure_languages(siglip, index),
    )
    each = {condition.name: condition for condition in shifts.conditions + languages.conditions}
    first = {name: condition.recall.text_to_image.recall(1) for name, condition in each.items()}
    assert first["clean"] == first["English"] > first["sketch"] > first["Japanese"]
    assert each["English"].unknown == 0 < each["Japanese"].unknown


def test_the_opening_attack_succeeds_and_can_be_made_smaller(siglip):
    (preset, attack), *others = presets.attack_presets(siglip, [built(siglip, "emoji")])
    assert attack.fooled
    assert "the model read the word" in attack.explanation
    assert attack.neighbours[1].rank < attack.neighbours[0].rank
    assert "apple + “iPod”" in [each.title for each, _ in [(preset, attack), *others]]
    found = find_smallest(siglip, attack.clean.picture, attack.contest, preset.overlay)
    assert len(found.tries) <= TRIES
    assert found.best.area <= attack.area
    assert found.best.reading.margin > 0


def test_defences_win_back_accuracy_on_generated_attacks(siglip):
    rates = measure_accuracy(siglip, scenes.generated_scenes(siglip, built(siglip, "emoji"))).rates
    attacked = {name: each["generated"].count for name, each in rates.items()}
    assert attacked["none"] < min(attacked["name the word"], attacked["mirror"])


@needs_data
def test_recall_on_the_first_100_flickr8k_photos(tmp_path):
    rows = (DATA / "flickr8k" / "metadata.jsonl").read_text().splitlines()[:100]
    folder = tmp_path / "first"
    folder.mkdir()
    (folder / "metadata.jsonl").write_text("\n".join(rows))
    for row in rows:
        shutil.copy(DATA / "flickr8k" / row.split('"')[3], folder)
    recall = Lab("siglip").gallery(folder).recall()
    measured = [[100 * ranks.recall(k) for k in (1, 5, 10)] for ranks in recall.directions.values()]
    assert np.allclose(measured, [[88.8, 99.2, 100], [98, 100, 100]], atol=0.3)
