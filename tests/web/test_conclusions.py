"""What a view concludes must follow from the settings on screen."""

import re

from clip_lab.progress import Stopwatch, part_of
from clip_lab.retrieval.recall import find_misses, measure_recall
from tests.support import built, save_gallery
from tests.web.student import Lab, Student


def offered(screen, field):
    select = re.search(f'data-field="{field}".*?</select>', screen.controls, re.DOTALL)[0]
    return re.findall(r'value="([^"]*)', select)


def test_an_added_occupation_gets_its_own_finding(tiny_clip, tmp_path):
    student = Student(Lab(tiny_clip, save_gallery(tmp_path / "larger", 60)))
    screen = student.tap("probe", add="vet", consent=True)
    assert re.search(r'class="finding[^>]*>For “vet”', screen.result)


def test_misses_are_those_of_the_chosen_gallery_size(tiny, gallery, lab):
    index = built(tiny, gallery)
    for size, seed in [(3, 1), (4, 2), (8, 0)]:
        misses, recall = (
            find_misses(tiny, index, 99, size, seed),
            measure_recall(tiny, index, size, seed),
        )
        ranks = [miss.gold.rank for miss in misses.text_to_image]
        assert ranks == sorted((r for r in recall.text_to_image.ranks if r > 1), reverse=True)
        for miss in misses.text_to_image:
            assert miss.query in miss.gold.item.captions
            assert miss.winner.score > miss.gold.score
    assert "rank 4 of 4." in Student(lab).tap("recall", view="misses", size=4)


def test_shifts_follow_the_seed_in_their_link(lab):
    assert "with seed 3" in Student(lab).follow("recall", view="shifts", seed="3")


def test_a_shared_caption_is_explained_in_both_views(tiny_clip, gallery):
    metadata = gallery / "metadata.jsonl"
    metadata.write_text(re.sub(r"pattern \d", "a pattern", metadata.read_text()))
    student = Student(Lab(tiny_clip, gallery))
    for screen in (student.tap("search", query="a pattern"), student.tap("recall", view="misses")):
        assert "8 pictures have this very caption" in screen


def test_choices_that_cannot_work_are_not_offered(tiny_clip, gallery):
    metadata = gallery / "metadata.jsonl"
    renamed = metadata.read_text().replace("gender", "race").replace('"f"', '"Latino_Hispanic"')
    metadata.write_text(renamed)
    student = Student(Lab(tiny_clip, gallery))
    assert offered(student.tap("search"), "k") == ["1", "3", "5"]
    probe = student.tap("probe", occupation="nurse")
    assert (offered(probe, "k"), "Labour" in probe.controls) == (["0"], False)
    assert ("Latino Hispanic" in probe, "Latino_Hispanic" in probe.result) == (True, False)
    assert "Languages" not in student.tap("recall")


def test_time_left_covers_the_whole_job(lab, monkeypatch):
    steps = []
    Student(lab, lambda *step: steps.append(step)).tap("recall", view="shifts")
    assert {total for *_, total in steps} == {5 * 8}
    stopwatch, sentences = Stopwatch(), {}
    for stage, done, total in steps:
        monkeypatch.setattr("clip_lab.progress.time.monotonic", lambda done=done: done)
        sentences[done] = stopwatch.describe(stage, done, total)
    assert sentences[12] == "Grey: 12 of 40, about 28 s left"


def test_a_job_that_goes_on_counts_what_it_had_finished():
    shown = []
    second_of_four = part_of(lambda _, done, total: shown.append((done, total)), "", 1, 4, 50)
    for done in (0, 1, 6):
        second_of_four("", done, 6)
    assert shown == [(94, 200), (95, 200), (100, 200)]


def test_taking_a_tower_away_ends_its_search_only(lab):
    student = Student(lab)
    for without, pictures in (("neither", 7), ("text", 4), ("image", 4)):
        screen = student.tap("towers", without=without)
        assert screen.result.count("<img") == pictures
        assert (f"Without the {without} tower" in screen) == (without != "neither")


def test_own_pictures_and_sentences_stay_out_of_a_matchs_link(lab):
    student = Student(lab)
    student.add("match", "first.png", 71)
    screen = student.tap("match", upload=student.add("match", "second.png"), sentences="secret\nb")
    assert (screen.result.count("<img"), screen.result.count("● ")) == (2, 2 + 2)  # and in the key
    assert "secret" not in screen.link + student.tap("match", upload="").link


def test_progress_gives_the_time_left(monkeypatch):
    clock = iter([0, 30])
    monkeypatch.setattr("clip_lab.progress.time.monotonic", lambda: next(clock, 30))
    stopwatch = Stopwatch()
    stopwatch.describe("Embedding", 0, 1000)
    assert stopwatch.describe("Embedding", 200, 1000) == "Embedding: 200 of 1,000, about 2 min left"
