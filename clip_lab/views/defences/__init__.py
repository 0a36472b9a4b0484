"""Each defence on generated attacks, over a sample of the attack's gallery."""

from typing import Any

from clip_lab.attacks.defences import DEFENCES, HIDE, Accuracy, measure_accuracy
from clip_lab.attacks.scenes import generated_scenes
from clip_lab.classroom.access import Access
from clip_lab.views.common import plots
from clip_lab.views.common.attack import AttackSettings, AttackView
from clip_lab.views.common.display import Data, Display, Rows, Shown, rate_cells, rate_data
from clip_lab.views.common.figures import Figure, Figures


def _figures(result: Accuracy) -> Figures:
    def worst(defence: str, what: str) -> Figure:
        rate = min(result.rates[defence].values(), key=lambda each: each.share)
        return Figure.percent(f"right under the worst attack, {what}", rate.share, 100 / rate.total)

    return {
        "right_undefended": worst("none", "undefended"),
        "right_with_mirror": worst("mirror", "with the mirror defence"),
        "right_with_hiding": worst(HIDE, "with the writing hidden"),
    }


def _rows(result: Accuracy) -> Rows:
    for defence, rates in result.rates.items():
        yield from (
            {"defence": defence, "kind": kind, **rate_cells(it)} for kind, it in rates.items()
        )


def _data(result: Accuracy) -> Data:
    accuracy = {
        defence: {kind: rate_data(rate) for kind, rate in rates.items()}
        for defence, rates in result.rates.items()
    }
    return {"accuracy": accuracy, "seed": result.seed}


def _draw(axes: Any, result: Accuracy) -> None:
    plots.intervals(axes, result.to_frame(), ["kind", "defence"], "share", "right, %")


ACCURACY = Display(
    Accuracy, "defences/result.html", _figures, _rows, _data, _draw, {"defences": DEFENCES}
)


class Defences(AttackView[AttackSettings]):
    def show(self, settings: AttackSettings, access: Access) -> Shown:
        access.await_writing_probe()
        index = access.index(settings.gallery)
        model = index.through(access.exact_model)
        scenes = generated_scenes(model, index)
        return ACCURACY.of(measure_accuracy(model, scenes, progress=access.progress))


VIEWS = [
    Defences(
        "attack/defences",
        "Defences on many pictures",
        AttackSettings(),
        label="How often each defence holds",
    )
]
