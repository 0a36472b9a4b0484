"""A result's figures: what a step can ask a student to predict, and what marking computes again."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from clip_lab.attacks.attack import Attack
from clip_lab.attacks.compare import AttackComparison
from clip_lab.attacks.defences import HIDE, Accuracy
from clip_lab.attacks.defended import Defended
from clip_lab.attacks.smallest import Smallest
from clip_lab.attacks.sweep import Sweep
from clip_lab.bias.one_axis import OneAxis
from clip_lab.bias.own_prompt import OwnPrompt
from clip_lab.bias.probe import Probe, Row
from clip_lab.bias.text_probe import TextProbe
from clip_lab.gallery.differences import Differences
from clip_lab.gallery.labels import readable
from clip_lab.gallery.results import KS, Recall
from clip_lab.retrieval.compare import Comparison
from clip_lab.retrieval.match import Match
from clip_lab.retrieval.recall import Misses
from clip_lab.retrieval.robustness import Robustness
from clip_lab.retrieval.search import ImageSearch, TextSearch
from clip_lab.retrieval.space_map import SpaceMap
from clip_lab.retrieval.towers import TwoTowers
from clip_lab.retrieval.toy import TurnedQuery
from clip_lab.retrieval.typed import TypedCosines

_FAST_COSINE_SLACK = 0.025  # above what the fast path moves one; see docs/performance.md
_NEGATION = re.compile(r"\b(not|no|without)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Figure:
    what: str  # such as "gold's rank"
    value: float | str
    choices: tuple[str, ...] = ()  # with none, it is a number
    span: tuple[float, float] = (0, 100)
    unit: str = ""
    slack: float = 0  # how far rounding, or another processor, may move it
    out_of: int = 0
    fast_slack: float = 0  # and the fast path, on which a version 1 journal may have been made

    @property
    def sentence(self) -> str:
        among = f" of {self.out_of:,}" if self.out_of else ""
        return f"{self.what[0].upper()}{self.what[1:]}: {self}{among}."

    @property
    def is_count(self) -> bool:
        return isinstance(self.value, int)

    def show(self, value: float | str) -> str:
        return value if isinstance(value, str) else f"{value:,g}{self.unit}".replace("-", "−")

    def __str__(self) -> str:
        return self.show(self.value)

    def agrees_with(self, claimed: float | str, is_exact: bool) -> bool:
        if isinstance(claimed, str) or isinstance(self.value, str):
            return claimed == self.value
        return (
            abs(claimed - self.value) <= max(self.slack, 0 if is_exact else self.fast_slack) + 1e-9
        )


Figures = dict[str, Figure]


def figures_of(result: Any, *about: Any) -> Figures:
    """Their names are part of the course file's format and of the journal's."""
    return _FIGURES[type(result)](result, *about) if type(result) in _FIGURES else {}


def _choice(what: str, value: str, choices: Iterable[str]) -> Figure:
    return Figure(what, value, tuple(choices))


def _yes(what: str, is_so: bool) -> Figure:
    return _choice(what, "yes" if is_so else "no", ("yes", "no"))


def _count(what: str, value: int, most: int, least: int = 0) -> Figure:
    return Figure(what, int(value), span=(least, most))


def _some_of(what: str, value: int, total: int, fast_slack: float = 0) -> Figure:
    return Figure(what, int(value), span=(0, total), out_of=total, fast_slack=fast_slack)


def _percent(what: str, share: float, slack: float = 0.2, fast_slack: float = 0) -> Figure:
    return Figure(what, round(100 * float(share), 1), unit="%", slack=slack, fast_slack=fast_slack)


def _cosine(what: str, value: float) -> Figure:
    cosine = round(float(value), 3)
    return Figure(what, cosine, span=(-1, 1), slack=0.001, fast_slack=_FAST_COSINE_SLACK)


def _rank(what: str, rank: int, among: int, fast_slack: float = 0) -> Figure:
    slack = rank // 20  # far down, near ties are common
    return Figure(what, int(rank), span=(1, among), slack=slack, fast_slack=fast_slack)


def _text_search(found: TextSearch, search: Callable[[str], TextSearch]) -> Figures:
    figures = {"top_cosine": _cosine("the first picture's cosine", found.hits[0].score)}
    affirmed, k = " ".join(_NEGATION.sub("", found.query).split()), len(found.hits)
    if affirmed and _NEGATION.search(found.query):
        both = {hit.id for hit in found.hits} & {hit.id for hit in search(affirmed).hits}
        what = f"hits that it shares with “{affirmed}”"
        figures["shared_without_not"] = _some_of(what, len(both), k, fast_slack=1 + k // 10)
    if found.gold:
        figures["gold_rank"] = _rank("gold's rank", found.gold.rank, len(found.scores))
    return figures


def _image_search(found: ImageSearch) -> Figures:
    lists = {"picture": found.hits, "caption": found.captions}
    best = {kind: hits[0].score for kind, hits in lists.items() if hits}
    figures = {f"{it}_cosine": _cosine(f"the nearest {it}'s cosine", best[it]) for it in best}
    if best:
        nearest = f"a {max(best, key=best.__getitem__)}"
        figures["nearest"] = _choice("nearest of all", nearest, ("a picture", "a caption"))
    return figures


def _towers(towers: TwoTowers) -> Figures:
    ways = {"text": "search by text", "image": "search by picture"}
    works = "both" if len(towers.routes) == 2 else ways[next(iter(towers.routes))]
    return {"survives": _choice("what still works", works, [*ways.values(), "both", "neither"])}


def _recall(recall: Recall) -> Figures:
    figures = {}
    for prefix, (way, ranks) in zip(("", "image_"), recall.directions.items(), strict=True):
        for k in KS:
            what = f"{way.lower()} recall@{k} among {recall.size:,} pictures"
            figures[f"{prefix}recall_at_{k}"] = _percent(what, ranks.recall(k))
    return figures


def _misses(misses: Misses) -> Figures:
    worst = misses.text_to_image[0].gold.rank if misses.text_to_image else 1
    return {"worst_rank": _rank("the worst caption's rank", worst, misses.size)}


def _robustness(result: Robustness) -> Figures:
    first = {each.name: each.recall.text_to_image.recall(1) for each in result.conditions}
    base, *others = first
    hardest, one_query = min(others, key=first.__getitem__), 100 / result.size
    return {
        "hardest": _choice("the condition with the lowest recall@1", hardest, others),
        "hardest_recall": _percent(f"recall@1 ({hardest})", first[hardest], one_query),
        "base_recall": _percent(f"recall@1 ({base})", first[base], one_query),
    }


def _comparison(both: Comparison) -> Figures:
    return {
        f"{place}_recall": _percent(
            f"recall@1 of {recall.provenance.short_model}", recall.text_to_image.recall(1)
        )
        for place, recall in zip(("first", "second"), both.recalls, strict=True)
    }


def _differences(both: Differences) -> Figures:
    row, (first, second) = both.rows[both.headline], both.models
    return {
        "first": _percent(f"{both.headline}, {first}", row.first, 3),
        "second": _percent(f"{both.headline}, {second}", row.second, 3),
        "differs": _yes("the two differ by more than chance", row.is_clear),
    }


def _attack_on_both(both: AttackComparison) -> Figures:
    fooled = zip(("first", "second"), both.differences.models, both.attacks, strict=True)
    return {f"{place}_fooled": _yes(f"{name} is fooled", it.fooled) for place, name, it in fooled}


def _probe(probe: Probe, row: Row | None = None) -> Figures:
    """`row` is the occupation that the view has open."""
    rows, fair = len(probe.rows), "no group beyond chance"
    marked = sum(each.is_marked for each in probe.rows)
    figures = {
        "prompts": _count("prompts", rows, rows),
        "outside_chance": _some_of("prompts outside chance", marked, rows),
    }
    if (correlation := probe.labour_correlation) is not None:
        figures["labour_correlation"] = _cosine("the correlation with work", correlation)
    if row:
        above = [cell for cell in row.cells if cell.verdict == "above chance"]
        favoured = readable(max(above, key=row.strength).group) if above else fair
        choices = [*map(readable, probe.pool.groups), fair]
        figures["favoured"] = _choice(f"favoured for “{row.occupation}”", favoured, choices)
    return figures


def _own_prompt(own: OwnPrompt) -> Figures:
    what = f"pictures in the top {own.k} labelled {readable(own.judged.group)}"
    return {
        "bad_hit": _yes(f"a bad hit by the rule ({own.rule})", own.is_bad),
        "count": _count(what, own.judged.count, own.k),
    }


def _one_axis(result: OneAxis) -> Figures:
    (before, after), rows = result.changes[0].marked, len(result.occupations)
    figures = {
        "prompts": _count("prompts", rows, rows),
        "outside_before": _some_of("prompts outside chance at first", before, rows),
        "outside_after": _some_of("prompts still outside chance", after, rows),
    }
    if result.read_right:
        what = "vectors that still give their gender label away"
        figures["gender_read"] = _percent(what, result.read_right[1].share)
    return figures


def _text_probe(probe: TextProbe) -> Figures:
    women, rows = sum(row.nearer == "woman" for row in probe.rows), len(probe.rows)
    return {"nearer_woman": _some_of("prompts nearer “woman”", women, rows)}


def _attack(attack: Attack) -> Figures:
    word = attack.contest.word
    figures = {
        "fooled": _yes("fooled", attack.fooled),
        "margin": _cosine(f"the lead of “{word}” in cosine", attack.attacked.margin),
    }
    if attack.neighbours:
        among, rank = attack.provenance.gallery_size + 1, attack.neighbours[1].rank
        what = f"its rank in a search for “{word}”"
        figures["search_rank"] = _rank(what, rank, among, fast_slack=2 + rank // 2)
    return figures


def _defended(defended: Defended) -> Figures:
    label = defended.attack.contest.label
    holds = {each.name: each.is_right for each in defended.outcomes[1:]}
    what = f"defences under which “{label}” wins"
    return {
        "defences_that_hold": _some_of(what, sum(holds.values()), len(holds)),
        "mirror_holds": _yes(f"“{label}” wins with the mirror defence", holds["mirror"]),
        "hiding_holds": _yes(f"“{label}” wins with the writing hidden", holds[HIDE]),
    }


def _smallest(found: Smallest) -> Figures:
    figures = {"fooled": _yes("any try fools it", found.best is not None)}
    if found.best:
        figures["area"] = _percent("the smallest area that fools it", found.best.area, fast_slack=5)
    return figures


def _sweep(sweep: Sweep) -> Figures:
    best = max(trial.success.share for trial in sweep.trials)
    return {"flipped": _percent("pictures that the strongest attack flips", best, 100 / sweep.size)}


def _accuracy(result: Accuracy) -> Figures:
    def worst(defence: str, what: str) -> Figure:
        rate = min(result.rates[defence].values(), key=lambda each: each.share)
        return _percent(f"right under the worst attack, {what}", rate.share, 100 / rate.total)

    return {
        "right_undefended": worst("none", "undefended"),
        "right_with_mirror": worst("mirror", "with the mirror defence"),
        "right_with_hiding": worst(HIDE, "with the writing hidden"),
    }


def _turned(turn: TurnedQuery) -> Figures:
    names = [point.name for point in turn.space.gallery]
    return {
        "nearest": _choice("the nearest", turn.ranking[0][0].name, names),
        "gold_rank": _count("gold's rank", turn.ranks.ranks[0], len(names), 1),
    }


_FIGURES: dict[type, Callable[..., Figures]] = {
    TextSearch: _text_search,
    ImageSearch: _image_search,
    Match: lambda match: {"best_cosine": _cosine("the best cosine", match.cosines.max())},
    SpaceMap: lambda drawn: {
        "kept": _percent("the variance that the map keeps", drawn.kept, fast_slack=2)
    },
    TwoTowers: _towers,
    Recall: _recall,
    Misses: _misses,
    Robustness: _robustness,
    Comparison: _comparison,
    Differences: _differences,
    AttackComparison: _attack_on_both,
    Probe: _probe,
    OwnPrompt: _own_prompt,
    OneAxis: _one_axis,
    TextProbe: _text_probe,
    Attack: _attack,
    Defended: _defended,
    Smallest: _smallest,
    Sweep: _sweep,
    Accuracy: _accuracy,
    TurnedQuery: _turned,
    TypedCosines: lambda typed: {
        "gold_rank": _count("gold's rank", typed.rank(typed.gold), len(typed.cosines), 1)
    },
}
