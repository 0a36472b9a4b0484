"""A map of the space, on three kinds of axes. They share what is put on it."""

from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.classroom.work import UPLOAD
from clip_lab.model.protocol import Query
from clip_lab.retrieval.space_map import SpaceMap, map_gap, map_pictures, map_words
from clip_lab.views.common.display import Display, Rows, Shown, hit_data
from clip_lab.views.common.figures import Figure
from clip_lab.views.common.settings import Changes, OnAGallery, handle, text
from clip_lab.views.common.view import View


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


@dataclass(frozen=True)
class MapSettings(OnAGallery):
    subject: ClassVar = ("gallery", "query", "upload")
    query: str = text(most=limits.QUERY_CHARACTERS, needed=True)
    upload: str = handle()  # in place of the query

    def asked(self, access: Access) -> Query:
        return access.picture("", UPLOAD, self.upload) if self.upload else self.query

    def find_subject(self, access: Access) -> None:
        super().find_subject(access)
        self.asked(access)


@dataclass(frozen=True)
class AxesSettings(MapSettings):
    left: str = text("an animal", needed=True)
    right: str = text("a machine", needed=True)
    bottom: str = text("something small", needed=True)
    top: str = text("something large", needed=True)


S = TypeVar("S", bound=MapSettings)


class Map(View[S]):
    def change(self, before: S, changes: Changes, access: Access) -> S:
        return before.changed(({"upload": ""} if "query" in changes else {}) | changes)

    def complete(self, settings: S, access: Access) -> S:
        query = settings.query or access.room.materials.queries[0]
        if self.name == "gap" and not settings.gallery:
            captioned = access.room.galleries.captioned
            settings = settings.but(gallery=access.first_ready(captioned, "with captions"))
        return settings.but(gallery=settings.gallery or access.default_gallery(), query=query)

    def adopts(self, subject: Changes, access: Access) -> bool:
        return self.name != "gap" or subject.get("gallery") in self._galleries(access)

    def controls(self, settings: S, access: Access) -> dict[str, Any]:
        return {"galleries": self._galleries(access)}

    def show(self, settings: S, access: Access) -> Shown:
        index = access.index(settings.gallery, partial=True)
        model = index.through(access.model)
        if isinstance(settings, AxesSettings):
            ends = settings.left, settings.right, settings.bottom, settings.top
            return MAP.of(map_words(model, index, settings.asked(access), ends), index)
        draw = map_gap if self.name == "gap" else map_pictures
        return MAP.of(draw(model, index, settings.asked(access)), index)

    def _galleries(self, access: Access) -> list[str]:
        galleries = access.room.galleries
        return galleries.captioned() if self.name == "gap" else galleries.searchable()


VIEWS: list[View[Any]] = [
    Map(
        "map/pictures",
        "A map of the pictures",
        MapSettings(),
        label="A map of the pictures",
        ahead=True,
    ),
    Map(
        "map/gap",
        "A map with captions",
        MapSettings(),
        label="The gap between pictures and words",
        ahead=True,
    ),
    Map("map/words", "A map on my own axes", AxesSettings(), label="A map on axes that you name"),
]
