"""A search by text, and why one of its hits was found."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from clip_lab.gallery.index import Index
from clip_lab.model.protocol import Model
from clip_lab.retrieval.search import TextSearch, search_text
from clip_lab.retrieval.why import Why
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, hit_data, hit_rows
from clip_lab.views.common.figures import Figure, Figures

_NEGATION = re.compile(r"\b(not|no|without)\b", re.IGNORECASE)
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
        figures["gold_rank"] = Figure.rank("gold's rank", found.gold.rank, len(found.scores))
    return figures


def shared_without_not(model: Model, index: Index, found: TextSearch) -> Figures:
    """It takes a second search, so only a step or a journal asks for it."""
    affirmed, k = " ".join(_NEGATION.sub("", found.query).split()), len(found.hits)
    if not (affirmed and _NEGATION.search(found.query)):
        return {}
    others = search_text(model, index, affirmed, k).hits
    both = {hit.id for hit in found.hits} & {hit.id for hit in others}
    what = f"hits that it shares with “{affirmed}”"
    return {"shared_without_not": Figure.some_of(what, len(both), k, fast_slack=1 + k // 10)}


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
        c=plots.ON_PAPER.warm,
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
    values={"why": None, "recall": None, "marks": (), "spread_of": spread},
)
WHY = Display(
    Why,
    "search/why.html",
    figures=lambda why: {},
    rows=_why_rows,
    data=lambda why: {"weights": list(_why_rows(why))},
    draw=lambda axes, why: plots.heat(axes, why.picture, why.heat_map),
)
