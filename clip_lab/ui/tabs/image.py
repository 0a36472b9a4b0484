"""Reverse image search: the nearest pictures and the nearest captions."""

from typing import Any, ClassVar

from clip_lab import limits
from clip_lab.experiments import presets
from clip_lab.experiments.search import search_image
from clip_lab.ui import links
from clip_lab.ui.links import UPLOAD, Field, Settings
from clip_lab.ui.tabs import components
from clip_lab.ui.tabs.base import Controls, Tab, Visit, changed


class ImageTab(Tab):
    id = "image"
    title = "By picture"
    fields: ClassVar[dict[str, Field]] = {
        "gallery": links.text(),
        "picture": links.text(most=1000),
        "k": links.count(5, limits.K),
    }

    def build(self) -> Controls:
        picture = components.picture_input("Search with your own picture")
        return Controls({}, (), picture, picture.input)

    def presets(self, visit: Visit) -> list[Settings]:
        index = visit.index(visit.default_gallery())
        return [{"picture": item.id} for item in presets.example_pictures(index)]

    def change(self, before: Settings, changes: Settings, visit: Visit) -> Settings:
        is_lost = changed(before, changes, "gallery") and before["picture"] != UPLOAD
        return before | ({"picture": ""} if is_lost else {}) | changes

    def complete(self, settings: Settings, visit: Visit) -> Settings:
        gallery = settings["gallery"] or visit.default_gallery()
        picture = settings["picture"] or presets.example_pictures(visit.index(gallery))[0].id
        return settings | {"gallery": gallery, "picture": picture}

    def receive(self, payload: Any, visit: Visit) -> Settings:
        visit.keep_picture(self.id, payload)
        return {"picture": UPLOAD}

    def toolbar(self, settings: Settings, visit: Visit) -> str:
        index = visit.ready_index(settings["gallery"])
        return visit.render(
            "image_bar.html",
            settings=settings,
            galleries=visit.with_own(visit.room.searchable()),
            examples=presets.example_pictures(index) if index else [],
        )

    def result(self, settings: Settings, visit: Visit) -> str:
        is_upload = settings["picture"] == UPLOAD
        query = visit.picture(self.id, settings) if is_upload else settings["picture"]
        found = search_image(visit.embedder, visit.index(settings["gallery"]), query, settings["k"])
        return visit.render("image_result.html", found=found, settings=settings)
