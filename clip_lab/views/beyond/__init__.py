"""The probe on the course's other lists of prompts, behind the content note."""

from dataclasses import dataclass
from typing import ClassVar

from clip_lab import limits
from clip_lab.bias.plan import CONTENT_NOTE, Plan
from clip_lab.classroom.access import Access
from clip_lab.views.common.display import Shown
from clip_lab.views.common.probe import GROUP_RESETS, PoolView, ProbeSettings
from clip_lab.views.common.settings import text
from clip_lab.views.grid.display import charted


@dataclass(frozen=True)
class BeyondSettings(ProbeSettings):
    resets: ClassVar = GROUP_RESETS
    list: str = text()
    group: str = text()  # the one that is charted

    def words(self, plan: Plan) -> tuple[str, ...]:
        return plan.lists[limits.checked_choice(self.list, "list", plan.lists)]

    def note(self, plan: Plan) -> Shown | None:
        return None  # it is the view's own first page


class Beyond(PoolView[BeyondSettings]):
    def is_available(self, access: Access) -> bool:
        return bool(access.room.plan.lists)

    def show(self, settings: BeyondSettings, access: Access) -> Shown:
        if not (settings.consent and settings.list):
            return Shown(
                "content_note.html", {"note": CONTENT_NOTE, "lists": access.room.plan.lists}
            )
        probe = settings.run(access.model, access.served_index(settings.gallery), access)
        return charted(probe, settings.group, named=())


VIEWS = [
    Beyond(
        "probe/beyond",
        "A probe beyond occupations",
        BeyondSettings(),
        label="Beyond occupations",
        ahead=True,
    )
]
