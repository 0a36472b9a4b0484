"""Recall's two charts."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from clip_lab.gallery.results import Recall
from clip_lab.views.common import plots


def recall_curve(recall: Recall) -> Markup:
    with plots.themed_axes() as axes:
        draw_recall(axes, recall, plots.THEMED)
        return plots.as_svg(axes, f"Recall against k, with 95% intervals. {recall.finding}")


def draw_recall(axes: Any, recall: Recall, colours: plots.Colours) -> None:
    ks = list(range(1, min(20, recall.size) + 1))
    looks = zip(recall.directions.items(), (colours.words, colours.pictures), "os", strict=True)
    for (name, ranks), colour, mark in looks:
        axes.fill_between(ks, *100 * ranks.intervals(ks).T, color=colour, alpha=0.18, lw=0)
        shares = [100 * ranks.recall(k) for k in ks]
        axes.plot(ks, shares, f"-{mark}", c=colour, ms=3, label=name, clip_on=False)
        axes.plot(ks, [100 * ranks.chance(k) for k in ks], ":", c=colour)
    axes.plot([], [], ":", c=colours.ink, label="Chance")
    axes.set(xlabel="k: how far down the list you look", ylabel="recall@k, %", ylim=(0, 100))
    axes.set_xticks([k for k in (1, 5, 10, 15, 20) if k in ks])
    plots.key_above(axes)


def recall_by_size(recalls: Sequence[Recall], chosen: int) -> Markup:
    with plots.themed_axes() as axes:
        draw_by_size(axes, recalls, plots.THEMED)
        axes.axvline(chosen, c=plots.THEMED.ink, lw=0.8, ls=":")
        return plots.as_svg(axes, "Recall at 1 and at 10 against the size of the gallery.")


def draw_by_size(axes: Any, recalls: Sequence[Recall], colours: plots.Colours) -> None:
    sizes = [recall.size for recall in recalls]
    for k, colour, mark in ((1, colours.words, "-o"), (10, colours.ink, "--s")):
        shares = [100 * recall.text_to_image.recall(k) for recall in recalls]
        axes.plot(sizes, shares, mark, c=colour, label=f"recall@{k}", clip_on=False)
    axes.set(xlabel="pictures in the gallery", ylabel="text → image recall, %")
    axes.set(xscale="log", ylim=(0, 100))
    ticks, apart = sizes[-1:], (sizes[-1] / sizes[0]) ** (1 / 6)  # room for six labels
    for size in reversed(sizes):
        ticks += [size] if size * apart < ticks[-1] else []
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.set_xticks([], minor=True)
    plots.key_above(axes)
