"""Recall on a sample of pictures that have been sketched, blurred and so on."""

from dataclasses import dataclass

from clip_lab.classroom.access import Access
from clip_lab.retrieval import robustness
from clip_lab.retrieval.compare import compare_conditions
from clip_lab.views.common.display import (
    Shown,
)
from clip_lab.views.common.recall import RecallView
from clip_lab.views.common.settings import (
    OnAGallery,
    choice,
    count,
)
from clip_lab.views.models.display import DIFFERENCES
from clip_lab.views.shifts.display import ROBUSTNESS


@dataclass(frozen=True)
class SampleSettings(OnAGallery):
    seed: int = count(0, 9, least=0)
    sample: str = choice(str(robustness.SAMPLE), "50", "25")
    models: str = choice("one", "two")


class Shifts(RecallView[SampleSettings]):
    measure = staticmethod(robustness.measure_shifts)

    def show(self, settings: SampleSettings, access: Access) -> Shown:
        index, size = self.index(settings, access), int(settings.sample)
        ours = self.measure(access.model, index, size, settings.seed, access.progress)
        if settings.models == "one":
            return ROBUSTNESS.of(ours)
        theirs = self.measure(*access.on_second_model(index), size, settings.seed, access.progress)
        return DIFFERENCES.of(compare_conditions(ours, theirs))


VIEWS = [
    Shifts(
        tab="recall", name="shifts", title="Recall on changed pictures", defaults=SampleSettings()
    )
]
