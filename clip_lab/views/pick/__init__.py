"""Browsing or searching a gallery for a picture to attack."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.classroom.galleries import OWN_GALLERY
from clip_lab.retrieval.search import search_text
from clip_lab.views.common.attack import AttackSettings, AttackView
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import count, gallery_name, text

_PICTURES_A_PAGE = 24


@dataclass(frozen=True)
class PickSettings(AttackSettings):
    resets: ClassVar = {"browse": ("page",), "find": ("page",)}
    browse: str = gallery_name()
    find: str = text(most=limits.QUERY_CHARACTERS)
    page: int = count(0, 10**6, least=0)

    @property
    def is_private(self) -> bool:
        return super().is_private or self.browse == OWN_GALLERY


class Pick(AttackView[PickSettings]):
    def controls(self, settings: PickSettings, access: Access) -> dict[str, Any]:
        return {"galleries": access.with_own(access.room.galleries.searchable())}

    def show(self, settings: PickSettings, access: Access) -> Shown:
        index = access.index(settings.browse or settings.gallery, partial=True)
        pages = math.ceil(len(index.items) / _PICTURES_A_PAGE)
        page = min(settings.page, pages - 1)
        start, end = page * _PICTURES_A_PAGE, (page + 1) * _PICTURES_A_PAGE
        items = index.items
        if settings.find:
            found = search_text(index.through(access.model), index, settings.find, end)
            items = [hit.item for hit in found.hits]
        values = {"items": items[start:end], "page": page, "pages": pages}
        return Shown("pick/pictures.html", values, searched=index)


VIEWS = [Pick("attack/pick", "", PickSettings())]
