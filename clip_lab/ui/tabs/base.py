"""What a tab is: some settings, and a view computed from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.experiments.presets import CANVAS, canvas
from clip_lab.gallery.embedder import Embedder
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Item
from clip_lab.pictures import Picture, encoded, fitted, open_picture
from clip_lab.progress import Progress
from clip_lab.report import views
from clip_lab.ui import links, uploads
from clip_lab.ui.classroom import OWN_GALLERY, Classroom
from clip_lab.ui.links import UPLOAD, Field, Settings
from clip_lab.ui.thumbnails import Thumbnails
from clip_lab.ui.visitors import Visitor

TEMPLATES = views.environment(Path(__file__).parent.parent / "templates")
_GONE = "Uploads are private, and are deleted within an hour."


@dataclass(frozen=True)
class Visit:
    """One request: who asks, and how to tell them how it is going."""

    room: Classroom
    visitor: Visitor
    thumbnails: Thumbnails
    progress: Progress

    @property
    def embedder(self) -> Embedder:
        return self.room.embedder(self.progress)

    def index(self, name: str) -> Index:
        """A gallery that this visitor may search and browse."""
        if name == OWN_GALLERY:
            if self.visitor.gallery is None:
                raise LabError(f"You have no pictures here; add some under “My work”. {_GONE}")
            return self.visitor.gallery
        index = self.room.index(name, self.progress)
        if not index.collection.open_to_visitors:
            raise LabError(f"{name} shows real people, so it is for the probe only.")
        return index

    def ready_index(self, name: str) -> Index | None:
        """Like `index`, but it neither waits nor complains."""
        if name == OWN_GALLERY:
            return self.visitor.gallery
        return self.room.shelves[name].index if name in self.room.searchable() else None

    def default_gallery(self) -> str:
        return self.room.first_ready(self.room.searchable, "to search", self.progress)

    def with_own(self, galleries: list[str]) -> list[str]:
        return galleries + ([OWN_GALLERY] if self.visitor.gallery else [])

    def picture(self, tab: str, settings: Settings) -> Picture:
        if settings["picture"] != UPLOAD:
            index = self.index(settings["gallery"])
            return canvas(index.items[index.position(settings["picture"])])
        if tab not in self.visitor.uploads:
            raise LabError(f"Upload the picture again. {_GONE}")
        return open_picture(self.visitor.uploads[tab])

    def keep_picture(self, tab: str, payload: Any) -> None:
        picture = fitted(open_picture(uploads.uploaded_file(payload)), CANVAS)
        self.visitor.uploads[tab] = encoded(picture, quality=95)

    def render(self, template: str, **values: Any) -> str:
        page = TEMPLATES.get_template(template)
        return page.render(src=self._address, live=True, limits=limits, **values)

    def _address(self, item: Item) -> str:
        own = self.visitor.gallery
        if own and any(item is each for each in own.items):
            return views.inline_item(item)  # inside the response: it has no address to share
        return self.thumbnails.address(item)


@dataclass(frozen=True)
class Controls:
    """A tab's Gradio components. Everything else that can be tapped is part of its view."""

    boxes: dict[str, Any]  # setting -> the component that holds it
    triggers: tuple[Any, ...] = ()  # the events that submit the boxes
    files: Any = None  # a component that receives uploads
    on_files: Any = None  # and its event


class Tab:
    id: ClassVar[str]
    title: ClassVar[str]
    fields: ClassVar[dict[str, Field]]

    def build(self) -> Controls:
        return Controls({})

    def change(self, before: Settings, changes: Settings, visit: Visit) -> Settings:
        """The settings after `changes`. Override to reset what no longer fits."""
        return before | changes

    def complete(self, settings: Settings, visit: Visit) -> Settings:
        """Fill in the settings whose default depends on the galleries."""
        return settings

    def receive(self, payload: Any, visit: Visit) -> Settings:
        """Take an upload, and return the changes that show it."""
        raise LabError("This tab takes no files.")

    def toolbar(self, settings: Settings, visit: Visit) -> str:
        """What stands above the result, and stays when there is only a message."""
        return ""

    def result(self, settings: Settings, visit: Visit) -> str:
        raise NotImplementedError

    def preview(self, settings: Settings, visit: Visit) -> str:
        """What can be shown at once, with no model call."""
        return ""

    def presets(self, visit: Visit) -> list[Settings]:
        """The views to have ready before anyone asks. Each builds on the one before."""
        return []

    def is_private(self, settings: Settings) -> bool:
        """Whether the result shows something of this visitor's, and so must not be reused."""
        return links.is_private(settings)

    @property
    def defaults(self) -> Settings:
        return {name: field.default for name, field in self.fields.items()}


def changed(before: Settings, changes: Settings, *names: str) -> bool:
    return any(name in changes and changes[name] != before[name] for name in names)
