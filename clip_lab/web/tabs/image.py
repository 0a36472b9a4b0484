"""Reverse image search: the nearest pictures and the nearest captions."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from clip_lab import limits
from clip_lab.gallery.items import is_same_name
from clip_lab.reading.pictures import Picture
from clip_lab.retrieval.search import search_image
from clip_lab.retrieval.why import why_for_picture
from clip_lab.web.classroom.galleries import OWN_GALLERY
from clip_lab.web.settings import UPLOAD, Changes, Settings, count, gallery_name, handle, text
from clip_lab.web.tabs.tab import Tab, View, view
from clip_lab.web.visit import Visit
from clip_lab.web.work import GALLERY_TAB


@dataclass(frozen=True)
class ImageSettings(Settings):
    gallery: str = gallery_name()
    picture: str = text(most=1000)
    upload: str = handle()
    k: int = count(5, limits.K)
    why: str = text(most=1000)  # the hit that is explained


def with_one_picture(changes: Changes) -> Changes:
    """Choosing an upload lets go of a gallery's picture, and the other way round."""
    if changes.get("upload"):
        return changes | {"picture": UPLOAD}
    return changes | {"upload": ""} if "picture" in changes else changes


class ImageTab(Tab[ImageSettings]):
    id = "image"
    title = "Picture"
    group = "Search"
    views: ClassVar = {"": "A search by picture"}
    defaults = ImageSettings()

    def change(self, before: ImageSettings, changes: Changes) -> ImageSettings:
        if before.differs(changes, "gallery", "picture", "upload"):
            before = before.but(why="")
        is_lost = before.differs(changes, "gallery") and not before.upload
        return before.but(**({"picture": ""} if is_lost else {}) | with_one_picture(changes))

    def complete(self, settings: ImageSettings, visit: Visit) -> ImageSettings:
        gallery = settings.gallery or visit.default_gallery()
        picture = settings.picture or visit.index(gallery, partial=True).examples()[0].id
        return settings.but(gallery=gallery, picture=picture)

    def controls(self, settings: ImageSettings, visit: Visit) -> View:
        index = visit.index_at_hand(settings.gallery)
        return view(
            "image_bar.html",
            galleries=visit.with_own(visit.room.galleries.searchable()),
            size=visit.size_of(settings.gallery) - (not settings.upload),
            examples=index.examples() if index else [],
            own=visit.work.added_in(GALLERY_TAB)[:6] if settings.gallery == OWN_GALLERY else [],
            uploads=visit.work.added_in(self.id),
        )

    def result(self, settings: ImageSettings, visit: Visit) -> View:
        index = visit.index(settings.gallery, partial=True)
        query: Picture | str = settings.picture
        if settings.picture == UPLOAD:
            query = visit.picture(settings.gallery, UPLOAD, settings.upload)
        else:
            visit.position(index, settings.picture)
        found = search_image(visit.model, index, query, settings.k)
        is_asked = any(is_same_name(hit.id, settings.why) for hit in found.hits)
        why = why_for_picture(visit.model, index, query, settings.why) if is_asked else None
        return view("image_result.html", index, found=found, why=why).of(found)

    def shared_as(self, settings: ImageSettings, visit: Visit) -> Hashable:
        return settings

    def presets(self, visit: Visit) -> list[Changes]:
        index = visit.index(visit.default_gallery(), partial=True)
        return [{"picture": item.id} for item in index.examples()]
