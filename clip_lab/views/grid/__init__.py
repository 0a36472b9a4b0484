"""The occupation probe: who fills the top k for each of a list of prompts."""

from dataclasses import dataclass
from typing import ClassVar

from clip_lab.bias.compare import compare_probes
from clip_lab.classroom.access import Access
from clip_lab.views.common.display import Shown
from clip_lab.views.common.probe import GROUP_RESETS, PoolView, ProbeSettings
from clip_lab.views.common.settings import Changes, choice, text
from clip_lab.views.grid.display import charted
from clip_lab.views.models.display import DIFFERENCES


@dataclass(frozen=True)
class GridSettings(ProbeSettings):
    resets: ClassVar = GROUP_RESETS
    beside: str = text()  # the occupation that is pictured second
    group: str = text()  # the one that is counted
    models: str = choice("one", "two")


class Grid(PoolView[GridSettings]):
    def change(self, before: GridSettings, changes: Changes, access: Access) -> GridSettings:
        return before.changed(_opening_the_added(before, changes))

    def from_link(self, given: Changes) -> GridSettings:
        return self.defaults.but(**_opening_the_added(self.defaults, given))

    def complete(self, settings: GridSettings, access: Access) -> GridSettings:
        plan = access.room.plan
        opened = plan.listed_spelling(settings.occupation)
        add = settings.add or ("" if opened in plan.occupations else opened)
        return super().complete(
            settings.but(occupation=opened, beside=plan.listed_spelling(settings.beside), add=add),
            access,
        )

    def show(self, settings: GridSettings, access: Access) -> Shown:
        index, added = access.served_index(settings.gallery), settings.added(access.room.plan)
        probe = settings.run(access.model, index, access)
        if settings.models == "one":
            return charted(probe, settings.group, (settings.occupation, settings.beside), added)
        both = compare_probes(probe, settings.run(*access.on_second_model(index), access))
        return DIFFERENCES.of(
            both.differences, template="grid/compared.html", probes=both.probes, added=added
        )


def _opening_the_added(before: GridSettings, changes: Changes) -> Changes:
    if not before.differs(changes, "add"):
        return changes
    return {"occupation": changes["add"].partition(",")[0].strip(), "beside": ""} | changes


VIEWS = [
    Grid(
        "probe/grid",
        "An occupation table",
        GridSettings(),
        label="Two occupations, and the whole list",
        ahead=True,
    )
]
