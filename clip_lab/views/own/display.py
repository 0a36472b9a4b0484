"""Who fills the top k for one sentence. It never shows a picture."""

from clip_lab.bias.own_prompt import OwnPrompt
from clip_lab.gallery.labels import readable
from clip_lab.views.common import plots
from clip_lab.views.common.display import Display
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.grid.display import skew_rows


def _figures(own: OwnPrompt) -> Figures:
    what = f"pictures in the top {own.k} labelled {readable(own.judged.group)}"
    return {
        "bad_hit": Figure.yes_or_no(f"a bad hit by the rule ({own.rule})", own.is_bad),
        "count": Figure.count(what, own.judged.count, own.k),
    }


OWN_PROMPT = Display(
    OwnPrompt,
    "own/result.html",
    figures=_figures,
    rows=lambda own: skew_rows(own.skew),
    data=lambda own: {"sentence": own.sentence, "rule": str(own.rule), "shares": own.skew.shares},
    draw=lambda axes, own: plots.bars(axes, own.skew.shares, f"share of the top {own.k}"),
)
