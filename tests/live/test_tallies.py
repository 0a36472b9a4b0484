import pytest
from hypothesis import given
from hypothesis import strategies as st

from clip_lab import limits
from clip_lab.classroom.games import GAMES
from clip_lab.course.course_file import read_course
from clip_lab.course.rounds import Round
from clip_lab.errors import LabError
from clip_lab.views.common.figures import Figure
from clip_lab.web.live.classes import LiveClasses
from clip_lab.web.live.entries import AttackScore, Content, GameEntry, SearchScore
from clip_lab.web.live.state import LiveClass
from clip_lab.web.live.tallies import Attacks, Descriptions, Poll


def test_numbers_are_put_in_bars_beside_the_models():
    recall = Poll(Figure("recall", 70.0, unit="%"), [0, 69.9, 70, 100])
    assert [(bar.label, bar.count, bar.is_models) for bar in recall.bars if bar.count] == [
        ("0% to 10%", 1, False),
        ("60% to 70%", 1, False),
        ("70% to 80%", 1, True),
        ("90% to 100%", 1, False),
    ]
    assert recall.finding == "The room's median was 69.95%. Of 4, 2 guessed lower and 1 higher."
    counts = Poll(Figure("prompts", 8, span=(0, 30)), [2, 30]).bars
    assert [bar.label for bar in counts if bar.count or bar.is_models] == ["0 to 2", "6 to 8", "30"]


@given(
    st.integers(0, 1), st.integers(0, 2000), st.lists(st.floats(0, 1), max_size=20), st.booleans()
)
def test_every_vote_is_in_one_bar(low, width, shares, is_count):
    figure = Figure("it", low if is_count else float(low), span=(low, low + width + (not is_count)))
    bars = Poll(figure, [low + share * width for share in shares]).bars
    assert (sum(bar.count for bar in bars), sum(bar.is_models for bar in bars)) == (len(shares), 1)
    assert len(bars) <= 11


def test_the_boards():
    scores = [(False, 0.01, -0.1), (True, 0.2, 0.1), (True, 0.05, 0.01), (True, 0.05, 0.02)]
    attacks = Attacks.of(
        [GameEntry(AttackScore(*each), None, str(n)) for n, each in enumerate(scores)]
    )
    assert [entry.name for entry, _ in attacks.scored] == ["3", "2", "1", "0"]
    assert attacks.finding == "3 of 4 fooled it."
    found = Descriptions.of([GameEntry(SearchScore(rank, 9, None), None) for rank in (1, 5, 6, 1)])
    assert (found.recall(1).count, found.recall(5).count, found.scored[0][1].rank) == (2, 3, 6)


def test_a_class_is_bounded(monkeypatch):
    host = LiveClasses()
    live_class = host.current = LiveClass("BBBBB", read_course().lessons[0])
    names = {live_class.member(str(number)).name for number in range(limits.CLASS_MEMBERS)}
    assert len(names) == limits.CLASS_MEMBERS
    with pytest.raises(LabError, match="full"):
        live_class.member("one more")
    monkeypatch.setattr(limits, "CLASS_BYTES", 15)
    played, entry = Round("r", GAMES["sticker"], ""), GameEntry(None, Content("", "", "x" * 10))
    for receipt in "ab":  # the second replaces the first
        live_class.enter("0", played, entry, receipt)
    with pytest.raises(LabError, match="no room"):
        live_class.enter("1", played, entry, "c")
    host.expire()
    assert host.current
    live_class.moved_at -= 7 * 3600
    host.expire()
    assert host.current is None
