"""A Gradio tab that the app has added, in a frame."""

from dataclasses import dataclass
from typing import Any

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Settings, text
from clip_lab.views.common.view import View


@dataclass(frozen=True)
class AddedSettings(Settings):
    title: str = text(personal=False)


class Added(View[AddedSettings]):
    def complete(self, settings: AddedSettings, access: Access) -> AddedSettings:
        titles = access.room.materials.tabs
        return settings.but(title=limits.checked_choice(settings.title or titles[0], "tab", titles))

    def controls(self, settings: AddedSettings, access: Access) -> dict[str, Any]:
        return {"titles": access.room.materials.tabs}

    def show(self, settings: AddedSettings, access: Access) -> Shown:
        return Shown("added/frame.html", is_whole=True)


VIEWS = [Added("added", "An added tab", AddedSettings(), needs_model=False)]
