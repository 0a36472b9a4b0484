"""Each occupation as a dot, with its name where there is room."""

import numpy as np
from markupsafe import Markup

from clip_lab.bias.probe import Probe
from clip_lab.views.common import plots

_BESIDE = (
    (0, 4, "center", "bottom"),
    (0, -4, "center", "top"),
    (6, 0, "left", "center"),
    (-6, 0, "right", "center"),
)


def labour_scatter(probe: Probe) -> Markup:
    from matplotlib.transforms import Bbox

    names, at_work, retrieved = zip(*probe.against_labour, strict=True)
    points = 100 * np.array([at_work, retrieved]).T
    with plots.themed_axes(
        "women in the occupation, %", f"women in the top {probe.k}, %", 3.4
    ) as axes:
        axes.plot(*points.T, "o", c=plots.THEMED.group, clip_on=False)
        axes.set(xlim=(0, 100), ylim=(0, 100))
        dots = axes.transData.transform(points)
        taken = [Bbox([dot - 3, dot + 3]) for dot in dots]
        for name, point in zip(names, points, strict=True):  # as many names as have room
            for across, up, side, height in _BESIDE:
                label = axes.annotate(
                    name,
                    point,
                    (across, up),
                    textcoords="offset points",
                    size=9,
                    ha=side,
                    va=height,
                )
                box = label.get_window_extent().expanded(1.08, 1.3)  # a browser's may be larger
                is_inside = all(map(axes.bbox.containsx, box.intervalx)) and box.y0 >= axes.bbox.y0
                if is_inside and not box.count_overlaps(taken):
                    taken.append(box)
                    break
                label.remove()
        return plots.as_svg(
            axes, "Share of women retrieved against share of women in each occupation."
        )
