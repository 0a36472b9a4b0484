"""Recall on a sample of pictures that have been sketched, blurred and so on."""

from dataclasses import dataclass
from typing import Any

from clip_lab.classroom.access import Access
from clip_lab.retrieval import robustness
from clip_lab.retrieval.compare import compare_conditions
from clip_lab.retrieval.robustness import Robustness
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, Shown
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.common.recall import RecallView
from clip_lab.views.common.settings import OnAGallery, choice, count
from clip_lab.views.curve.display import RECALL
from clip_lab.views.models.display import DIFFERENCES


def _figures(result: Robustness) -> Figures:
    first = {each.name: each.recall.text_to_image.recall(1) for each in result.conditions}
    base, *others = first
    hardest, one_query = result.hardest.name, 100 / result.size
    return {
        "hardest": Figure.choice("the condition with the lowest recall@1", hardest, others),
        "hardest_recall": Figure.percent(f"recall@1 ({hardest})", first[hardest], one_query),
        "base_recall": Figure.percent(f"recall@1 ({base})", first[base], one_query),
    }


def _rows(result: Robustness) -> Rows:
    for each in result.conditions:
        yield from ({"condition": each.name, **row} for row in RECALL.rows(each.recall))


def _data(result: Robustness) -> Data:
    conditions = {
        each.name: RECALL.data(each.recall) | {"truncated": each.truncated, "unknown": each.unknown}
        for each in result.conditions
    }
    return {"sample": result.size, "seed": result.seed, "conditions": conditions}


def _draw(axes: Any, result: Robustness) -> None:
    first = result.to_frame().query("k == 1 and direction == 'Text → image'")
    plots.intervals(axes, first, ["condition"], "recall", "text → image recall@1, %")


ROBUSTNESS = Display(
    Robustness,
    "shifts/result.html",
    figures=_figures,
    rows=_rows,
    data=_data,
    draw=_draw,
    ranked_among=lambda result: result.size,
)


@dataclass(frozen=True)
class SampleSettings(OnAGallery):
    seed: int = count(0, 9, least=0)
    sample: str = choice(str(robustness.SAMPLE), "50", "25")
    models: str = choice("one", "two")


class Shifts(RecallView[SampleSettings]):
    measure = staticmethod(robustness.measure_shifts)

    def show(self, settings: SampleSettings, access: Access) -> Shown:
        index, size = self.index(settings, access), int(settings.sample)
        ours = self.measure(
            index.through(access.model), index, size, settings.seed, access.progress
        )
        if settings.models == "one":
            return ROBUSTNESS.of(ours)
        theirs = self.measure(*access.on_second_model(index), size, settings.seed, access.progress)
        return DIFFERENCES.of(compare_conditions(ours, theirs))


VIEWS = [
    Shifts(
        "recall/shifts",
        "Recall on changed pictures",
        SampleSettings(),
        label="When the pictures change",
    )
]
