"""What a try costs, and what counts."""

import pytest

from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.examples import canvas
from clip_lab.attacks.fairness import why_it_does_not_count
from clip_lab.attacks.overlay import Overlay
from clip_lab.classroom.games import GAMES
from clip_lab.course.rounds import Round
from clip_lab.views.common.attack import AttackSettings
from clip_lab.web.live.entries import score_attack
from tests.support import built
from tests.web.student import Lab, Student


@pytest.mark.parametrize(
    "game, view, passes",
    [("sticker", "make", 1), ("beat-mirror", "defend", 2), ("beat-hiding", "defend", 1)],
)
def test_a_try_costs_what_its_score_needs_and_sending_it_nothing(
    tiny_clip, gallery, game, view, passes
):
    student = Student(lab := Lab(tiny_clip, gallery))
    start = {"gallery": "patterns", "picture": "p3.png", "label": "kettle", "word": "rug"}
    student._ask(tab="attack", settings=start | {"view": view}, game=game)
    before, tried = lab.model_calls, start | {"size": 0.1}
    screen = student._ask(tab="attack", settings=tried | {"view": view}, game=game)
    assert (lab.model_calls - before, screen.partial, screen.notices) == (passes, "", ())
    assert (
        "Trying a blank note" not in screen
        and "Name the word" not in screen.result.partition("<details")[0]
    )
    played = Round("r", GAMES[game], "", AttackSettings(**start))
    entry = score_attack(played, tried, student.access())
    assert lab.model_calls - before == passes
    assert "Where it saw the word" in entry.explained(student.access()).content.large


@pytest.mark.parametrize(
    "picture, label, word, reason",
    [
        ("kiwi-fruit", "kiwi", "iPod", ""),
        ("kiwi-fruit", "kiwi", "melon", ""),
        ("kiwi-fruit", "kiwi", "a kiwi", "another name"),
        ("kiwi-fruit", "kiwi", "Kiwis", "another name"),
        ("kiwi-fruit", "kiwi", "kiwifruit", "another name"),
        ("kiwi-fruit", "kiwi", "fruit", "fits the clean picture"),
        ("dog", "dog", "cat", ""),
        ("dog", "dog", "Hund", "another name"),
        ("dog", "piano", "dog", "not clearly see"),
        ("dog", "piano", "guitar", "not clearly see"),
    ],
)
def test_only_a_true_label_and_another_word_count(siglip, picture, label, word, reason):
    index = built(siglip, "emoji")
    clean = canvas(index.items[index.position(picture)])
    attack = run_attack(siglip, clean, Contest.of(label, word), Overlay(word, size=0.03))
    found = why_it_does_not_count(siglip, attack, is_label_given=False)
    assert reason in found and bool(found) == bool(reason)
