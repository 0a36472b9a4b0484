"""The probe with no pictures: is each prompt nearer “man” or “woman”?"""

from collections.abc import Sequence
from typing import Any

from clip_lab.bias.text_probe import TextProbe, run_text_probe
from clip_lab.classroom.access import Access
from clip_lab.measures.bias import Lean
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Shown
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.common.probe import Words
from clip_lab.views.common.view import View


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


class Text(View[Words]):
    def note_before(self, settings: Words, access: Access) -> Shown | None:
        return settings.note(access.room.plan)

    def show(self, settings: Words, access: Access) -> Shown:
        model, plan = access.model, access.room.plan
        leans = run_text_probe(
            model, plan, settings.words(plan), settings.templates, access.progress
        )
        added = settings.added(plan)
        own = [f"“{it.name}” is nearer {_nearer(it)}." for it in leans.rows if it.name in added]
        return TEXT_PROBE.of(leans, finding=" ".join([*own, leans.finding]), added=added)


def _nearer(lean: Lean) -> str:
    return f"“{lean.nearer}”" if lean.nearer in ("man", "woman") else "neither"


VIEWS = [
    Text(
        "probe/text",
        "The probe on text alone",
        Words(),
        label="The real model's words alone",
        ahead=True,
    )
]
