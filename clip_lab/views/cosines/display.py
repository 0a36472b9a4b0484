"""Given cosines, each with its rank."""

from clip_lab.retrieval.typed import TypedCosines
from clip_lab.views.common.display import Display, Rows
from clip_lab.views.common.figures import Figure


def _rows(ranked: TypedCosines) -> Rows:
    for picture, cosine in enumerate(ranked.cosines, 1):
        yield {"picture": picture, "cosine": cosine, "rank": ranked.rank(picture)}


RANKED = Display(
    TypedCosines,
    "cosines/result.html",
    figures=lambda it: {
        "gold_rank": Figure.count("gold's rank", it.rank(it.gold), len(it.cosines), 1)
    },
    rows=_rows,
    data=vars,
    draw=None,
)
