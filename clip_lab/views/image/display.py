"""A search by picture."""

from clip_lab.gallery.items import Item
from clip_lab.retrieval.search import ImageSearch
from clip_lab.views.common.display import Data, Display, Rows, hit_data, hit_rows
from clip_lab.views.common.figures import Figure, Figures


def _figures(found: ImageSearch) -> Figures:
    lists = {"picture": found.hits, "caption": found.captions}
    best = {kind: hits[0].score for kind, hits in lists.items() if hits}
    figures = {f"{it}_cosine": Figure.cosine(f"the nearest {it}'s cosine", best[it]) for it in best}
    if best:
        nearest = f"a {max(best, key=best.__getitem__)}"
        figures["nearest"] = Figure.choice("nearest of all", nearest, ("a picture", "a caption"))
    return figures


def _rows(found: ImageSearch) -> Rows:
    for kind, hits in (("picture", found.hits), ("caption", found.captions)):
        yield from ({"kind": kind, **row} for row in hit_rows(hits))


def _data(found: ImageSearch) -> Data:
    hits, captions = (list(map(hit_data, each)) for each in (found.hits, found.captions))
    return {"hits": hits, "captions": captions, "k": found.k}


IMAGE_SEARCH = Display(
    ImageSearch,
    "image/result.html",
    figures=_figures,
    rows=_rows,
    data=_data,
    draw=None,
    values={"why": None},
    picture=lambda found: found.query.open() if isinstance(found.query, Item) else None,
)
