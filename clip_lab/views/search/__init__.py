"""Text search, with gold's rank beside the gallery's recall."""

from dataclasses import dataclass
from typing import Any, ClassVar

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import is_same_name
from clip_lab.gallery.results import Recall
from clip_lab.retrieval.examples import gallery_captions
from clip_lab.retrieval.negation import negation_in
from clip_lab.retrieval.recall import quick_recall
from clip_lab.retrieval.search import search_text
from clip_lab.retrieval.sureness import likely_among
from clip_lab.retrieval.why import why_for_text
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Changes, Settings, count, gallery_name, text
from clip_lab.views.common.view import View
from clip_lab.views.search.display import SEARCH, negation_figures


@dataclass(frozen=True)
class SearchSettings(Settings):
    resets: ClassVar = {"gallery": ("gold", "why"), "query": ("gold", "why")}
    gallery: str = gallery_name()
    query: str = text(most=limits.QUERY_CHARACTERS, needed=True)
    k: int = count(5, limits.K)
    gold: str = text(most=1000)
    why: str = text(most=1000)  # the hit that is explained


class Search(View[SearchSettings]):
    def complete(self, settings: SearchSettings, access: Access) -> SearchSettings:
        gallery = settings.gallery or access.default_gallery()
        own = (
            gallery_captions(access.index(gallery))
            if settings.is_private and not settings.query
            else []
        )
        query = settings.query or [*own, *access.room.materials.queries][0]
        return settings.but(gallery=gallery, query=query)

    def controls(self, settings: SearchSettings, access: Access) -> dict[str, Any]:
        index = access.index_at_hand(settings.gallery)
        captions = gallery_captions(index) if index else []
        if settings.is_private:
            captions = list(dict.fromkeys(it.caption for it in access.work.uploads if it.caption))
        return {
            "galleries": access.with_own(access.room.galleries.searchable()),
            "queries": access.room.materials.queries,
            "captions": captions,
            "size": access.size_of(settings.gallery),
        }

    def first_look(self, settings: SearchSettings, access: Access) -> Shown | None:
        """A large gallery's recall takes seconds."""
        index = None if settings.is_private else access.index(settings.gallery, partial=True)
        if index and index.captions and not (index.awaited or index.is_ranked):
            return _searched(settings, access, index, None)
        return None

    def show(self, settings: SearchSettings, access: Access) -> Shown:
        index = access.index(settings.gallery, partial=True)
        has_recall = index.captions and not index.awaited
        recall = quick_recall(index.through(access.model), index) if has_recall else None
        return _searched(settings, access, index, recall)

    def presets(self, access: Access) -> list[Changes]:
        return [{"query": query} for query in access.room.materials.queries]


def _searched(
    settings: SearchSettings, access: Access, index: Index, recall: Recall | None
) -> Shown:
    model = index.through(access.model)
    if settings.gold:
        access.position(index, settings.gold)
    found = search_text(model, index, settings.query, settings.k, settings.gold)
    is_asked = any(is_same_name(hit.id, settings.why) for hit in found.hits)
    why = why_for_text(model, index, found.query, settings.why) if is_asked else None
    gold = found.gold and not index.awaited and {"gold": found.gold.id, "rank": found.gold.rank}
    tally = {"gallery": index.name, "query": found.query, "k": settings.k, **(gold or {})}
    negation = negation_in(model, index, found)
    return SEARCH.of(
        found,
        index,
        more_figures=lambda: negation_figures(negation),
        negation=negation,
        recall=recall,
        why=why,
        among=likely_among(index, found) if recall else None,
        tally=tally | {"isMarked": bool(settings.gold)},
    )


VIEWS = [
    Search(
        "search",
        "A search by text",
        SearchSettings(),
        label="Search with words",
        rooms_box=("query", "Search for the room's words"),
        ahead=True,
    )
]
