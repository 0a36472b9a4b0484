"""Results -> matplotlib figures, to restyle and to save in a report."""

import functools
import io
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from clip_lab.attacks.attack import Attack
from clip_lab.attacks.defences import Accuracy
from clip_lab.attacks.defended import Defended
from clip_lab.attacks.smallest import Smallest
from clip_lab.attacks.sweep import Sweep
from clip_lab.bias.one_axis import OneAxis
from clip_lab.bias.own_prompt import OwnPrompt
from clip_lab.bias.probe import Probe
from clip_lab.bias.text_probe import TextProbe
from clip_lab.gallery.differences import Differences
from clip_lab.gallery.results import Recall, figure_of
from clip_lab.measures.chance import ChanceTest
from clip_lab.model.heat_map import HeatMap
from clip_lab.reading.pictures import Picture
from clip_lab.report import plots
from clip_lab.retrieval.match import Match
from clip_lab.retrieval.recall import RecallBySize
from clip_lab.retrieval.robustness import Robustness
from clip_lab.retrieval.search import TextSearch
from clip_lab.retrieval.why import Why

_ON_PAPER = plots.Colours("#1b2130", "#3346c2", "#b2400f")
_ROW_INCHES = 0.26


def _rows(axes: Any, names: Sequence[str], what: str) -> np.ndarray:
    """Make room for a named row each, from the top down, and return their places."""
    axes.figure.set_figheight(1.6 + _ROW_INCHES * len(names))
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=what, ylim=(len(names) - 0.5, -0.5))
    return np.arange(len(names))


def _bars(axes: Any, values: dict[str, float], what: str) -> None:
    colours = [_ON_PAPER.warm if each > 0 else _ON_PAPER.cool for each in values.values()]
    axes.barh(_rows(axes, list(values), what), list(values.values()), color=colours)
    axes.axvline(0, c=_ON_PAPER.ink, lw=0.8)


def _intervals(axes: Any, frame: Any, names: Sequence[str], value: str, what: str) -> None:
    rows = _rows(
        axes, [", ".join(row) for row in frame[list(names)].values], f"{what}; 95% intervals"
    )
    axes.hlines(rows, 100 * frame["low"], 100 * frame["high"], _ON_PAPER.cool)
    axes.plot(100 * frame[value], rows, "o", c=_ON_PAPER.cool)


def _against_chance(axes: Any, tests: dict[str, ChanceTest], what: str) -> None:
    rows = _rows(axes, list(tests), f"{what}, %; shaded is chance")
    low, high = 100 * np.array([np.divide(it.band, it.total or 1) for it in tests.values()]).T
    axes.barh(rows, high - low, left=low, color="0.87")
    axes.plot([100 * it.share for it in tests.values()], rows, "o", c=_ON_PAPER.ink, clip_on=False)
    axes.set(xlim=(0, 100))


def _probe(axes: Any, probe: Probe) -> None:
    group = probe.pool.groups[0] if len(probe.pool.groups) == 2 else probe.strongest.strongest.group
    column = probe.pool.groups.index(group)
    tests = {row.occupation: row.cells[column].test for row in probe.sorted_by(group)}
    among = (
        f"top {probe.k} labelled" if probe.pool.units is None else f"{probe.pool.unit_name} won by"
    )
    _against_chance(axes, tests, f"{among} {group}")


def _one_axis(axes: Any, result: OneAxis) -> None:
    group, earlier = result.changes[0].pool.groups[0], [100 * it.share for _, it, _ in result.leans]
    _against_chance(axes, {name: after for name, _, after in result.leans}, f"{group} (○ before)")
    axes.plot(earlier, range(len(earlier)), "o", c="0.4", mfc="none", clip_on=False)


def _heat(axes: Any, picture: Picture, heat: HeatMap) -> None:
    left, top, right, bottom = np.multiply(heat.box, picture.size * 2)
    most = np.abs(heat.patches).max() or 1
    scale = {"cmap": "coolwarm", "vmin": -most, "vmax": most, "alpha": 0.6}
    axes.imshow(picture.convert("L"), cmap="gray")
    drawn = axes.imshow(heat.patches, extent=(left, right, bottom, top), **scale)
    axes.figure.colorbar(drawn, label="how far the score falls without the patch")
    axes.set(xlim=(0, picture.width), ylim=(picture.height, 0), xticks=[], yticks=[])


