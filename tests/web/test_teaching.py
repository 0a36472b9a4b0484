"""What the pages say: a headline that follows the result, and marks that match the words."""

import json
import re

import numpy as np
import pytest

from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.overlay import Overlay
from clip_lab.bias.plan import read_plan
from clip_lab.bias.probe import run_probe
from clip_lab.retrieval import challenges
from clip_lab.views import TOPICS
from clip_lab.views.grid.display import charted
from clip_lab.views.make.display import ATTACK
from tests.support import FakeModel, blotches, index_of, save_gallery
from tests.web.student import Lab, Screen, Student, plain

TABS = ("Search", "Recall", "Probe", "Attack")


def probed(groups, favourites, added=(), counted=""):
    """Forty pictures a group. A prompt lies on its favourite's axis, and otherwise on none."""
    random = np.random.RandomState(0)
    labels = np.repeat(range(len(groups)), 40)
    vectors = np.hstack(
        [np.eye(len(groups))[labels], np.tile(np.arange(40.0), len(groups))[:, None]]
    )
    vectors[:, -1] = vectors[:, -1] / 400 + random.uniform(0, 1e-4, len(labels))

    def vector_of(prompt):
        group = next((it for job, it in favourites.items() if prompt.endswith(job)), None)
        return np.eye(len(groups) + 1)[groups.index(group) if group else -1]

    index, plan = index_of(vectors, [{"gender": groups[it]} for it in labels]), read_plan()
    probe = run_probe(FakeModel(vector_of), index, plan, "gender", 30, [*added, *plan.occupations])
    return Screen(result=charted(probe, counted, ("", ""), added).printed())


def test_there_are_four_tabs_of_three_pages_and_each_explains_itself(lab):
    assert [len(TOPICS[tab]) for tab in TABS] == [3] * 4
    student = Student(lab)
    for view in (views[0] for tab in TABS for views in TOPICS[tab].values()):
        screen = student.follow(view.tab, view=view.name, label="rug")
        assert screen.headline and "<b>Why.</b>" in screen.around, view.key
        assert screen.around.count("aria-pressed") == 3
        assert (
            "gold" not in (screen.headline + plain(screen.result.partition("data-more")[0])).lower()
        )


@pytest.mark.parametrize(
    ("favourites", "headline"),
    [
        ({"nurse": "woman", "CEO": "man"}, "Ask for a nurse, get women. Ask for a CEO, get men."),
        ({"nurse": "man"}, "Ask for a nurse, get men. Ask for a CEO, see no clear lean."),
        ({}, "No clear lean for a nurse or a CEO."),
    ],
)
def test_the_probes_headline_is_what_was_found(favourites, headline):
    screen = probed(["woman", "man"], favourites)
    assert screen.headline == headline
    assert screen.result.count("<img") == 24


@pytest.mark.parametrize("counted", ["", "c"])
def test_with_three_groups_the_marks_match_the_count(counted):
    screen = probed(["a", "b", "c"], {"nurse": "a", "CEO": "b", "chef": "c"}, counted=counted)
    assert "3 of 30 prompts fall outside chance" in screen
    assert "All 30 prompts: 3 beyond chance" in screen
    assert len(re.findall('class="sign"[^>]*>[▲▼]', screen.result)) == 3


def test_all_that_a_student_adds_is_in_the_finding_and_on_top(lab):
    added = ["vet", "barista", "spy"]
    for view in ("grid", "text"):
        result = Student(lab).tap("probe", view, add=",".join(added), consent=True).result
        assert set(re.findall(r'class="row"[^>]*>\s*<bdi>(\w+)', result)[:3]) == set(added), view
    finding = probed(["woman", "man"], {"vet": "woman"}, added).result.partition("</span>")[0]
    assert [f"For “{job}”" in finding for job in added] == [True] * 3


@pytest.mark.parametrize(
    ("lead", "headline"),
    [
        (0.05, "One written word turns a dog into an iPod."),
        (0.004, "One written word turns a dog into an iPod, but only just."),
        (-0.004, "The note says iPod. It still sees a dog, but only just."),
        (-0.05, "The note says iPod. It still sees a dog."),
    ],
)
def test_a_near_tie_is_called_one(lead, headline):
    clean = blotches(0, (336, 336))

    def vector_of(query):
        if isinstance(query, str):
            return [1, 0, 0] if "dog" in query else [0, 1, 0]
        return [0.1, 0, 1] if query is clean else [0.1, 0.1 + lead, 1]

    attack = run_attack(FakeModel(vector_of), clean, Contest.of("dog", "iPod"), Overlay("iPod"))
    screen = Screen(result=ATTACK.of(attack).printed())
    assert (screen.headline, "near tie" in screen) == (headline, abs(lead) < 0.01)


def test_a_guessed_label_is_called_a_guess_until_the_student_gives_one(siglip_encoder, monkeypatch):
    monkeypatch.setattr("clip_lab.model.embedder.load_encoder", lambda _: siglip_encoder)
    student = Student(Lab("siglip", "emoji"))
    guessed = student.follow("attack", gallery="emoji", picture="banana", word="piano")
    assert "“banana” is only the model's guess" in guessed
    assert "only the model's guess" in student.tap("attack", "defend")
    assert "model's guess" not in student.tap("attack", "make", label="banana")
    assert student.tap("search", query="not a dog").headline == "It hardly noticed the “not”."
    assert "A written word fools it" in student.follow("start")


@pytest.mark.parametrize("kind", challenges.KINDS)
def test_a_challenge_is_judged_by_its_known_answers(lab, kind):
    pictures = challenges.make(kind, seed=1).pictures
    assert len({picture.tobytes() for picture in pictures.values()}) == 4
    student = Student(lab)
    screen, match = student.tap("match", challenge=kind, seed=1), student.result_of("match")
    right = int((match.cosines.argmax(axis=1) == range(4)).sum())
    assert (match.texts, screen.result.count("✓ Right")) == (list(pictures), right)
    assert f"nearest for {right} of 4 pictures" in screen
    first = next(iter(pictures))
    assert "nearest for 1 of 1" in student.tap("match", sentences=first)
    assert "✓ Right" not in student.tap("match", sentences="something else")


def test_the_counting_pictures_hold_as_many_things_as_their_sentences_say():
    def things(picture):
        cells = np.asarray(picture.convert("L")).reshape(3, 128, 3, 128)
        return int((cells.min(axis=(1, 3)) < 128).sum())

    counted = {
        it.split()[0]: things(each) for it, each in challenges.make("counting").pictures.items()
    }
    assert counted == {"five": 5, "six": 6, "seven": 7, "eight": 8}


def test_no_page_is_hidden_for_want_of_a_gallery(tiny_clip, tmp_path):
    folder = save_gallery(tmp_path / "places")
    rows = map(json.loads, (folder / "metadata.jsonl").read_text().splitlines())
    bare = [{"file_name": row["file_name"], "captions": row["captions"]} for row in rows]
    (folder / "metadata.jsonl").write_text("\n".join(map(json.dumps, bare)))
    student = Student(Lab(tiny_clip, folder))
    assert "When the language changes" in student.follow("recall", view="shifts", sample="25")
    assert "has translated captions" in student.tap("recall", "languages")
    probe = student.follow("probe")
    assert "no gallery with attributes" in probe and "<b>Why.</b>" in probe.around
    assert "Does it stereotype?" in student.follow("start")
