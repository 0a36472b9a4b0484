"""A search by text, and why one of its hits was found."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clip_lab.retrieval.negation import Negation
from clip_lab.retrieval.search import TextSearch
from clip_lab.retrieval.why import Why
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, hit_data, hit_rows
from clip_lab.views.common.figures import Figure, Figures

_BINS = 48


@dataclass(frozen=True)
class Spread:
    """How a gallery's cosines are spread. Heights and places are shares of the chart."""

    heights: list[float]
    low: float
    high: float
    median: float
    top_tenth: float

    def place(self, score: float) -> float:
        return (score - self.low) / (self.high - self.low or 1)


def spread(scores: np.ndarray) -> Spread:
    counts, _ = np.histogram(scores, _BINS)
    low, median, top_tenth, high = np.quantile(scores, [0, 0.5, 0.9, 1]).tolist()
    return Spread((counts / counts.max()).tolist(), low, high, median, top_tenth)


def _figures(found: TextSearch) -> Figures:
    figures = {"top_cosine": Figure.cosine("the first picture's cosine", found.hits[0].score)}
    if found.gold:
        figures["gold_rank"] = Figure.rank(
            "the right picture's rank", found.gold.rank, len(found.scores)
        )
    return figures


def negation_figures(negation: Negation | None) -> Figures:
    if negation is None:
        return {}
    thing, k = f"“{negation.affirmed.query}”", len(negation.affirmed.hits)
    shared = Figure.some_of(f"hits that it shares with {thing}", negation.shared, k, 1 + k // 10)
    if negation.alike is None:
        return {"shared_without_not": shared}
    alike = Figure.some_of(f"hits in the quarter most like {thing}", negation.alike, k)
    return {"shared_without_not": shared, "like_the_negated": alike}


def _data(found: TextSearch) -> Data:
    return {
        "hits": list(map(hit_data, found.hits)),
        "query": found.query,
        "k": found.k,
        "gold": found.gold and hit_data(found.gold),
        "warnings": found.warnings,
    }


def _draw(axes: Any, found: TextSearch) -> None:
    axes.hist(found.scores, 48, color="0.7")
    axes.plot(
        [hit.score for hit in found.hits],
        [0] * len(found.hits),
        "^",
        c=plots.ON_PAPER.pictures,
        clip_on=False,
    )
    axes.set(xlabel="cosine; ▲ the hits", ylabel="pictures")


def _why_rows(why: Why) -> Rows:
    yield from ({"part": word, "kind": "word", "weight": fall} for word, fall in why.words)
    for row, falls in enumerate(why.heat_map.patches.tolist()):
        for column, fall in enumerate(falls):
            yield {"part": f"{row},{column}", "kind": "patch", "weight": fall}


SEARCH = Display(
    TextSearch,
    "search/result.html",
    figures=_figures,
    rows=lambda found: hit_rows(found.hits),
    data=_data,
    draw=_draw,
    values={
        "why": None,
        "recall": None,
        "negation": None,
        "among": None,
        "marks": (),
        "spread_of": spread,
    },
)
WHY = Display(
    Why,
    "search/reasons.html",
    figures=lambda why: {},
    rows=_why_rows,
    data=lambda why: {"weights": list(_why_rows(why))},
    draw=lambda axes, why: plots.heat(axes, why.picture, why.heat_map),
)
