"""Reverse image search: the nearest pictures and the nearest captions."""

from dataclasses import dataclass
from typing import Any, ClassVar

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.classroom.galleries import OWN_GALLERY
from clip_lab.classroom.work import GALLERY_TAB, UPLOAD
from clip_lab.gallery.items import Item, is_same_name
from clip_lab.reading.pictures import Picture
from clip_lab.retrieval.search import ImageSearch, search_image
from clip_lab.retrieval.why import why_for_picture
from clip_lab.views.common.display import Data, Display, Rows, Shown, hit_data, hit_rows
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.common.settings import (
    Changes,
    Settings,
    count,
    gallery_name,
    handle,
    text,
    with_one_picture,
)
from clip_lab.views.common.view import View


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


@dataclass(frozen=True)
class ImageSettings(Settings):
    resets: ClassVar = dict.fromkeys(("gallery", "picture", "upload"), ("why",))
    gallery: str = gallery_name()
    picture: str = text(most=1000)
    upload: str = handle()
    k: int = count(5, limits.K)
    why: str = text(most=1000)  # the hit that is explained


class ImageView(View[ImageSettings]):
    def change(self, before: ImageSettings, changes: Changes, access: Access) -> ImageSettings:
        is_lost = before.differs(changes, "gallery") and not before.upload
        return before.changed(({"picture": ""} if is_lost else {}) | with_one_picture(changes))

    def complete(self, settings: ImageSettings, access: Access) -> ImageSettings:
        gallery = settings.gallery or access.default_gallery()
        picture = settings.picture or access.index(gallery, partial=True).examples()[0].id
        return settings.but(gallery=gallery, picture=picture)

    def controls(self, settings: ImageSettings, access: Access) -> dict[str, Any]:
        index = access.index_at_hand(settings.gallery)
        return {
            "galleries": access.with_own(access.room.galleries.searchable()),
            "size": access.size_of(settings.gallery) - (not settings.upload),
            "examples": index.examples() if index else [],
            "own": access.work.added_in(GALLERY_TAB)[:6] if settings.gallery == OWN_GALLERY else [],
        }

    def show(self, settings: ImageSettings, access: Access) -> Shown:
        index = access.index(settings.gallery, partial=True)
        query: Picture | str = settings.picture
        if settings.picture == UPLOAD:
            query = access.picture(settings.gallery, UPLOAD, settings.upload)
        else:
            access.position(index, settings.picture)
        model = index.through(access.model)
        found = search_image(model, index, query, settings.k)
        is_asked = any(is_same_name(hit.id, settings.why) for hit in found.hits)
        why = why_for_picture(model, index, query, settings.why) if is_asked else None
        return IMAGE_SEARCH.of(found, index, why=why)

    def presets(self, access: Access) -> list[Changes]:
        index = access.index(access.default_gallery(), partial=True)
        return [{"picture": item.id} for item in index.examples()]


VIEWS = [
    ImageView(
        "image", "A search by picture", ImageSettings(), label="Search with a picture", ahead=True
    )
]
