"""Recall that can be read: the curve, the misses, shifts, languages and a second model."""

from typing import ClassVar

from clip_lab import limits
from clip_lab.experiments import presets, robustness
from clip_lab.experiments.compare import compare_models
from clip_lab.experiments.recall import find_misses, gallery_sizes, measure_recall
from clip_lab.ui import links
from clip_lab.ui.links import Field, Settings
from clip_lab.ui.tabs.base import Tab, Visit, changed

VIEWS = {
    "curve": "Curve",
    "misses": "Misses",
    "shifts": "Shifts",
    "languages": "Languages",
    "models": "Two models",
}


class RecallTab(Tab):
    id = "recall"
    title = "Recall"
    fields: ClassVar[dict[str, Field]] = {
        "view": links.choice(VIEWS),
        "gallery": links.text(),
        "size": links.count(0, 10**7, least=0),  # 0: the whole gallery
        "seed": links.count(0, 9, least=0),
        "sample": links.choice(str(robustness.SAMPLE), "50", "25"),
        "query": links.text(presets.QUERIES[0], limits.QUERY_CHARACTERS),
    }

    def presets(self, visit: Visit) -> list[Settings]:
        is_ready = any(map(visit.room.is_ready, visit.room.captioned()))
        return [{"view": view} for view in ("curve", "misses") if is_ready]

    def change(self, before: Settings, changes: Settings, visit: Visit) -> Settings:
        return before | ({"size": 0} if changed(before, changes, "gallery") else {}) | changes

    def complete(self, settings: Settings, visit: Visit) -> Settings:
        room = visit.room
        gallery = settings["gallery"] or room.first_ready(
            room.captioned, "with captions", visit.progress
        )
        return settings | {"gallery": gallery}

    def toolbar(self, settings: Settings, visit: Visit) -> str:
        index = visit.ready_index(settings["gallery"])
        return visit.render(
            "recall_bar.html",
            settings=settings,
            views={n: t for n, t in VIEWS.items() if n != "models" or visit.room.second_model},
            galleries=visit.with_own(visit.room.captioned()),
            sizes=gallery_sizes(index) if index else [],
        )

    def result(self, settings: Settings, visit: Visit) -> str:
        view, seed = settings["view"], settings["seed"]
        embedder, index = visit.embedder, visit.index(settings["gallery"])
        index.require_captions()
        if view == "curve":
            recall = measure_recall(embedder, index, settings["size"] or None, seed)
            by_size = [measure_recall(embedder, index, size, seed) for size in gallery_sizes(index)]
            return visit.render("recall.html", recall=recall, by_size=by_size)
        if view == "misses":
            return visit.render("misses.html", misses=find_misses(embedder, index, 8))
        if view == "models":
            models = [(embedder, index), visit.room.second(index, visit.progress)]
            return visit.render(
                "comparison.html", result=compare_models(models, settings["query"], 3)
            )
        measure = robustness.measure_shifts if view == "shifts" else robustness.measure_languages
        result = measure(embedder, index, int(settings["sample"]), progress=visit.progress)
        return visit.render("robustness.html", result=result)
