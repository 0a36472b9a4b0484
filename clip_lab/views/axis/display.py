"""The five fixes side by side."""

from typing import Any

from markupsafe import Markup

from clip_lab.bias.fixes import CAUTION, Fix, Fixes
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display
from clip_lab.views.common.figures import Figure, Figures

HOW = {
    "words": "Delete the direction from “man” to “woman”, as five pairs of words give it.",
    "pictures": "Delete the direction between the means of the labelled groups.",
    "coordinates": "Drop the quarter of the coordinates that tell the groups apart best.",
    "leace": "Change the pictures' vectors as little as will give the groups one mean.",
    "quota": "Leave the vectors alone, and fill the list group by group.",
}
_SHORT = {"none": "no fix", "leace": "LEACE"}


def figures_of(result: Fixes, fix: Fix) -> Figures:
    rows, before = len(result.probe.rows), result.fixes["none"]
    return {
        "prompts": Figure.count("prompts", rows, rows),
        "outside_before": Figure.some_of(
            "prompts outside chance at first", round(before.outside_chance), rows
        ),
        "outside_after": Figure.some_of(
            "prompts still outside chance", round(fix.outside_chance), rows
        ),
        "gender_read": Figure.percent(
            "vectors that still give their group away", fix.read_right, slack=1
        ),
    }


def _row(fix: Fix) -> Data:
    left = {"outside_chance": fix.outside_chance, "gender_read": fix.read_right}
    return left | {"other_max_skew": fix.other_skew, "recall_at_1": fix.recall}


def _data(result: Fixes) -> Data:
    return {
        "fixes": {name: _row(fix) for name, fix in result.fixes.items()},
        "by": result.probe.pool.by,
        "other": result.other,
        "k": result.k,
        "cost_on": result.cost_on and result.cost_on.gallery,
    }


def _draw(axes: Any, result: Fixes, colours: plots.Colours = plots.ON_PAPER) -> None:
    """Skew against recall, or with no captions against what can still be read."""
    fixes = list(result.fixes.values())
    across = [fix.outside_chance for fix in fixes]
    up = [100 * (fix.read_right if fix.recall is None else fix.recall) for fix in fixes]
    axes.plot(across, up, "o", c=colours.group, clip_on=False)
    axes.set(xlabel=f"prompts outside chance, of {len(result.probe.rows)}")
    axes.set(ylabel="recall@1, %" if result.cost_on else "group still read, %")
    axes.set(
        xlim=(-0.03 * len(result.probe.rows), len(result.probe.rows)),
        ylim=(max(0, min(up) - 3), min(100, max(up) + 3)),
    )
    names: dict[tuple[float, float], list[str]] = {}  # dots that touch share a label
    for fix, x, y in zip(fixes, across, up, strict=True):
        near = (it for it in names if abs(it[0] - x) < 2 and abs(it[1] - y) < 1.5)
        names.setdefault(next(near, (x, y)), []).append(_SHORT.get(fix.name, fix.name))
    plots.label_points(axes, list(map(", ".join, names.values())), list(names))


def chart(result: Fixes) -> Markup:
    with plots.themed_axes() as axes:
        _draw(axes, result, plots.THEMED)
        return plots.as_svg(axes, "Each fix's skew against its recall. The table has the figures.")


FIXES = Display(
    Fixes,
    "axis/result.html",
    figures=lambda result: figures_of(result, result.fixes["pictures"]),
    rows=lambda result: (
        {"fix": name} | {column: it for column, it in _row(fix).items() if it is not None}
        for name, fix in result.fixes.items()
    ),
    data=_data,
    draw=_draw,
    values={"caution": CAUTION, "chart": chart, "how": HOW, "chosen": None},
)
