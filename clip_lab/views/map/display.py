"""Pictures and a query, on a plane."""

from clip_lab.retrieval.space_map import SpaceMap
from clip_lab.views.common.display import Display, Rows, hit_data
from clip_lab.views.common.figures import Figure


def _rows(drawn: SpaceMap) -> Rows:
    for item, (across, up) in zip(drawn.items, drawn.places.tolist(), strict=True):
        yield {"id": item.id, "across": across, "up": up}


MAP = Display(
    SpaceMap,
    "map/result.html",
    figures=lambda it: {
        "kept": Figure.percent("the variance that the map keeps", it.kept, fast_slack=2)
    },
    rows=_rows,
    data=lambda it: {"kept": float(it.kept), "neighbours": list(map(hit_data, it.neighbours))},
    draw=None,
)
