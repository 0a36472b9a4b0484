"""Recall that can be read: the curve, the misses, shifts, languages and a second model."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from clip_lab import limits
from clip_lab.retrieval import robustness
from clip_lab.retrieval.compare import compare_conditions, compare_models
from clip_lab.retrieval.recall import find_misses, gallery_sizes, measure_recall
from clip_lab.web.settings import Changes, Settings, choice, count, gallery_name, text
from clip_lab.web.tabs.tab import Tab, View, view
from clip_lab.web.visit import Visit

VIEWS = {
    "curve": "Curve",
    "misses": "Misses",
    "shifts": "Shifts",
    "languages": "Languages",
    "models": "Two models",
}


@dataclass(frozen=True)
class RecallSettings(Settings):
    view: str = choice(VIEWS)
    gallery: str = gallery_name()
    size: int = count(0, 10**7, least=0)  # 0: the whole gallery
    seed: int = count(0, 9, least=0)
    sample: str = choice(str(robustness.SAMPLE), "50", "25")
    models: str = choice("one", "two")  # for shifts and languages
    query: str = text(most=limits.QUERY_CHARACTERS)


def offered_views(gallery: str, visit: Visit) -> dict[str, str]:
    works = {"models": visit.room.second_model.name, "languages": _has_languages(gallery, visit)}
    return {name: title for name, title in VIEWS.items() if works.get(name, True)}


def _has_languages(gallery: str, visit: Visit) -> bool:
    index = visit.index_at_hand(gallery)
    return bool(index and index.once("translated", lambda: robustness.translated_items(index)))


class RecallTab(Tab[RecallSettings]):
    id = "recall"
    title = group = "Recall"
    views: ClassVar = {
        "curve": "Recall",
        "misses": "Misses",
        "shifts": "Recall on changed pictures",
        "languages": "Recall by language",
        "models": "Two models",
    }
    defaults = RecallSettings()

    def change(self, before: RecallSettings, changes: Changes) -> RecallSettings:
        if before.differs(changes, "gallery"):
            before = before.but(size=0)
        return before.but(**changes)

    def complete(self, settings: RecallSettings, visit: Visit) -> RecallSettings:
        captioned = visit.room.galleries.captioned
        gallery = settings.gallery or visit.first_ready(captioned, "with captions")
        example = visit.room.course.queries[0] if settings.view == "models" else ""
        return settings.but(gallery=gallery, query=settings.query or example)

    def controls(self, settings: RecallSettings, visit: Visit) -> View:
        size = visit.size_of(settings.gallery)
        galleries = visit.with_own(visit.room.galleries.captioned())
        if settings.view == "languages":
            galleries = [name for name in galleries if _has_languages(name, visit)]
        views, sizes = offered_views(settings.gallery, visit), gallery_sizes(size)
        return view("recall_bar.html", views=views, galleries=galleries, size=size, sizes=sizes)

    def result(self, settings: RecallSettings, visit: Visit) -> View:
        model, index = visit.model, visit.index(settings.gallery)
        index.require_captions()
        if settings.view == "curve":
            sizes = [settings.size or None, *gallery_sizes(len(index.items))]
            recall, *by_size = (measure_recall(model, index, size, settings.seed) for size in sizes)
            return view("recall.html", recall=recall, by_size=by_size).of(recall)
        if settings.view == "misses":
            misses = find_misses(model, index, 8, settings.size or None, settings.seed)
            return view("misses.html", misses=misses).of(misses)
        if settings.view == "models":
            second = visit.room.second_model.on(index, visit.work.owner, visit.progress)
            both = compare_models([(model, index), second], settings.query, 3)
            return view("comparison.html", result=both).of(both)
        is_shifts = settings.view == "shifts"
        measure = robustness.measure_shifts if is_shifts else robustness.measure_languages
        result = measure(model, index, int(settings.sample), settings.seed, visit.progress)
        if settings.models == "one":
            return view("robustness.html", result=result).of(result)
        second = visit.room.second_model.on(index, visit.work.owner, visit.progress)
        theirs = measure(*second, int(settings.sample), settings.seed, visit.progress)
        differences = compare_conditions(result, theirs)
        return view("differences.html", differences=differences).of(differences)

    def shared_as(self, settings: RecallSettings, visit: Visit) -> Hashable:
        return settings

    def presets(self, visit: Visit) -> list[Changes]:
        return [{"view": "misses"}]
