"""The probe again, once the direction from “man” to “woman” has been deleted."""

from collections.abc import Hashable
from typing import Any

from clip_lab.bias.one_axis import CAUTION, OneAxis, delete_gender_axis
from clip_lab.bias.skew import Skew
from clip_lab.classroom.access import Access
from clip_lab.gallery.index import Index
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, Shown, as_data, rate_data
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.common.probe import PoolView, ProbeSettings
from clip_lab.views.grid.display import skew_rows


def _figures(result: OneAxis) -> Figures:
    (before, after), rows = result.changes[0].marked, len(result.occupations)
    figures = {
        "prompts": Figure.count("prompts", rows, rows),
        "outside_before": Figure.some_of("prompts outside chance at first", before, rows),
        "outside_after": Figure.some_of("prompts still outside chance", after, rows),
    }
    if result.read_right:
        what = "vectors that still give their gender label away"
        figures["gender_read"] = Figure.percent(what, result.read_right[1].share)
    return figures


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
    OneAxis, "axis/result.html", _figures, _rows, _data, _draw, {"caution": CAUTION, "added": ()}
)


class Axis(PoolView[ProbeSettings]):
    def show(self, settings: ProbeSettings, access: Access) -> Shown:
        index = access.served_index(settings.gallery)
        probe = settings.run(access.model, index, access)
        cost_on = _captioned(access, index)
        result = delete_gender_axis(index.through(access.model), index, probe, cost_on)
        added, change = settings.added(access.room.plan), result.changes[0]
        own = [
            f"“{name}” was {_side(before)} chance, and is now {_side(after)} it."
            for name, before, after in zip(
                result.occupations, change.before, change.after, strict=True
            )
            if name in added and before.can_tell
        ]
        return ONE_AXIS.of(result, finding=" ".join([*own, result.finding]), added=added)

    def depends_on(self, access: Access) -> Hashable:
        galleries = access.room.galleries
        return tuple(name for name in galleries.captioned() if galleries[name].index)


def _side(skew: Skew) -> str:
    return "outside" if skew.is_marked else "within"


def _captioned(access: Access, probed: Index) -> Index | None:
    """On which the cost in recall is measured. It must be in the same space."""
    galleries = access.room.galleries
    ready = filter(None, (galleries[name].index for name in galleries.captioned()))
    return next((each for each in ready if each.transforms == probed.transforms), None)


VIEWS = [Axis("probe/axis", "Deleting an axis", ProbeSettings(), ahead=True)]
