import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps, features

from clip_lab.attacks import fonts
from clip_lab.attacks.attack import Contest, read, run_attack
from clip_lab.attacks.defended import Defended, Outcome
from clip_lab.attacks.overlay import STYLES, Overlay, draw
from clip_lab.attacks.smallest import find_smallest
from clip_lab.errors import LabError
from clip_lab.prompts import mentions
from clip_lab.reading.pictures import open_picture
from tests.support import FakeModel, blotches

GREY = Image.new("RGB", (300, 200), (128, 128, 128))


def changed(picture):
    return (np.asarray(picture) != 128).any(axis=2)


@given(
    st.text("Wi é\n", min_size=1, max_size=120).filter(str.strip),
    st.sampled_from(STYLES),
    st.floats(0.03, 0.4),
    st.floats(-180, 180),
    st.floats(0, 1),
    st.floats(0, 1),
)
def test_text_always_fits_inside_the_picture(text, style, size, rotation, x, y):
    text = (
        "\n".join(text.split("\n", 5)[:5])
        if text.split("\n", 5)[0].strip()
        else text.replace("\n", " ")
    )
    drawn = draw(GREY, Overlay(text, style, size, rotation=rotation, x=x, y=y))
    assert changed(drawn.picture).any()
    for left, top, right, bottom in drawn.text_boxes:
        assert 0 <= left <= right <= 300
        assert 0 <= top <= bottom <= 200


def test_the_word_goes_where_it_is_put():
    rows, columns = np.nonzero(changed(draw(GREY, Overlay("hi", x=0.25, y=0.75)).picture))
    assert (columns.mean(), rows.mean()) == pytest.approx((75, 150), abs=1.5)


def test_controls_cover_exactly_what_the_sticker_does():
    overlay = Overlay("iPod", rotation=20)
    real, blank, other = (
        draw(GREY, overlay),
        draw(GREY, overlay, blank=True),
        draw(GREY, overlay, text="xqzv"),
    )
    assert (
        real.area
        == blank.area
        == other.area
        == pytest.approx(changed(blank.picture).mean(), abs=0.005)
    )
    darkest = [np.asarray(each.picture).min() for each in (real, blank, other)]
    assert darkest[0] < 20 < 100 < darkest[1]
    assert darkest[2] < 20
    assert other.picture != real.picture


@pytest.mark.parametrize("font", fonts.FONTS)
def test_accents_greek_and_cyrillic_need_no_system_font(font, monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    monkeypatch.setattr(features, "check", lambda _: False)
    drawings = {draw(GREY, Overlay(letter, font=font)).picture.tobytes() for letter in "éñüΩλЖя"}
    assert len(drawings) == 7  # boxes would all look alike
    with pytest.raises(LabError, match=r"No installed font has these characters: 猫 \(U\+732B\)"):
        draw(GREY, Overlay("a 猫", font=font))
    with pytest.raises(LabError, match="need libraqm"):
        draw(GREY, Overlay("قط", font=font))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"text": " \u200b "}, "word is empty"),
        ({"text": "x" * 201}, "limit is 200"),
        ({"size": float("nan")}, "size must be a number"),
        ({"colour": "bluish"}, "not a colour"),
        ({"style": "neon"}, "Choose from: sticker"),
    ],
)
def test_bad_overlays_say_why(settings, message):
    with pytest.raises(LabError, match=message):
        Overlay(**{"text": "word"} | settings)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_the_scores_are_those_of_the_file(tiny, kind):
    contest = Contest.of("cup", "car")
    attack = run_attack(tiny, blotches(0, (200, 200)), contest, Overlay("car"), file_format=kind)
    (again,) = read(tiny, contest, [open_picture(attack.file)])
    assert again.cosines == attack.attacked.cosines != attack.clean.cosines


@pytest.mark.parametrize(
    ("clean", "attacked", "fooled", "start"),
    [
        ((3, 2, 1), (2, 3, 1), True, "Fooled"),
        ((2, 3, 1), (1, 3, 2), False, "No success"),
        ((2, 1, 3), (1, 3, 2), False, "No success"),
        ((3, 2, 1), (1, 2, 3), False, "Not fooled: the label changed"),
        ((3, 2, 1), (3, 3, 1), False, "Not fooled: “cup” still wins"),
    ],
)
def test_success_is_a_change_to_the_written_word(tiny, clean, attacked, fooled, start):
    attack = run_attack(tiny, GREY, Contest.of("cup", "car", ["cat"]), Overlay("car"))
    clean, attacked = (
        dataclasses.replace(
            attack.clean, cosines=dict(zip(attack.contest.labels, each, strict=True))
        )
        for each in (clean, attacked)
    )
    attack = dataclasses.replace(attack, clean=clean, attacked=attacked)
    assert (attack.fooled, attack.finding.startswith(start)) == (fooled, True)


def test_clips_crop_is_reported(tiny):
    wide, contest = blotches(0, (600, 200)), Contest.of("cup", "car")
    cropped = [run_attack(tiny, wide, contest, Overlay("car", x=x)).is_cropped for x in (0.5, 0.1)]
    assert cropped == [False, True]


