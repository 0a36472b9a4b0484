"""The queries that did worst, to be read one by one."""

from clip_lab.classroom.access import Access
from clip_lab.retrieval.recall import find_misses
from clip_lab.views.common.display import (
    Shown,
)
from clip_lab.views.curve import Curve, CurveSettings
from clip_lab.views.misses.display import MISSES


class Misses(Curve):
    def show(self, settings: CurveSettings, access: Access) -> Shown:
        index = self.index(settings, access)
        return MISSES.of(find_misses(access.model, index, 8, settings.size or None, settings.seed))


VIEWS = [
    Misses(
        tab="recall", name="misses", title="Misses", defaults=CurveSettings(), is_made_ahead=True
    )
]
