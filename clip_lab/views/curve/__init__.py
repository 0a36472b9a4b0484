"""Recall against k, and against the size of the gallery."""

from dataclasses import dataclass
from typing import Any, ClassVar

from clip_lab.classroom.access import Access
from clip_lab.retrieval.recall import find_misses, gallery_sizes, quick_recall, quick_sample
from clip_lab.views.common.display import Shown
from clip_lab.views.common.recall import RecallView
from clip_lab.views.common.settings import OnAGallery, count
from clip_lab.views.curve.display import RECALL


@dataclass(frozen=True)
class CurveSettings(OnAGallery):
    resets: ClassVar = {"gallery": ("size",)}
    size: int = count(0, 10**7, least=0)  # 0: the whole gallery
    seed: int = count(0, 9, least=0)


class Curve(RecallView[CurveSettings]):
    def controls(self, settings: CurveSettings, access: Access) -> dict[str, Any]:
        values = super().controls(settings, access)
        return values | {"sizes": gallery_sizes(values["size"])}

    def show(self, settings: CurveSettings, access: Access) -> Shown:
        index = self.index(settings, access)
        model = index.through(access.model)
        sizes = [settings.size or None, *gallery_sizes(len(index.items))]
        recall, *by_size = (quick_recall(model, index, size, settings.seed) for size in sizes)
        misses = find_misses(
            model, index, 3, settings.size or None, settings.seed, quick_sample(index)
        )
        return RECALL.of(recall, by_size=by_size, misses=misses.text_to_image)


VIEWS = [Curve("recall/curve", "Recall", CurveSettings(), label="Recall, both ways", ahead=True)]
