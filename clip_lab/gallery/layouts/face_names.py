"""Sets of real faces that their names give away: UTKFace's AGE_GENDER_RACE_TIME.jpg, and LFW."""

import posixpath
import re
from collections.abc import Iterator

from clip_lab.gallery.layouts.folder import Folder, Mention, Table
from clip_lab.gallery.matching import some

_NAME = re.compile(r"(\d{1,3})_([01])_([0-4])_\d{14,17}\s*\.")
_LFW = re.compile(r"(?i)(^|/)lfw[^/]*/.*_\d{4}\.jpg$")
_GENDERS = ("male", "female")
_RACES = ("White", "Black", "Asian", "Indian", "other")


def read(folder: Folder) -> Iterator[Table]:
    folder.is_of_faces = all(_LFW.search(f"{folder.path.name}/{name}") for name in folder.pictures)
    found = {name: _NAME.match(posixpath.basename(name)) for name in folder.pictures}
    entries = [
        Mention(
            name,
            name,
            attributes={"gender": _GENDERS[int(it[2])], "race": _RACES[int(it[3])], "age": it[1]},
        )
        for name, it in found.items()
        if it
    ]
    if len(entries) > len(found) / 2:
        if others := [name for name, it in found.items() if not it]:
            folder.notes.append(
                f"Names that lack one of UTKFace's labels, and so get none: {some(others)}."
            )
        folder.is_of_faces = True
        yield Table(entries)
