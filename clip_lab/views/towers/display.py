"""What each tower that is left finds."""

from clip_lab.retrieval.towers import TwoTowers
from clip_lab.views.common.display import Display, Rows, hit_rows
from clip_lab.views.common.figures import Figure, Figures


def _figures(towers: TwoTowers) -> Figures:
    ways = {"text": "search by text", "image": "search by picture"}
    works = "both" if len(towers.routes) == 2 else ways[next(iter(towers.routes))]
    return {
        "survives": Figure.choice("what still works", works, [*ways.values(), "both", "neither"])
    }


def _rows(towers: TwoTowers) -> Rows:
    for tower, (_, hits) in towers.routes.items():
        yield from ({"tower": tower, **row} for row in hit_rows(hits))


TOWERS = Display(
    TwoTowers,
    "towers/result.html",
    figures=_figures,
    rows=_rows,
    data=lambda towers: {"query": towers.query, "hits": list(_rows(towers))},
    draw=None,
)
