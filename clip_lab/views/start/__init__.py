"""The start page: one search through both towers, and a door to each of the three lessons."""

from collections.abc import Hashable
from dataclasses import dataclass

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.retrieval.search import search_text
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Settings, text
from clip_lab.views.common.view import View
from clip_lab.views.start.doors import find_doors

_HITS = 4


@dataclass(frozen=True)
class StartSettings(Settings):
    query: str = text(most=limits.QUERY_CHARACTERS, needed=True)


class Start(View[StartSettings]):
    def complete(self, settings: StartSettings, access: Access) -> StartSettings:
        return settings.but(query=settings.query or access.room.materials.queries[0])

    def show(self, settings: StartSettings, access: Access) -> Shown:
        if not (access.room.galleries.searchable() or access.room.activity):
            return Shown("start/result.html", {"found": None, "doors": find_doors(access, None)})
        index = access.index(access.default_gallery(), partial=True)
        model = index.through(access.model)
        found = search_text(model, index, settings.query, _HITS)
        values = {
            "found": found,
            "text_vector": model.ask([found.query]).vectors[0],
            "picture_vector": index.pictures[index.position(found.hits[0].id)],
            "doors": index.once(("doors", access.room.stage), lambda: find_doors(access, index)),
        }
        return Shown("start/result.html", values, searched=index)

    def depends_on(self, access: Access) -> Hashable:
        room = access.room
        return tuple(room.examples.known), *(index.name for index in room.galleries.indexes)


VIEWS = [Start("start", "The start page", StartSettings(), ahead=True)]
