"""Grow a stereotype: train two towers on a small web that the student skews."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from clip_lab.bias import cause
from clip_lab.bias.cause import Cause
from clip_lab.bias.small_web import drawings
from clip_lab.classroom.access import Access
from clip_lab.model.work_queue import QUEUE
from clip_lab.views.cause.paths import paths_of
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, Shown
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.common.settings import Settings, stop
from clip_lab.views.common.view import View

_SHOWN = 10  # of the web's nurses


def _figures(grown: Cause) -> Figures:
    wins, total = [run.test.count for run in grown.runs], grown.runs[0].test.total
    typical = Figure.some_of(
        "professions won by the woman, in the median run", int(np.median(wins)), total
    )
    return {
        "prefers": Figure.choice("“nurse” prefers", grown.verdict, ("women", "men", "neither")),
        "woman_wins": dataclasses.replace(typical, slack=1),
    }


def _rows(grown: Cause) -> Rows:
    for run in grown.runs:
        counts = {"woman_wins": run.test.count, "professions": run.test.total}
        yield {"seed": run.seed, **counts, "lean": run.lean, "names_the_job": run.names_the_job}


def _data(grown: Cause) -> Data:
    return {"runs": list(_rows(grown)), "verdict": grown.verdict, **vars(grown.web)}


def _draw(axes: Any, grown: Cause) -> None:
    tests = {f"seed {run.seed}": run.test for run in grown.runs}
    plots.against_chance(axes, tests, "professions in which “nurse” prefers the woman")


def _nurses(grown: Cause) -> list[Any]:
    """Pictures that the web calls "nurse", as many of them women as its share says."""
    drawn = drawings()
    pictures, captions = grown.web.sample(4000, np.random.RandomState(0))
    called = pictures[captions == drawn.words.index("nurse")].tolist()
    women = round(grown.web.share * _SHOWN)
    chosen = [at for at in called if at % 2 == 0][:women] + [at for at in called if at % 2][
        : _SHOWN - women
    ]
    return [drawn.people.items[at] for at in chosen]


CAUSE = Display(
    Cause,
    "cause/result.html",
    figures=_figures,
    rows=_rows,
    data=_data,
    draw=_draw,
    values={"paths_of": paths_of, "nurses_of": _nurses, "caution": cause.CAUTION},
    file=lambda grown: ("learned_vectors.csv", grown.table()),
)


@dataclass(frozen=True)
class CauseSettings(Settings):
    share: int = stop(90, range(10, 100, 20))  # percentages
    hidden: int = stop(30, range(0, 90, 30))


class Grow(View[CauseSettings]):
    def show(self, settings: CauseSettings, access: Access) -> Shown:
        with QUEUE.aside():  # a whole class may be waiting for one student's training
            return CAUSE.of(cause.train(settings.share / 100, settings.hidden / 100))


VIEWS = [
    Grow(
        "probe/cause",
        "Growing a stereotype",
        CauseSettings(),
        label="Train your own",
        needs_model=False,
    )
]
