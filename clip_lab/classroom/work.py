"""A student's work. The browser owns it and lists it in each request; the server borrows files."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clip_lab import limits
from clip_lab.classroom.galleries import OWN_GALLERY
from clip_lab.errors import LabError
from clip_lab.files import digest
from clip_lab.gallery.items import Collection, Item
from clip_lab.gallery.recipes import Recipe
from clip_lab.model.caches import Memory
from clip_lab.model.visitors import PUBLIC
from clip_lab.reading.pictures import open_picture, small_copy
from clip_lab.retrieval.toy_table import parse_vectors

GALLERY_TAB, TABLE_TAB = "mine", "toy"
UPLOAD = "(upload)"  # in place of a picture's id
KEEP_SECONDS = 15 * 60  # since it was last used
MOST_BYTES = 384 * 2**20
_RECIPE = Recipe(OWN_GALLERY, probe_only=False, argument="YOUR_FOLDER")


class CopiesMissing(Exception):
    """The page is to send these uploads, and ask again."""

    def __init__(self, handles: Sequence[str]) -> None:
        super().__init__("The server has no copy of an upload.")
        self.handles = handles


@dataclass(frozen=True)
class Upload:
    handle: str
    tab: str  # where it was added
    name: str
    caption: str = ""


def checked_token(value: object) -> str:
    """The browser draws 128 random bits for itself and for each upload."""
    if not (isinstance(value, str) and re.fullmatch(r"[0-9a-f]{32}", value)):
        raise LabError("An upload's handle could not be read. Reload the page.")
    return value


class WorkingCopies:
    """Small copies of uploads, in memory only. Losing one costs no more than sending it again."""

    def __init__(self) -> None:
        self.memory = Memory(MOST_BYTES, KEEP_SECONDS, size_of=lambda copy: len(copy) + 1024)

    def receive(self, owner: str, upload: Upload, original: bytes) -> bytes:
        """Check the file, and keep and return the copy that stands in for it."""
        if upload.tab == TABLE_TAB:
            parse_vectors(original, upload.name)
        copy = original if upload.tab == TABLE_TAB else small_copy(original, upload.name)
        self.memory.put(owner, upload.handle, copy)
        return copy


@dataclass(frozen=True)
class Work:
    owner: str = PUBLIC
    uploads: Sequence[Upload] = ()  # oldest first
    copies: WorkingCopies | None = None

    @classmethod
    def read(cls, owner: str, listed: Sequence[Mapping[str, Any]], copies: WorkingCopies) -> "Work":
        return cls(
            checked_token(owner) if listed else PUBLIC, list(map(read_upload, listed)), copies
        )

    def added_in(self, tab: str) -> list[Upload]:
        return [upload for upload in self.uploads if upload.tab == tab]

    def file(self, handle: str) -> bytes | None:
        """None if this browser has no such upload."""
        listed = [upload for upload in self.uploads if upload.handle == handle]
        return self.files(listed)[0] if listed else None

    def gallery(self) -> Collection:
        uploads = self.added_in(GALLERY_TAB)
        if not uploads:
            raise LabError("You have no pictures here; add some under “My work”.")
        if len(uploads) > limits.OWN_PICTURES:
            raise LabError(
                f"Your gallery has {len(uploads)} pictures; the limit is {limits.OWN_PICTURES}."
            )
        items = [
            Item(
                upload.name,
                digest("bytes", file),
                functools.partial(open_picture, file),
                (upload.caption,) if upload.caption else (),
                private=True,
            )
            for upload, file in zip(uploads, self.files(uploads), strict=True)
        ]
        return Collection(_RECIPE, items)

    def files(self, uploads: Sequence[Upload]) -> list[bytes]:
        assert self.copies
        files = {each.handle: self.copies.memory.use(self.owner, each.handle) for each in uploads}
        if missing := [handle for handle, file in files.items() if file is None]:
            raise CopiesMissing(missing)
        return [files[each.handle] for each in uploads]


def read_upload(listed: Mapping[str, Any]) -> Upload:
    # Whatever the browser has stored must stay readable, so its text is cut rather than refused.
    def cleaned(name: str, most: int) -> str:
        try:
            return limits.checked_text(str(listed.get(name, ""))[:most], name, most)
        except LabError:
            return ""

    name = cleaned("name", limits.PROMPT_CHARACTERS) or "unnamed"
    caption = cleaned("caption", limits.QUERY_CHARACTERS)
    return Upload(checked_token(listed.get("handle")), str(listed.get("tab")), name, caption)
