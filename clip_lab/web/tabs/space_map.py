"""The map of the space."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from clip_lab import limits
from clip_lab.retrieval.space_map import map_gap, map_pictures, map_words
from clip_lab.web.settings import UPLOAD, Changes, Settings, choice, gallery_name, handle, text
from clip_lab.web.tabs.tab import Tab, View, view
from clip_lab.web.visit import Visit


@dataclass(frozen=True)
class MapSettings(Settings):
    view: str = choice("pictures", "gap", "words")
    gallery: str = gallery_name()
    query: str = text(most=limits.QUERY_CHARACTERS, needed=True)
    upload: str = handle()  # in place of the query
    left: str = text("an animal", needed=True)
    right: str = text("a machine", needed=True)
    bottom: str = text("something small", needed=True)
    top: str = text("something large", needed=True)


class MapTab(Tab[MapSettings]):
    id = "map"
    title = "Map"
    group = "Search"
    views: ClassVar = {
        "pictures": "A map of the pictures",
        "gap": "A map with captions",
        "words": "A map on my own axes",
    }
    defaults = MapSettings()

    def change(self, before: MapSettings, changes: Changes) -> MapSettings:
        is_typed = "query" in changes and "upload" not in changes
        return before.but(**changes | ({"upload": ""} if is_typed else {}))

    def complete(self, settings: MapSettings, visit: Visit) -> MapSettings:
        query = settings.query or visit.room.course.queries[0]
        return settings.but(gallery=settings.gallery or visit.default_gallery(), query=query)

    def controls(self, settings: MapSettings, visit: Visit) -> View:
        galleries = visit.room.galleries
        return view(
            "map_bar.html",
            galleries=galleries.captioned() if settings.view == "gap" else galleries.searchable(),
            has_captions=settings.gallery in galleries.captioned(),
            uploads=visit.work.added_in(self.id),
        )

    def result(self, settings: MapSettings, visit: Visit) -> View:
        model, index = visit.model, visit.index(settings.gallery, partial=True)
        query = visit.picture("", UPLOAD, settings.upload) if settings.upload else settings.query
        if settings.view == "words":
            ends = settings.left, settings.right, settings.bottom, settings.top
            drawn = map_words(model, index, query, ends)
        else:
            drawn = (map_gap if settings.view == "gap" else map_pictures)(model, index, query)
        return view("map.html", index, map=drawn).of(drawn)

    def shared_as(self, settings: MapSettings, visit: Visit) -> Hashable:
        return settings

    def presets(self, visit: Visit) -> list[Changes]:
        return [{"view": "gap"}]
