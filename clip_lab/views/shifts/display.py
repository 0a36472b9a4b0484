"""Recall on one sample under several conditions: shifts, or languages."""

from typing import Any

from clip_lab.retrieval.robustness import Robustness
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.curve.display import RECALL


def _figures(result: Robustness) -> Figures:
    first = {each.name: each.recall.text_to_image.recall(1) for each in result.conditions}
    base, *others = first
    hardest, one_query = min(others, key=first.__getitem__), 100 / result.size
    return {
        "hardest": Figure.choice("the condition with the lowest recall@1", hardest, others),
        "hardest_recall": Figure.percent(f"recall@1 ({hardest})", first[hardest], one_query),
        "base_recall": Figure.percent(f"recall@1 ({base})", first[base], one_query),
    }


def _rows(result: Robustness) -> Rows:
    for each in result.conditions:
        yield from ({"condition": each.name, **row} for row in RECALL.rows(each.recall))


def _data(result: Robustness) -> Data:
    conditions = {
        each.name: RECALL.data(each.recall) | {"truncated": each.truncated, "unknown": each.unknown}
        for each in result.conditions
    }
    return {"sample": result.size, "seed": result.seed, "conditions": conditions}


def _draw(axes: Any, result: Robustness) -> None:
    first = result.to_frame().query("k == 1 and direction == 'Text → image'")
    plots.intervals(axes, first, ["condition"], "recall", "text → image recall@1, %")


ROBUSTNESS = Display(
    Robustness,
    "shifts/result.html",
    figures=_figures,
    rows=_rows,
    data=_data,
    draw=_draw,
    ranked_among=lambda result: result.size,
)
