"""What the room's votes and entries add up to."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from clip_lab.course.reports.spreadsheets import spreadsheet
from clip_lab.measures.rates import Rate
from clip_lab.views.common.figures import Figure
from clip_lab.web.live.entries import AttackScore, GameEntry, SearchScore
from clip_lab.web.live.state import LiveClass, Vote

_MOST_BARS = 11


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    is_models: bool


@dataclass(frozen=True)
class Poll:
    figure: Figure
    votes: Sequence[Vote]

    @property
    def finding(self) -> str:
        if not self.votes:
            return "Nobody voted."
        figure, total = self.figure, len(self.votes)
        if figure.value == "":
            return f"{total} voted."
        if isinstance(figure.value, str):
            return f"{self.votes.count(figure.value)} of {total} predicted that."
        numbers = [float(vote) for vote in self.votes]
        below = sum(number < figure.value for number in numbers)
        above = sum(number > figure.value for number in numbers)
        median = figure.show(round(statistics.median(numbers), 3))
        return (
            f"The room's median was {median}. Of {total}, {below} guessed lower and {above} higher."
        )

    @property
    def bars(self) -> list[Bar]:
        figure = self.figure
        if figure.choices:
            return [Bar(it, self.votes.count(it), it == figure.value) for it in figure.choices]
        low, high = figure.span
        is_count = figure.is_count
        width = math.ceil((high - low + 1) / _MOST_BARS) if is_count else (high - low) / 10
        count = math.ceil((high - low + 1) / width) if is_count else 10

        def place(vote: Vote) -> int:
            number = round(float(vote)) if is_count else float(vote)
            return min(count - 1, math.floor((number - low) / width + 1e-9))

        def label(at: int) -> str:
            first, last = low + at * width, min(high, low + (at + 1) * width - is_count)
            ends = dict.fromkeys(figure.show(round(end, 3)) for end in (first, last))
            return " to ".join(ends)

        places = [place(vote) for vote in self.votes]
        return [Bar(label(at), places.count(at), at == place(figure.value)) for at in range(count)]


@dataclass(frozen=True)
class Attacks:
    scored: list[tuple[GameEntry, AttackScore]]  # the smallest success first, and failures last

    @classmethod
    def of(cls, entries: Sequence[GameEntry]) -> "Attacks":
        pairs = [(each, each.score) for each in entries if isinstance(each.score, AttackScore)]
        return cls(sorted(pairs, key=lambda it: (not it[1].fooled, it[1].area, -it[1].margin)))

    @property
    def finding(self) -> str:
        fooled = sum(score.fooled for _, score in self.scored)
        return f"{fooled} of {len(self.scored)} fooled it." if self.scored else "No entries yet."

    @property
    def reach(self) -> float:
        """How far the chart's margins go either way. It grows in steps, so that dots stay put."""
        furthest = max((abs(score.margin) for _, score in self.scored), default=0)
        return 0.05 * max(1, math.ceil(furthest / 0.05))

    @staticmethod
    def across(area: float) -> float:
        """From 0.1% to 100% on a log scale, since the contest is among the small ones."""
        return max(0, 1 + math.log10(max(area, 1e-9)) / 3)


@dataclass(frozen=True)
class Descriptions:
    scored: list[tuple[GameEntry, SearchScore]]  # the worst miss first

    @classmethod
    def of(cls, entries: Sequence[GameEntry]) -> "Descriptions":
        pairs = [(each, each.score) for each in entries if isinstance(each.score, SearchScore)]
        return cls(sorted(pairs, key=lambda it: -it[1].rank))

    def recall(self, k: int) -> Rate:
        return Rate(sum(score.rank <= k for _, score in self.scored), len(self.scored))

    @property
    def finding(self) -> str:
        if not self.scored:
            return "No descriptions yet."
        first = self.recall(1)
        return f"{first.count} of {first.total} descriptions found their picture first."


def tallies_table(live_class: LiveClass) -> bytes:
    """Votes are only counted, and words are there only if they were approved."""
    columns = ["step", "what", "answer", "count", "is_models_answer", "name", "fooled", "area"]
    columns += ["margin", "rank", "words", "foul", "struck_off"]
    rows: list[dict[str, Any]] = []
    for key, stage in live_class.stages.items():
        if figure := stage.asked.figure:
            votes = live_class.votes_on(key)
            for answer in figure.choices or sorted({float(figure.value), *votes}):
                counted = {"count": votes.count(answer), "is_models_answer": answer == figure.value}
                rows.append({"step": key, "what": figure.what, "answer": answer, **counted})
        for played in stage.rounds.values():
            for entry in (each.public for each in live_class.entries(played)):
                words = entry.content.words if entry.content else ""
                who = {"step": key, "what": played.game.title, "name": entry.name, "words": words}
                who["struck_off"] = "True" if entry.is_struck else ""
                score = vars(entry.score).items()
                rows.append(
                    {name: round(it, 5) if type(it) is float else it for name, it in score} | who
                )
    return spreadsheet([columns, *([row.get(name, "") for name in columns] for row in rows)])