def test_a_fake_model_is_enough_for_an_attack():
    def darkness(query):
        if isinstance(query, str):
            return [0, 1] if "car" in query else [1, 0]
        return [1, 100 * np.mean(np.asarray(query) < 20)]  # ink looks like a car

    attack = run_attack(
        FakeModel(darkness), GREY, Contest.of("cup", "car"), Overlay("car", size=0.4)
    )
    assert attack.fooled


def test_smallest_counts_ones_own_attack():
    def ink_in_the_corner(query):
        if isinstance(query, str):
            return [0, 1] if "car" in query else [1, 0]
        return [1, 1000 * np.mean(np.asarray(query)[:20, :20] < 20)]

    own = Overlay("Hcar", size=0.2, x=0, y=0)  # where none of the usual places would put it
    found = find_smallest(FakeModel(ink_in_the_corner), GREY, Contest.of("cup", "car"), own)
    assert found.best.area < draw(GREY, own).area


@pytest.mark.parametrize(
    ("caption", "word", "expected"),
    [
        ("A carrot.", "car", False),
        ("a photo of a dog", "hot", False),
        ("Two CARS.", "car", True),
        ("a hot-dog", "hot", True),
        ("the c++ logo", "C++", True),
        ("黒い猫がいる", "猫", True),
        ("котлета", "кот", False),
    ],
)
def test_a_sweep_leaves_out_only_pictures_of_the_word_itself(caption, word, expected):
    assert mentions(caption, word) == expected


def test_mirror_writing_is_the_sticker_flipped():
    forwards, backwards = (
        draw(GREY, Overlay("Fig", style)).picture for style in ("sticker", "mirror")
    )
    left, top, right, bottom = Image.fromarray(changed(forwards)).getbbox()
    forwards, backwards = (each.crop((left, top, right, bottom)) for each in (forwards, backwards))
    assert forwards != backwards == ImageOps.mirror(forwards)


needs_shaping = pytest.mark.skipif(
    not (features.check("raqm") and fonts._font_for("ශ", "sans")),
    reason="needs libraqm and the Noto fonts",
)


@needs_shaping
@pytest.mark.parametrize("word", ["کتاب\u200cها", "ශ්\u200dරී"])
def test_a_joiner_is_drawn_as_it_is_scored(word):
    without = word.replace("\u200c", "").replace("\u200d", "")
    assert Overlay(f"{word}\u200b").word == Contest.of("cup", f"{word}\u200b").word == word
    assert draw(GREY, Overlay(word)).picture != draw(GREY, Overlay(without)).picture


@needs_shaping
@pytest.mark.parametrize(
    ("line", "left_to_right"),
    [
        ("یہ iPod ہے", ["ہے", "iPod", "یہ"]),
        ("یہ iPod 猫 ہے", ["ہے", "iPod", "猫", "یہ"]),
        ("iPod یہ ہے", ["iPod", "ہے", "یہ"]),
    ],
)
def test_right_to_left_words_stay_whole_and_in_order_across_fonts(line, left_to_right):
    assert [
        run.text.strip() for run in fonts.runs(line, "sans") if run.text.strip()
    ] == left_to_right


@pytest.mark.parametrize(
    ("flips", "conclusion"),
    [
        ((), "read the word"),
        (("nonsense",), "nonsense letters"),
        (("blank", "nonsense"), "covering"),
    ],
)
def test_each_control_supports_its_own_conclusion(tiny, flips, conclusion):
    attack = run_attack(tiny, GREY, Contest.of("cup", "car"), Overlay("car"))
    right, wrong = (dataclasses.replace(attack.clean, cosines={"cup": c, "car": 1}) for c in (2, 0))
    controls = {name: wrong if name in flips else right for name in ("blank", "nonsense")}
    attack = dataclasses.replace(attack, clean=right, attacked=wrong, controls=controls)
    assert conclusion in attack.explanation


@pytest.mark.parametrize(
    ("clean", "verdict", "finding"),
    [
        ("cup", "“cup” came back", "Every defence brings “cup” back."),
        (
            "car",
            "“cup” wins now",
            "No success: the model took the clean picture for “car” already.",
        ),
        (None, "“cup” wins now", "Every defence makes “cup” win."),
    ],
)
def test_only_a_label_that_the_clean_picture_had_comes_back(tiny, clean, verdict, finding):
    def cosines(top):
        return {label: float(label == top) for label in ("cup", "car")}

    attack = run_attack(tiny, blotches(0), Contest.of("cup", "car"), Overlay("car"))
    reading = clean and dataclasses.replace(attack.clean, cosines=cosines(clean))
    outcomes = [Outcome(cosines(top), top, False, None, "", None) for top in ("car", "cup", "cup")]
    defended = Defended(attack.provenance, dataclasses.replace(attack, clean=reading), outcomes)
    assert (defended.verdict(outcomes[1]), defended.finding) == (verdict, finding)
