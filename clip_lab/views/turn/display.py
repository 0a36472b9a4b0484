"""A ranking in two dimensions, or in more only a table of cosines."""

from clip_lab.retrieval.toy import Cosines, TurnedQuery
from clip_lab.views.common.display import Data, Display, Rows
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.turn.dial import dial


def _figures(turn: TurnedQuery) -> Figures:
    names = [point.name for point in turn.space.gallery]
    return {
        "nearest": Figure.choice("the nearest", turn.ranking[0][0].name, names),
        "gold_rank": Figure.count("the right picture's rank", turn.ranks.ranks[0], len(names), 1),
    }


def _ranking(turn: TurnedQuery) -> list[Data]:
    return [{"name": point.name, "score": score} for point, score in turn.ranking]


def _cosines(table: Cosines) -> Rows:
    for name, row in zip(table.names, table.values, strict=True):
        yield {"name": name, **dict(zip(table.queries, row, strict=True))}


TURNED = Display(
    TurnedQuery,
    "turn/result.html",
    figures=_figures,
    rows=_ranking,
    data=lambda turn: {"ranking": _ranking(turn), "gold_rank": int(turn.ranks.ranks[0])},
    draw=None,
    values={"dial_of": dial},
)
COSINES = Display(
    Cosines, "turn/result.html", figures=lambda _: {}, rows=_cosines, data=vars, draw=None
)
