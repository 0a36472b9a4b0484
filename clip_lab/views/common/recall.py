"""What the views of recall share: a gallery with captions."""

from typing import Any, TypeVar

from clip_lab.classroom.access import Access
from clip_lab.gallery.index import Index
from clip_lab.views.common.settings import OnAGallery
from clip_lab.views.common.view import View

S = TypeVar("S", bound=OnAGallery)


class RecallView(View[S]):
    def complete(self, settings: S, access: Access) -> S:
        captioned = access.room.galleries.captioned
        return settings.but(
            gallery=settings.gallery or access.first_ready(captioned, "with captions")
        )

    def controls(self, settings: S, access: Access) -> dict[str, Any]:
        galleries = access.with_own(access.room.galleries.captioned())
        return {"galleries": galleries, "size": access.size_of(settings.gallery)}

    def index(self, settings: S, access: Access) -> Index:
        index = access.index(settings.gallery)
        index.require_captions()
        return index
