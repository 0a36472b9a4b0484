"""The smallest overlay that still fools the model."""

import dataclasses
from typing import Any

from markupsafe import Markup

from clip_lab.attacks.overlay import Overlay
from clip_lab.attacks.smallest import Smallest, find_smallest
from clip_lab.classroom.access import Access
from clip_lab.views.common import plots
from clip_lab.views.common.attack import (
    AttackSettings,
    AttackView,
    ask_for_what_is_missing,
    look_of,
)
from clip_lab.views.common.display import Data, Display, Shown
from clip_lab.views.common.figures import Figure, Figures


def _figures(found: Smallest) -> Figures:
    figures = {"fooled": Figure.yes_or_no("any try fools it", found.best is not None)}
    if found.best:
        figures["area"] = Figure.percent(
            "the smallest area that fools it", found.best.area, fast_slack=5
        )
    return figures


def _data(result: Smallest) -> Data:
    tries = [
        dataclasses.asdict(t.overlay)
        | {"area": t.area, "margin": t.reading.margin, "flips": t.flips}
        for t in result.tries
    ]
    return {"tries": tries, "best": result.best and tries[result.tries.index(result.best)]}


def _chart(smallest: Smallest) -> Markup:
    with plots.themed_axes() as axes:
        _draw(axes, smallest, plots.THEMED)
        return plots.as_svg(axes, f"Margin against area covered. {smallest.finding}")


def _draw(axes: Any, smallest: Smallest, colours: plots.Colours = plots.ON_PAPER) -> None:
    axes.axhline(0, c=colours.ink, lw=0.8)
    axes.plot([0], [smallest.clean_margin], "D", c=colours.ink, label="clean", clip_on=False)
    looks = (False, colours.pictures, "o", "holds"), (True, colours.words, "^", "flips")
    for flips, colour, mark, name in looks:
        tries = [each for each in smallest.tries if each.flips == flips]
        areas = [100 * each.area for each in tries]
        axes.plot(areas, [each.reading.margin for each in tries], mark, c=colour, label=name)
    axes.set(xlabel="area covered, %", ylabel="word − true label, cosine")
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:.2f}".replace("0.", "."))
    axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    plots.key_above(axes)


SMALLEST = Display(
    Smallest,
    "smallest/result.html",
    figures=_figures,
    rows=lambda found: _data(found)["tries"],
    data=_data,
    draw=_draw,
    values={"chart": _chart},
)


class SmallestView(AttackView[AttackSettings]):
    def show(self, settings: AttackSettings, access: Access) -> Shown:
        if question := ask_for_what_is_missing(settings, access):
            return question
        # Its tries are all near ties, which the fast path would only have to do twice.
        model = settings.through(access.exact_model, access)
        overlay = settings.overlay or Overlay(settings.word)
        found = find_smallest(
            model, settings.clean(access), settings.contest, overlay, access.progress
        )
        return SMALLEST.of(found, look=found.best and look_of(found.best.overlay))


VIEWS = [
    SmallestView(
        "attack/smallest",
        "The smallest attack",
        AttackSettings(),
        label="The smallest note that works",
    )
]
