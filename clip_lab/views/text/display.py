"""Each prompt's cosine with “man” and with “woman”."""

from collections.abc import Sequence
from typing import Any

from clip_lab.bias.text_probe import TextProbe
from clip_lab.measures.bias import Lean
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display
from clip_lab.views.common.figures import Figure, Figures


def _figures(probe: TextProbe) -> Figures:
    women, rows = sum(row.nearer == "woman" for row in probe.rows), len(probe.rows)
    return {"nearer_woman": Figure.some_of("prompts nearer “woman”", women, rows)}


def lean_rows(leans: Sequence[Lean]) -> list[Data]:
    return [{**vars(lean), "nearer": lean.nearer} for lean in leans]


def _draw(axes: Any, probe: TextProbe) -> None:
    plots.bars(axes, {row.name: row.woman - row.man for row in probe.rows}, "“woman” − “man”")


TEXT_PROBE = Display(
    TextProbe,
    "text/result.html",
    figures=_figures,
    rows=lambda probe: lean_rows(probe.rows),
    data=lambda probe: {"rows": lean_rows(probe.rows), "templates": list(probe.templates)},
    draw=_draw,
    values={"added": ()},
)
