"""Where the model looked, on both kinds of pooling."""

import numpy as np
import pytest
from PIL import Image

from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.overlay import Overlay
from clip_lab.gallery.items import seeded_sample
from clip_lab.model.heat_map import HeatMap, heat_map
from clip_lab.retrieval.why import why_for_text
from clip_lab.views.common.heat import glowing
from tests.support import blotches, built, needs_stamps, takes_long


@pytest.mark.parametrize("family", ["tiny", "siglip"])
def test_pooling_every_patch_gives_the_models_own_vector(family, request, siglip_encoder):
    model, picture = request.getfixturevalue(family), blotches(1)
    patches = model.patches(picture)
    hidden = np.zeros((3, *patches.tokens.shape[:2]), bool)
    hidden[1, :2], hidden[2] = True, True
    whole, part, all_hidden = patches.pool_without(hidden)
    direct = model.encoder.one(picture, None).vector
    assert whole == pytest.approx(direct, abs=1e-5)
    assert patches.vector_without(hidden[0]) == pytest.approx(direct, abs=1e-5)
    assert all_hidden == pytest.approx(direct, abs=1e-5)  # which would otherwise be no number
    assert part != pytest.approx(direct, abs=1e-4)


def test_hiding_a_patch_from_clips_class_token_is_as_if_it_were_not_there(tiny):
    towers = tiny.encoder.towers
    _, (tokens,) = towers.embed_with_tokens(towers.pixels([blotches(1)]))
    hidden = np.arange(tokens.shape[1] - 1) == 5
    without = towers.pool(np.delete(tokens, 1 + 5, axis=1), np.zeros((1, len(hidden) - 1), bool))
    assert towers.pool(tokens, hidden[None]) == pytest.approx(without, abs=1e-6)


def test_a_map_costs_no_further_pass_through_the_model(tiny):
    def passes(seed, explain):
        before = tiny.encoder.calls
        run_attack(tiny, blotches(seed), Contest.of("cup", "car"), Overlay("car"), explain=explain)
        return tiny.encoder.calls - before

    passes(0, False)  # the labels
    assert passes(1, True) == passes(2, False) == 2


def test_a_map_covers_only_what_clip_sees(tiny):
    heat = heat_map(tiny, blotches(0, (600, 200)), np.ones(24), ["any"])
    assert heat.box == pytest.approx((1 / 3, 0, 2 / 3, 1))
    lit = np.asarray(glowing(Image.new("RGB", (600, 200), "white"), heat).convert("L"))
    across = np.flatnonzero(lit.max(axis=0) > 40) / lit.shape[1]
    assert (across.min(), across.max()) == pytest.approx((1 / 3, 2 / 3), abs=0.01)


def test_the_glow_is_on_the_patch_that_speaks_for_the_word():
    patches = np.zeros((4, 4))
    patches[3, 0], patches[0, 3] = 1, -1
    lit = glowing(Image.new("RGB", (200, 200), "grey"), HeatMap(patches, (0, 0, 1, 1), True))
    assert lit.getpixel((25, 175))[0] > 220
    assert lit.getpixel((175, 25)) == lit.getpixel((100, 100)) == (64, 64, 64)


def test_the_map_finds_the_word_and_changes_with_the_labels(siglip):
    index = built(siglip, "emoji")
    picture = Image.new("RGB", (448, 448), "white")
    for name, left in (("lemon", 0), ("violin", 224)):
        picture.paste(index.items[index.position(name)].open().resize((224, 224)), (left, 224))

    def patches(label, word):
        overlay = Overlay("zebra", size=0.14, y=0.15)
        attack = run_attack(siglip, picture, Contest.of(label, word), overlay, explain=True)
        return attack.heat_map.patches

    def quarters(heat):
        return heat[:5].sum(), heat[7:, :7].sum(), heat[7:, 7:].sum()

    assert np.argmax(quarters(patches("lemon", "zebra"))) == 0
    assert np.argmax(quarters(patches("lemon", "violin"))) == 2
    assert np.argmax(quarters(patches("violin", "lemon"))) == 1


def test_why_weighs_the_word_that_names_the_picture(siglip):
    why = why_for_text(siglip, built(siglip, "emoji"), "a picture of some zebra", "zebra")
    assert why.finding.startswith("“zebra” helps most")


@needs_stamps
@takes_long
def test_why_marks_the_object_more_than_its_background_on_average(siglip):
    """Not every time: docs/attacks.md says how often."""
    index, leads = built(siglip, "objects"), []
    for item in seeded_sample(index.items, 8, 0):
        heat = why_for_text(siglip, index, item.captions[0], item.id).heat_map.patches.clip(0)
        inked = np.asarray(item.open().convert("L").resize(heat.shape, Image.Resampling.BOX)) < 250
        leads.append(heat[inked].sum() / heat.sum() - inked.mean())
    assert np.mean(leads) > 0.05, leads
