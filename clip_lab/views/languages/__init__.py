"""Recall on a sample of pictures, with their captions in other languages."""

from typing import Any

from clip_lab.classroom.access import Access
from clip_lab.gallery.index import Index
from clip_lab.retrieval import robustness
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Changes
from clip_lab.views.shifts import SampleSettings, Shifts


class Languages(Shifts):
    measure = staticmethod(robustness.measure_languages)

    def complete(self, settings: SampleSettings, access: Access) -> SampleSettings:
        gallery = settings.gallery or next(iter(_translated(access)), "")
        return super().complete(settings.but(gallery=gallery), access)

    def show(self, settings: SampleSettings, access: Access) -> Shown:
        if _translated(access) or access.room.activity:
            return super().show(settings, access)
        return Shown("languages/none.html")

    def controls(self, settings: SampleSettings, access: Access) -> dict[str, Any]:
        return super().controls(settings, access) | {"galleries": _translated(access)}

    def adopts(self, subject: Changes, access: Access) -> bool:
        return subject["gallery"] in _translated(access)


def _translated(access: Access) -> list[str]:
    def has_languages(index: Index) -> bool:
        return bool(robustness.translated_items(index))

    indexes = map(access.index_at_hand, access.room.galleries.searchable())
    return [index.name for index in indexes if index and has_languages(index)]


VIEWS = [
    Languages(
        "recall/languages",
        "Recall by language",
        SampleSettings(),
        label="When the language changes",
    )
]
