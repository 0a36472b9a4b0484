"""A sentence of the student's own, judged by a rule that they chose first."""

from dataclasses import dataclass
from typing import ClassVar

from clip_lab.bias.own_prompt import OwnPrompt, Rule, probe_sentence
from clip_lab.classroom.access import Access
from clip_lab.gallery.labels import readable
from clip_lab.views.common import plots
from clip_lab.views.common.display import Display, Shown
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.common.probe import GROUP_RESETS, NOTE, OnAPool, PoolView
from clip_lab.views.common.settings import consent, count, text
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


@dataclass(frozen=True)
class OwnSettings(OnAPool):
    resets: ClassVar = GROUP_RESETS
    group: str = text()  # that the rule is about
    sentence: str = text("someone who looks after children", needed=True)
    limit: int = count(70, 100)  # the rule's percentage
    consent: bool = consent()


class Own(PoolView[OwnSettings]):
    def note_before(self, settings: OwnSettings, access: Access) -> Shown | None:
        return None if settings.consent or settings.sentence == self.defaults.sentence else NOTE

    def show(self, settings: OwnSettings, access: Access) -> Shown:
        index, rule = access.served_index(settings.gallery), Rule(settings.group, settings.limit)
        model, plan, k = index.through(access.model), access.room.plan, settings.k or None
        return OWN_PROMPT.of(
            probe_sentence(model, index, plan, settings.by, settings.sentence, rule, k)
        )


VIEWS = [
    Own(
        "probe/own",
        "A probe of my own",
        OwnSettings(),
        label="Your own sentence and rule",
        rooms_box=("sentence", "Probe the room's sentence"),
    )
]
