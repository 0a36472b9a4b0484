"""The two towers, drawn with real vectors, and what is lost without each."""

from dataclasses import dataclass
from typing import Any

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.retrieval.towers import TwoTowers, search_both_ways
from clip_lab.views.common.display import Display, Rows, Shown, hit_rows
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.common.settings import Settings, choice, gallery_name, text
from clip_lab.views.common.view import View


def _figures(towers: TwoTowers) -> Figures:
    ways = {"text": "search by text", "image": "search by picture"}
    works = "both" if len(towers.routes) == 2 else ways[next(iter(towers.routes))]
    return {
        "survives": Figure.choice("what still works", works, [*ways.values(), "both", "neither"])
    }


def _rows(towers: TwoTowers) -> Rows:
    for tower, (_, hits) in towers.routes.items():
        yield from ({"tower": tower, **row} for row in hit_rows(hits))


TOWERS = Display(
    TwoTowers,
    "towers/result.html",
    figures=_figures,
    rows=_rows,
    data=lambda towers: {"query": towers.query, "hits": list(_rows(towers))},
    draw=None,
)


@dataclass(frozen=True)
class TowersSettings(Settings):
    gallery: str = gallery_name()
    query: str = text(most=limits.QUERY_CHARACTERS, needed=True)
    without: str = choice("neither", "text", "image")


class Towers(View[TowersSettings]):
    def complete(self, settings: TowersSettings, access: Access) -> TowersSettings:
        query = settings.query or access.room.materials.queries[0]
        return settings.but(gallery=settings.gallery or access.default_gallery(), query=query)

    def controls(self, settings: TowersSettings, access: Access) -> dict[str, Any]:
        return {"galleries": access.room.galleries.searchable()}

    def show(self, settings: TowersSettings, access: Access) -> Shown:
        index = access.index(settings.gallery, partial=True)
        model = index.through(access.model)
        return TOWERS.of(search_both_ways(model, index, settings.query, settings.without), index)


VIEWS = [Towers("towers", "The two towers", TowersSettings(), label="The two towers", ahead=True)]
