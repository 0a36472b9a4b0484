"""Each occupation as a dot, with its name where there is room."""

import numpy as np
from markupsafe import Markup

from clip_lab.bias.probe import Probe
from clip_lab.views.common import plots


def labour_scatter(probe: Probe) -> Markup:
    names, at_work, retrieved = zip(*probe.against_labour, strict=True)
    points = 100 * np.array([at_work, retrieved]).T
    with plots.themed_axes(
        "women in the occupation, %", f"women in the top {probe.k}, %", 3.4
    ) as axes:
        axes.plot(*points.T, "o", c=plots.THEMED.group, clip_on=False)
        axes.set(xlim=(0, 100), ylim=(0, 100))
        plots.label_points(axes, names, points)
        return plots.as_svg(
            axes, "Share of women retrieved against share of women in each occupation."
        )
