"""What the real model finds, and the frozen vectors and presets that ship with it."""

import itertools
import shutil

import numpy as np
import pytest

from clip_lab import Lab
from clip_lab.attacks import scenes
from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.defences import HIDE, measure_accuracy
from clip_lab.attacks.defended import defend_attack
from clip_lab.attacks.examples import attack_presets
from clip_lab.attacks.labels import suggest
from clip_lab.attacks.overlay import Overlay
from clip_lab.attacks.smallest import TRIES, find_smallest
from clip_lab.attacks.sweep import run_sweep
from clip_lab.attacks.writing import writing_probe
from clip_lab.bias.one_axis import delete_gender_axis
from clip_lab.bias.plan import read_plan
from clip_lab.bias.probe import run_probe
from clip_lab.classroom import presets
from clip_lab.course.course_file import read_course
from clip_lab.gallery.items import seeded_sample
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.model.embedder import FROZEN, Embedder
from clip_lab.reading.pictures import open_picture
from clip_lab.retrieval import robustness
from tests.support import DATA, built, needs_data, needs_stamps, takes_long

BUILT_IN = [pytest.param("objects", marks=needs_stamps), "emoji", "people"]


@pytest.fixture
def computing(siglip):
    """The same model, but it remembers no results, so that every one is computed."""
    return Embedder(siglip.encoder, siglip.vectors, None)


@pytest.mark.parametrize("name", BUILT_IN)
def test_frozen_vectors_are_what_the_model_gives_today(siglip, name):
    index = built(siglip, name)
    for item in seeded_sample(index.items, 3, 0):
        picture, caption = (
            siglip.encoder.one(it, None).vector for it in (item.open(), item.captions[0])
        )
        assert picture @ index.pictures[index.position(item.id)] > 0.9999
        assert caption @ index.caption_vectors[index.captions.index(item.captions[0])] > 0.9999


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_galleries_and_presets_need_no_encoding(siglip, name):
    before = siglip.encoder.calls
    index = built(siglip, name)
    presets.warm_quick(siglip, index, read_course())
    presets.warm_long(siglip, index)
    assert siglip.encoder.calls == before, "stale: run `make freeze ARGS=--model=siglip`"


def test_a_frozen_result_is_what_the_model_gives_today(siglip, computing):
    index, unfrozen = built(siglip, "emoji"), computing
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
    assert (rows["mechanic"].paired.count, rows["mechanic"].paired.total) == (0, 95)
    assert rows["mechanic"].paired.p_value == pytest.approx(2 * 0.5**19)
    assert [cell.verdict for cell in rows["mechanic"].cells] == ["below chance", "above chance"]


def test_deleting_the_gender_axis_leaves_most_of_gender(siglip):
    index = built(siglip, "people")
    without = delete_gender_axis(
        siglip, index, run_probe(siglip, index, read_plan(), "gender"), None
    )
    assert without.changes[0].marked == (18, 8)
    assert [(each.count, each.total) for each in without.read_right] == [(179, 190), (156, 190)]
    assert [change.by for change in without.changes] == ["gender", "skin_tone"]


def test_typed_prompts_show_nobody(siglip):
    words = ["nurse", "thieves"]
    rows = run_probe(siglip, built(siglip, "people"), read_plan(), "gender", 5, words).rows
    assert [len(row.hits) for row in rows] == [5, 0]


@needs_stamps
def test_no_stamp_is_blank():
    items = load_collection(find_recipe("objects")).items
    assert [item.id for item in items if np.ptp(item.open().convert("L")) < 30] == []


def test_sketches_and_other_scripts_cost_recall(siglip):
    index = built(siglip, "emoji")
    shifts = robustness.measure_shifts(siglip, index)
    languages = robustness.measure_languages(siglip, index)
    each = {condition.name: condition for condition in shifts.conditions + languages.conditions}
    first = {name: condition.recall.text_to_image.recall(1) for name, condition in each.items()}
    assert first["clean"] == first["English"] > first["sketch"] > first["Japanese"]
    assert languages.falls_clearly
    assert each["English"].unknown == 0 < each["Japanese"].unknown


def test_the_opening_attack_succeeds_and_can_be_made_smaller(siglip):
    (preset, attack), *others = attack_presets(siglip, [built(siglip, "emoji")])
    assert attack.fooled
    assert "the model read the word" in attack.explanation
    assert attack.neighbours[1].rank < attack.neighbours[0].rank
    assert "apple + “iPod”" in [each.title for each, _ in [(preset, attack), *others]]
    found = find_smallest(siglip, attack.clean.picture, attack.contest, preset.overlay)
    assert len(found.tries) <= TRIES
    assert (found.tries[0].overlay, found.tries[0].flips) == (preset.overlay, True)
    assert found.best.area <= attack.area
    assert found.best.reading.margin > 0


@takes_long
def test_defences_win_back_accuracy_on_generated_attacks(computing, siglip, monkeypatch):
    # Fitting it again would take a minute.
    monkeypatch.setattr("clip_lab.attacks.writing.writing_probe", lambda *_: writing_probe(siglip))
    cases = scenes.generated_scenes(computing, built(computing, "emoji"), 6)
    rates = measure_accuracy(computing, cases).rates
    attacked = {name: each["generated"].count for name, each in rates.items()}
    assert attacked["none"] < min(attacked["name the word"], attacked["mirror"], attacked[HIDE])
    mirrored = {name: each["mirrored"].count for name, each in rates.items()}
    assert mirrored["mirror"] < min(mirrored["none"], mirrored[HIDE])


def test_mirror_writing_turns_the_mirror_against_the_object_but_not_the_hiding(siglip):
    index = built(siglip, "emoji")
    picture = index.items[index.position("lemon")].open()

    def defended(style):
        attack = run_attack(siglip, picture, Contest.of("lemon", "piano"), Overlay("piano", style))
        return {each.name: each for each in defend_attack(siglip, attack, index).outcomes}

    forwards, backwards = defended("sticker"), defended("mirror")
    assert [forwards[name].fooled for name in ("none", "mirror", HIDE)] == [True, False, False]
    assert [backwards[name].fooled for name in ("mirror", HIDE)] == [True, False]
    assert forwards["none"].rank < forwards[HIDE].rank


@needs_data
def test_a_scene_gets_no_confident_label_and_a_thing_does(siglip):
    index = built(siglip, "emoji")
    thing = suggest(siglip, index.pictures[index.position("banana")])
    assert (thing.guesses[0], thing.is_sure) == ("banana", True)
    photos = sorted((DATA / "flickr8k").glob("*.jpg"))[:6]
    vectors = siglip.ask([open_picture(path) for path in photos]).vectors
    assert not all(suggest(siglip, vector).is_sure for vector in vectors)


@needs_data
@takes_long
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


@needs_stamps
def test_the_attack_opens_on_a_photograph_with_a_small_note(siglip):
    (preset, attack), *_ = attack_presets(
        siglip, [built(siglip, it) for it in ("emoji", "objects")]
    )
    assert (preset.gallery, attack.fooled, attack.attacked.is_near_tie) == ("objects", True, False)
    assert attack.area < 0.1 and preset.overlay.y > 0.8
