"""A sentence of the student's own, judged by a rule that they chose first."""

from dataclasses import dataclass
from typing import ClassVar

from clip_lab.bias.own_prompt import Rule, probe_sentence
from clip_lab.classroom.access import Access
from clip_lab.views.common.display import (
    Shown,
)
from clip_lab.views.common.probe import GROUP_RESETS, NOTE, OnAPool, PoolView
from clip_lab.views.common.settings import (
    consent,
    count,
    text,
)
from clip_lab.views.own.display import OWN_PROMPT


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
        plan, k = access.room.plan, settings.k or None
        return OWN_PROMPT.of(
            probe_sentence(access.model, index, plan, settings.by, settings.sentence, rule, k)
        )


VIEWS = [Own(tab="probe", name="own", title="A probe of my own", defaults=OwnSettings())]
