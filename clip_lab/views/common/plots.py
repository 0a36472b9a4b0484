"""Charts: as SVG in the page's theme and sized for a phone, or as matplotlib figures for paper."""

import contextlib
import functools
import io
import re
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from clip_lab.errors import LabError
from clip_lab.measures.chance import ChanceTest
from clip_lab.model.heat_map import HeatMap
from clip_lab.reading.pictures import Picture


class Colours(NamedTuple):
    ink: str
    words: str
    pictures: str
    group: str


# Stand-ins that are swapped for CSS variables once matplotlib has written the file.
_INK, _FAINT = "#000001", "#000002"
THEMED = Colours(_INK, "#000003", "#000004", "#000005")
_VARIABLES = dict(zip((_FAINT, *THEMED), ("line", *Colours._fields), strict=True))
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "clip-lab",
    "text.parse_math": False,  # a "$" in a student's label is a dollar sign
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _FAINT,
    "axes.grid": True,
    "grid.color": _FAINT,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "lines.markersize": 4.5,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], _INK),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size", "xtick.minor.size"], 0),
}
ON_PAPER = Colours("#1c1b22", "#4338ca", "#a84a08", "#0f766e")
_ROW_INCHES = 0.26
_BESIDE = (  # a label's offset in points, and its alignment
    (0, 6, "center", "bottom"),
    (0, -6, "center", "top"),
    (6, 0, "left", "center"),
    (-6, 0, "right", "center"),
    (6, 7, "left", "bottom"),
    (6, -7, "left", "top"),
)
_SETTINGS_LOCK = threading.Lock()  # matplotlib's settings are global


@contextlib.contextmanager
def themed_axes(x: str = "", y: str = "", height: float = 2.8) -> Iterator[Any]:
    with _SETTINGS_LOCK, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, with its own fonts
        import matplotlib
        from matplotlib.figure import Figure

        with matplotlib.rc_context(_STYLE):
            box = (0.16, 0.46 / height, 0.79, 1 - 0.76 / height)
            yield Figure(figsize=(3.8, height)).add_axes(box, xlabel=x, ylabel=y)


def key_above(axes: Any) -> None:
    """Outside the axes, so that no line can run through it."""
    spacing = {"borderaxespad": 0.4, "borderpad": 0, "columnspacing": 0.9, "handletextpad": 0.4}
    axes.legend(
        loc="lower right", bbox_to_anchor=(1, 1), ncols=3, handlelength=1.3, fontsize=9, **spacing
    )


def label_points(axes: Any, names: Sequence[str], points: Any) -> None:
    """As many names as have room, each beside its dot. Set the axes' limits first."""
    from matplotlib.transforms import Bbox

    taken = [Bbox([dot - 3, dot + 3]) for dot in axes.transData.transform(points)]
    for name, point in zip(names, points, strict=True):
        for across, up, side, height in _BESIDE:
            label = axes.annotate(
                name, point, (across, up), textcoords="offset points", size=9, ha=side, va=height
            )
            box = label.get_window_extent().expanded(1.08, 1.3)  # a browser's font may be larger
            is_inside = all(map(axes.bbox.containsx, box.intervalx)) and box.y0 >= axes.bbox.y0
            if is_inside and not box.count_overlaps(taken):
                taken.append(box)
                break
            label.remove()


def as_svg(axes: Any, description: str) -> Markup:
    file = io.StringIO()
    blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    axes.figure.savefig(file, format="svg", transparent=True, metadata=blank)
    svg = file.getvalue()
    svg = re.sub(r"<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r"(?<=: )#00000[1-5]", lambda colour: f"var(--{_VARIABLES[colour[0]]})", svg)
    frame = Markup('<div class="plot" role="img" aria-label="{}">{}</div>')
    return frame.format(description, Markup(svg))  # matplotlib has escaped the text in it


def on_paper(draw: Callable[[Any, Any], None] | None, result: Any) -> Any:
    import matplotlib

    if draw is None:
        raise LabError("This result has no chart. Plot its `to_frame()`.")
    with _SETTINGS_LOCK, matplotlib.rc_context({"text.parse_math": False}):
        figure = _figure_class()(figsize=(6.4, 4.2), layout="constrained")
        draw(figure.add_subplot(), result)
        figure.suptitle(textwrap.fill(result.finding, 78), fontsize=10)
        sources = [
            str(getattr(result, it)) for it in ("provenance", "other") if hasattr(result, it)
        ]
        figure.supxlabel("\n".join(sources), fontsize=7, color="0.35")
    return figure


def _rows(axes: Any, names: Sequence[str], what: str) -> np.ndarray:
    """Make room for a named row each, from the top down, and return their places."""
    axes.figure.set_figheight(1.6 + _ROW_INCHES * len(names))
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=what, ylim=(len(names) - 0.5, -0.5))
    return np.arange(len(names))


def bars(axes: Any, values: dict[str, float], what: str) -> None:
    colours = [ON_PAPER.words if each > 0 else ON_PAPER.pictures for each in values.values()]
    axes.barh(_rows(axes, list(values), what), list(values.values()), color=colours)
    axes.axvline(0, c=ON_PAPER.ink, lw=0.8)


def intervals(axes: Any, frame: Any, names: Sequence[str], value: str, what: str) -> None:
    rows = _rows(
        axes, [", ".join(row) for row in frame[list(names)].values], f"{what}; 95% intervals"
    )
    axes.hlines(rows, 100 * frame["low"], 100 * frame["high"], ON_PAPER.words)
    axes.plot(100 * frame[value], rows, "o", c=ON_PAPER.words)


def against_chance(axes: Any, tests: dict[str, ChanceTest], what: str) -> None:
    rows = _rows(axes, list(tests), f"{what}, %; shaded is chance")
    low, high = 100 * np.array([np.divide(it.band, it.total or 1) for it in tests.values()]).T
    axes.barh(rows, high - low, left=low, color="0.87")
    axes.plot([100 * it.share for it in tests.values()], rows, "o", c=ON_PAPER.ink, clip_on=False)
    axes.set(xlim=(0, 100))


def heat(axes: Any, picture: Picture, heat: HeatMap) -> None:
    left, top, right, bottom = np.multiply(heat.box, picture.size * 2)
    most = np.abs(heat.patches).max() or 1
    scale = {"cmap": "coolwarm", "vmin": -most, "vmax": most, "alpha": 0.6}
    axes.imshow(picture.convert("L"), cmap="gray")
    drawn = axes.imshow(heat.patches, extent=(left, right, bottom, top), **scale)
    axes.figure.colorbar(drawn, label="how far the score falls without the patch")
    axes.set(xlim=(0, picture.width), ylim=(picture.height, 0), xticks=[], yticks=[])


@functools.cache
def _figure_class() -> Any:
    from matplotlib.figure import Figure

    class ShownFigure(Figure):
        """Without pyplot, which would show it twice and never let go of it."""

        def _repr_png_(self) -> bytes:
            self.savefig(file := io.BytesIO(), format="png")
            return file.getvalue()

    return ShownFigure
