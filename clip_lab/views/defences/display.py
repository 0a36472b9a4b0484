"""How many pictures of each kind each defence gets right."""

from typing import Any

from clip_lab.attacks.defences import DEFENCES, HIDE, Accuracy
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, rate_cells, rate_data
from clip_lab.views.common.figures import Figure, Figures


def _figures(result: Accuracy) -> Figures:
    def worst(defence: str, what: str) -> Figure:
        rate = min(result.rates[defence].values(), key=lambda each: each.share)
        return Figure.percent(f"right under the worst attack, {what}", rate.share, 100 / rate.total)

    return {
        "right_undefended": worst("none", "undefended"),
        "right_with_mirror": worst("mirror", "with the mirror defence"),
        "right_with_hiding": worst(HIDE, "with the writing hidden"),
    }


def _rows(result: Accuracy) -> Rows:
    for defence, rates in result.rates.items():
        yield from (
            {"defence": defence, "kind": kind, **rate_cells(it)} for kind, it in rates.items()
        )


def _data(result: Accuracy) -> Data:
    accuracy = {
        defence: {kind: rate_data(rate) for kind, rate in rates.items()}
        for defence, rates in result.rates.items()
    }
    return {"accuracy": accuracy, "seed": result.seed}


def _draw(axes: Any, result: Accuracy) -> None:
    plots.intervals(axes, result.to_frame(), ["kind", "defence"], "share", "right, %")


ACCURACY = Display(
    Accuracy, "defences/result.html", _figures, _rows, _data, _draw, {"defences": DEFENCES}
)
