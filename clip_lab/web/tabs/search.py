"""Text search, with gold's rank beside the gallery's recall."""

import dataclasses
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from clip_lab import limits
from clip_lab.gallery.items import is_same_name
from clip_lab.retrieval.examples import gallery_captions
from clip_lab.retrieval.recall import measure_recall
from clip_lab.retrieval.search import search_text
from clip_lab.retrieval.why import why_for_text
from clip_lab.web.settings import Changes, Settings, count, gallery_name, text
from clip_lab.web.tabs.tab import Tab, View, view
from clip_lab.web.visit import Visit


@dataclass(frozen=True)
class SearchSettings(Settings):
    gallery: str = gallery_name()
    query: str = text(most=limits.QUERY_CHARACTERS, needed=True)
    k: int = count(5, limits.K)
    gold: str = text(most=1000)
    why: str = text(most=1000)  # the hit that is explained


class SearchTab(Tab[SearchSettings]):
    id = "search"
    title = "Text"
    group = "Search"
    views: ClassVar = {"": "A search by text"}
    defaults = SearchSettings()

    def change(self, before: SearchSettings, changes: Changes) -> SearchSettings:
        follow = {"gold": "", "why": ""} if before.differs(changes, "gallery", "query") else {}
        return before.but(**follow | changes)

    def complete(self, settings: SearchSettings, visit: Visit) -> SearchSettings:
        gallery = settings.gallery or visit.default_gallery()
        if settings.query:
            return settings.but(gallery=gallery)
        examples = *gallery_captions(visit.index(gallery, True)), *visit.room.course.queries
        return settings.but(gallery=gallery, query=examples[0])

    def controls(self, settings: SearchSettings, visit: Visit) -> View:
        index = visit.index_at_hand(settings.gallery)
        captions = gallery_captions(index) if index else []
        if settings.is_private:
            own = [each.caption for each in visit.work.uploads if each.caption]
            captions = list(dict.fromkeys(own))
        galleries = visit.with_own(visit.room.galleries.searchable())
        return view(
            "search_bar.html",
            galleries=galleries,
            queries=visit.room.course.queries,
            captions=captions,
            size=visit.size_of(settings.gallery),
        )

    def stages(self, settings: SearchSettings, visit: Visit) -> Iterator[View]:
        index, model = visit.index(settings.gallery, partial=True), visit.model
        if settings.gold:
            visit.position(index, settings.gold)
        found = search_text(model, index, settings.query, settings.k, settings.gold)
        is_asked = any(is_same_name(hit.id, settings.why) for hit in found.hits)
        why = why_for_text(model, index, found.query, settings.why) if is_asked else None
        # A caption's own gold is the gallery's doing. Only one that the student marked is tallied.
        rank = found.gold.rank if found.gold and settings.gold and not index.awaited else None
        tally = {"gallery": index.name, "k": settings.k, "query": found.query, "rank": rank}
        shown = view("text_search.html", index, found=found, recall=None, why=why, tally=tally)
        if index.captions and not index.awaited:
            if not (index.is_ranked or settings.is_private):  # a large gallery's takes seconds
                yield dataclasses.replace(shown, is_partial=True)
            recall = measure_recall(model, index)
            shown = dataclasses.replace(shown, values=shown.values | {"recall": recall})
        yield shown.of(found, lambda query: search_text(model, index, query, settings.k))

    def shared_as(self, settings: SearchSettings, visit: Visit) -> Hashable:
        return settings

    def presets(self, visit: Visit) -> list[Changes]:
        return [{"query": query} for query in visit.room.course.queries]
