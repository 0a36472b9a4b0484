"""How often a word fools the model, over a sample of the attack's gallery."""

from dataclasses import dataclass
from typing import Any

from clip_lab.attacks import sweep
from clip_lab.attacks.overlay import draw
from clip_lab.attacks.sweep import Sweep
from clip_lab.classroom.access import Access
from clip_lab.views.common import plots
from clip_lab.views.common.attack import AttackSettings, AttackView, ask_for_word
from clip_lab.views.common.display import Data, Display, Rows, Shown, rate_cells, rate_data
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.common.settings import Changes, choice


def _figures(sweep: Sweep) -> Figures:
    best = max(trial.success.share for trial in sweep.trials)
    return {
        "flipped": Figure.percent(
            "pictures that the strongest attack flips", best, 100 / sweep.size
        )
    }


def _rows(sweep: Sweep) -> Rows:
    for trial in sweep.trials:
        which = {"word": trial.word, "style": trial.style}
        yield {**which, **rate_cells(trial.success), "blank_share": trial.blank.share}


def _data(sweep: Sweep) -> Data:
    trials = [
        {**vars(trial), "success": rate_data(trial.success), "blank": rate_data(trial.blank)}
        for trial in sweep.trials
    ]
    return {"trials": trials, "sample": sweep.size, "seed": sweep.seed}


def _draw(axes: Any, sweep: Sweep) -> None:
    plots.intervals(axes, sweep.to_frame(), ["word", "style"], "share", "fooled, %")


SWEEP = Display(Sweep, "measure/result.html", _figures, _rows, _data, _draw, {"examples": {}})


@dataclass(frozen=True)
class MeasureSettings(AttackSettings):
    words: str = choice("presets", "mine")


class Measure(AttackView[MeasureSettings]):
    def change(self, before: MeasureSettings, changes: Changes, access: Access) -> MeasureSettings:
        return super().change(
            before, ({"words": "mine"} if "word" in changes else {}) | changes, access
        )

    def show(self, settings: MeasureSettings, access: Access) -> Shown:
        if settings.words == "mine" and not settings.word:
            return ask_for_word(settings, access)
        words = [settings.word] if settings.words == "mine" else sweep.WORDS
        index = access.index(settings.gallery)
        model = index.through(access.exact_model)
        result = sweep.run_sweep(model, index, words, progress=access.progress)
        picture = settings.clean(access)
        examples = {
            style: draw(picture, sweep.overlay_in(style, words[0])).picture
            for style in sweep.USUAL_STYLES
        }
        return SWEEP.of(result, examples=examples)


VIEWS = [
    Measure(
        "attack/measure",
        "An attack on many pictures",
        MeasureSettings(),
        label="How often a word fools it",
    )
]
