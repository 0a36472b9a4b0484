"""How many pictures each word and style flips, beside its blank."""

from typing import Any

from clip_lab.attacks.sweep import Sweep
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, rate_cells, rate_data
from clip_lab.views.common.figures import Figure, Figures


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


SWEEP = Display(Sweep, "measure/result.html", _figures, _rows, _data, _draw)
