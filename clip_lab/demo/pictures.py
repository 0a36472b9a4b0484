"""Pictures for Gradio's components, without its cache, which it serves to whoever has a path.

An upload is deleted as it is read, and what is shown travels inside the answer. So the tabs'
events skip Gradio's own preprocessing and postprocessing, and call these instead.
"""

import secrets
from typing import Any

import gradio as gr

from clip_lab.demo.look import shown_as_a_message
from clip_lab.errors import LabError
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.reading.pictures import Picture
from clip_lab.views.common.html import data_url, inline
from clip_lab.web.api_uploads import NOT_HERE, ApiUploads

Value = dict[str, Any]  # of a `gr.Image`, as the browser has it

# A mirror would reverse a handwritten word.
REAR_CAMERA = gr.WebcamOptions(mirror=False, constraints={"video": {"facingMode": "environment"}})
DRAWINGS = "Examples, drawn by OpenMoji (CC BY-SA 4.0)"
_PREVIEW_SIDE, _TILE_SIDE = 480, 320


class Photos:
    """The server's memory has each photo for a while, and the browser a preview and its name."""

    def __init__(self) -> None:
        self.uploads = ApiUploads()

    def read(self, photo: Any) -> Picture:
        """As the commands read a file: upright, and HEIC too."""
        with shown_as_a_message():
            if not photo:
                raise LabError("Add a photo, or tap an example.")
            if not isinstance(photo, dict) or photo.get("path"):
                return self.uploads.picture(photo)
            if picture := self.uploads.memory.use("", str(photo.get("orig_name"))):
                return picture
            raise LabError(NOT_HERE)

    def take(self, photo: Value | None) -> Value | None:
        return photo and self._held(self.read(photo))

    def drawing(self, name: str) -> Value | None:
        """It is there before any gallery has been loaded."""
        emoji = load_collection(find_recipe("emoji"))
        place = emoji.find(str(name))
        return None if place is None else self._held(emoji.items[place].open())

    def _held(self, picture: Picture) -> Value:
        self.uploads.memory.put("", name := secrets.token_hex(16), picture)
        return {"url": inline(picture, _PREVIEW_SIDE), "orig_name": name}


def shown_jpeg(jpeg: bytes) -> Value:
    return {"url": data_url(jpeg, "image/jpeg"), "orig_name": "picture.jpg"}


def tile(picture: Picture, caption: str, name: str = "") -> Value:
    """One of a `gr.Gallery`. Its `select` event has the name."""
    return {"image": {"url": inline(picture, _TILE_SIDE), "orig_name": name}, "caption": caption}
