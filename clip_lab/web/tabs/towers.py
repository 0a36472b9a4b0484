"""The two towers, drawn with real vectors, and what is lost without each."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from clip_lab import limits
from clip_lab.retrieval.towers import search_both_ways
from clip_lab.web.settings import Settings, choice, gallery_name, text
from clip_lab.web.tabs.tab import Tab, View, view
from clip_lab.web.visit import Visit


@dataclass(frozen=True)
class TowersSettings(Settings):
    gallery: str = gallery_name()
    query: str = text(most=limits.QUERY_CHARACTERS, needed=True)
    without: str = choice("neither", "text", "image")


class TowersTab(Tab[TowersSettings]):
    id = "towers"
    title = "Towers"
    group = "Search"
    views: ClassVar = {"": "The two towers"}
    defaults = TowersSettings()

    def complete(self, settings: TowersSettings, visit: Visit) -> TowersSettings:
        query = settings.query or visit.room.course.queries[0]
        return settings.but(gallery=settings.gallery or visit.default_gallery(), query=query)

    def controls(self, settings: TowersSettings, visit: Visit) -> View:
        return view("towers_bar.html", galleries=visit.room.galleries.searchable())

    def result(self, settings: TowersSettings, visit: Visit) -> View:
        model, index = visit.model, visit.index(settings.gallery, partial=True)
        towers = search_both_ways(model, index, settings.query, settings.without)
        return view("towers.html", index, towers=towers).of(towers)

    def shared_as(self, settings: TowersSettings, visit: Visit) -> Hashable:
        return settings