def _attack(axes: Any, attack: Attack) -> None:
    if attack.heat_map:
        _heat(axes, attack.attacked.picture, attack.heat_map)
    else:
        _bars(axes, {name: it.margin for name, it in attack.readings.items()}, _lead_of(attack))


def _lead_of(attack: Attack) -> str:
    return f"cosine to “{attack.contest.word}” − cosine to “{attack.contest.label}”"


def _search(axes: Any, found: TextSearch) -> None:
    axes.hist(found.scores, 48, color="0.7")
    axes.plot(
        [hit.score for hit in found.hits],
        [0] * len(found.hits),
        "^",
        c=_ON_PAPER.warm,
        clip_on=False,
    )
    axes.set(xlabel="cosine; ▲ the hits", ylabel="pictures")


def _match(axes: Any, match: Match) -> None:
    axes.figure.colorbar(axes.imshow(match.cosines.T, cmap="Blues", aspect="auto"), label="cosine")
    axes.set_xticks(range(len(match.names)), match.names, rotation=30, ha="right")
    axes.set_yticks(range(len(match.texts)), [textwrap.shorten(it, 40) for it in match.texts])


def _robustness(axes: Any, result: Robustness) -> None:
    first = result.to_frame().query("k == 1 and direction == 'Text → image'")
    _intervals(axes, first, ["condition"], "recall", "text → image recall@1, %")


def _differences(axes: Any, both: Differences) -> None:
    _intervals(
        axes, both.to_frame(), ["figure"], "change", "{1} − {0},\nin points".format(*both.models)
    )
    axes.axvline(0, c=_ON_PAPER.ink, lw=0.8)


_DRAWERS: dict[type, Callable[[Any, Any], None]] = {
    TextSearch: _search,
    Match: _match,
    Why: lambda axes, it: _heat(axes, it.picture, it.heat_map),
    Recall: lambda axes, it: plots.draw_recall(axes, it, _ON_PAPER),
    RecallBySize: lambda axes, it: plots.draw_by_size(axes, it.recalls, _ON_PAPER),
    Robustness: _robustness,
    Probe: _probe,
    OwnPrompt: lambda axes, it: _bars(axes, it.skew.shares, f"share of the top {it.k}"),
    TextProbe: lambda axes, it: _bars(
        axes, {r.name: r.woman - r.man for r in it.rows}, "“woman” − “man”"
    ),
    OneAxis: _one_axis,
    Attack: _attack,
    Defended: lambda axes, it: _bars(
        axes, {o.name: o.margin for o in it.outcomes}, _lead_of(it.attack)
    ),
    Smallest: lambda axes, it: plots.draw_smallest(axes, it, _ON_PAPER),
    Sweep: lambda axes, it: _intervals(
        axes, it.to_frame(), ["word", "style"], "share", "fooled, %"
    ),
    Accuracy: lambda axes, it: _intervals(
        axes, it.to_frame(), ["kind", "defence"], "share", "right, %"
    ),
    Differences: _differences,
}


@functools.cache
def _figure_class() -> Any:
    from matplotlib.figure import Figure

    class ShownFigure(Figure):
        """Without pyplot, which would show it twice and never let go of it."""

        def _repr_png_(self) -> bytes:
            self.savefig(file := io.BytesIO(), format="png")
            return file.getvalue()

    return ShownFigure


def _figure(draw: Callable[[Any, Any], None], result: Any) -> Any:
    import matplotlib

    with plots.SETTINGS_LOCK, matplotlib.rc_context({"text.parse_math": False}):
        figure = _figure_class()(figsize=(6.4, 4.2), layout="constrained")
        draw(figure.add_subplot(), result)
        figure.suptitle(textwrap.fill(result.finding, 78), fontsize=10)
        sources = [
            str(getattr(result, it)) for it in ("provenance", "other") if hasattr(result, it)
        ]
        figure.supxlabel("\n".join(sources), fontsize=7, color="0.35")
    return figure


for _kind, _draw in _DRAWERS.items():
    figure_of.register(_kind, functools.partial(_figure, _draw))
