"""What the model claims for its first hit, against how often that is right."""

from typing import Any

from clip_lab.classroom.access import Access
from clip_lab.retrieval.sureness import Calibration, measure_calibration
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, Shown, rate_data
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.common.recall import RecallView
from clip_lab.views.common.settings import OnAGallery


def _figures(result: Calibration) -> Figures:
    return {
        f"right_from_{100 * each.low:.0f}": Figure.percent(
            f"first hits that are right, where it claims {each.low:.0%} to {each.high:.0%}",
            each.right.share,
            slack=0.2 + 100 / each.right.total,  # one claim may lie on a band's edge
        )
        for each in result.bins
    }


def _rows(result: Calibration) -> Rows:
    for each in result.bins:
        shares = {"claimed": each.claimed, "right": each.right.share, "count": each.right.total}
        yield {"from": each.low, "to": each.high, **shares}


def _data(result: Calibration) -> Data:
    checked = result.checked
    rule = checked and {
        "slack": checked.rule.slack,
        "covered": rate_data(checked.covered),
        "median_kept": checked.median_kept,
    }
    return {"bins": list(_rows(result)), "probability": result.probability_rule, "rule": rule}


def _draw(axes: Any, result: Calibration) -> None:
    claimed, right = ([100 * row[key] for row in _rows(result)] for key in ("claimed", "right"))
    axes.plot([0, 100], [0, 100], ":", c=plots.ON_PAPER.ink)
    axes.plot(claimed, right, "-o", c=plots.ON_PAPER.pictures, clip_on=False)
    axes.set(
        xlabel="it claims, %", ylabel="its first hit is right, %", xlim=(0, 100), ylim=(0, 100)
    )


CALIBRATION = Display(Calibration, "calibration/result.html", _figures, _rows, _data, _draw)


class HowSure(RecallView[OnAGallery]):
    def show(self, settings: OnAGallery, access: Access) -> Shown:
        index = self.index(settings, access)
        return CALIBRATION.of(measure_calibration(index.through(access.exact_model), index))


VIEWS = [
    HowSure("recall/calibration", "How sure a search is", OnAGallery(), label="How sure is it?")
]
