"""How two models differ, with paired intervals."""

from typing import Any

from clip_lab.gallery.differences import Differences
from clip_lab.retrieval.compare import Comparison
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, as_data
from clip_lab.views.common.figures import Figure, Figures


def _figures(both: Differences) -> Figures:
    row, (first, second) = both.rows[both.headline], both.models
    return {
        "first": Figure.percent(f"{both.headline}, {first}", row.first, 3),
        "second": Figure.percent(f"{both.headline}, {second}", row.second, 3),
        "differs": Figure.yes_or_no("the two differ by more than chance", row.is_clear),
    }


def _rows(both: Differences) -> Rows:
    for name, row in both.rows.items():
        shares = dict(zip(both.models, (row.first, row.second), strict=True))
        interval = dict(zip(("low", "high"), row.interval, strict=True))
        yield {"figure": name, **shares, "change": row.change, **interval, "is_clear": row.is_clear}


def _data(both: Differences) -> Data:
    rows = {name: {**vars(row), "interval": list(row.interval)} for name, row in both.rows.items()}
    return {"models": list(both.models), "rows": rows}


def _draw(axes: Any, both: Differences) -> None:
    plots.intervals(
        axes, both.to_frame(), ["figure"], "change", "{1} − {0},\nin points".format(*both.models)
    )
    axes.axvline(0, c=plots.ON_PAPER.ink, lw=0.8)


def _recalls(both: Comparison) -> Figures:
    return {
        f"{place}_recall": Figure.percent(
            f"recall@1 of {recall.provenance.short_model}", recall.text_to_image.recall(1)
        )
        for place, recall in zip(("first", "second"), both.recalls, strict=True)
    }


DIFFERENCES = Display(Differences, "models/differences.html", _figures, _rows, _data, _draw)
COMPARISON = Display(
    Comparison,
    "models/result.html",
    figures=_recalls,
    rows=lambda both: _rows(both.differences),
    data=lambda both: {
        "recalls": list(map(as_data, both.recalls)),
        "searches": list(map(as_data, both.searches)),
        "differences": as_data(both.differences),
    },
    draw=lambda axes, both: _draw(axes, both.differences),
)
