"""Recall in both directions, on one size of gallery or on several."""

from clip_lab.gallery.results import KS, Recall
from clip_lab.retrieval.recall import RecallBySize
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, as_data
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.curve import charts


def _figures(recall: Recall) -> Figures:
    figures = {}
    for prefix, (way, ranks) in zip(("", "image_"), recall.directions.items(), strict=True):
        for k in KS:
            what = f"{way.lower()} recall@{k} among {recall.size:,} pictures"
            figures[f"{prefix}recall_at_{k}"] = Figure.percent(what, ranks.recall(k))
    return figures


def _rows(recall: Recall) -> Rows:
    for direction, ranks in recall.directions.items():
        for k, (low, high) in zip(KS, ranks.intervals(KS).tolist(), strict=True):
            share = {"recall": ranks.recall(k), "low": low, "high": high, "chance": ranks.chance(k)}
            sizes = {"queries": len(ranks.ranks), "gallery_size": recall.size}
            yield {"direction": direction, "k": k, **share, **sizes}


def _data(recall: Recall) -> Data:
    both = {"text_to_image": recall.text_to_image, "image_to_text": recall.image_to_text}
    names = [str(k) for k in KS]
    return {
        **{way: {str(k): ranks.recall(k) for k in KS} for way, ranks in both.items()},
        "caution": recall.caution,
        "ranked_against": recall.size,
        "seed": recall.seed,
        "queries": {way: len(ranks.ranks) for way, ranks in both.items()},
        "chance": {way: {str(k): ranks.chance(k) for k in KS} for way, ranks in both.items()},
        "intervals": {
            way: dict(zip(names, ranks.intervals(KS).tolist(), strict=True))
            for way, ranks in both.items()
        },
    }


RECALL = Display(
    Recall,
    "curve/result.html",
    figures=_figures,
    rows=_rows,
    data=_data,
    draw=lambda axes, recall: charts.draw_recall(axes, recall, plots.ON_PAPER),
    values={"by_size": (), "misses": (), "charts": charts},
    ranked_among=lambda recall: recall.size,
)
BY_SIZE = Display(
    RecallBySize,
    "curve/by_size.html",
    figures=lambda sizes: _figures(sizes.recalls[-1]),
    rows=lambda sizes: (row for each in sizes.recalls for row in _rows(each)),
    data=lambda sizes: {"recalls": list(map(as_data, sizes.recalls))},
    draw=lambda axes, sizes: charts.draw_by_size(axes, sizes.recalls, plots.ON_PAPER),
    values={"misses": (), "charts": charts},
)
