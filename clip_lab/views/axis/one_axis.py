"""`Gallery.delete_axis` and `probe --delete-axis`: the first of the fixes, on the whole pool."""

from typing import Any

from clip_lab.bias.one_axis import CAUTION, OneAxis
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, as_data, rate_data
from clip_lab.views.grid.display import skew_rows


def _rows(result: OneAxis) -> Rows:
    for change in result.changes:
        for axis, skews in (("kept", change.before), ("deleted", change.after)):
            for occupation, skew in zip(result.occupations, skews, strict=True):
                which = {"by": change.by, "axis": axis, "occupation": occupation}
                yield from (which | row for row in skew_rows(skew))


def _data(result: OneAxis) -> Data:
    changes = {
        each.by: {
            "mean_max_skew": list(each.mean_max_skew),
            "rows_outside_chance": list(each.marked),
            "chance_max_skew": each.chance_max_skew,
        }
        for each in result.changes
    }
    return {
        "k": result.k,
        "before_and_after": changes,
        "recall": list(map(as_data, result.recall or [])),
        "gender_read_right": list(map(rate_data, result.read_right or [])),
    }


def _draw(axes: Any, result: OneAxis) -> None:
    group, earlier = result.changes[0].pool.groups[0], [100 * it.share for _, it, _ in result.leans]
    plots.against_chance(
        axes, {name: after for name, _, after in result.leans}, f"{group} (○ before)"
    )
    axes.plot(earlier, range(len(earlier)), "o", c="0.4", mfc="none", clip_on=False)


ONE_AXIS = Display(
    OneAxis, "axis/one_axis.html", lambda _: {}, _rows, _data, _draw, {"caution": CAUTION}
)
