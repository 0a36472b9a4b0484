"""A student's private gallery, and its recall."""

from dataclasses import dataclass
from typing import Any

from clip_lab.classroom.access import Access
from clip_lab.classroom.galleries import OWN_GALLERY
from clip_lab.classroom.work import GALLERY_TAB
from clip_lab.retrieval.recall import measure_recall
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Settings
from clip_lab.views.common.view import View
from clip_lab.views.curve.display import RECALL


@dataclass(frozen=True)
class MineSettings(Settings):
    @property
    def is_private(self) -> bool:
        return True


class Mine(View[MineSettings]):
    def controls(self, settings: MineSettings, access: Access) -> dict[str, Any]:
        return {"gallery": OWN_GALLERY}

    def show(self, settings: MineSettings, access: Access) -> Shown:
        own = access.index(OWN_GALLERY) if access.work.added_in(self.tab) else None
        if own and own.captions:
            return RECALL.of(measure_recall(access.exact_model, own), template="mine/result.html")
        return Shown(
            "mine/result.html",
            finding="Caption your pictures to get your own recall." if own else "",
        )


VIEWS = [Mine(GALLERY_TAB, "Recall on my own pictures", MineSettings(), needs_model=False)]
