"""With no table, sub-folders are classes: an attribute, and a caption where there is none."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from clip_lab.gallery.labels import label_key, tidy
from clip_lab.gallery.layouts.folder import Folder, Mention, Table
from clip_lab.gallery.matching import item_id

_GENDER_WORDS = frozenset({"female", "male", "woman", "man", "women", "men"})
_SPLIT = re.compile(r"(train(ing)?|val(id(ation)?)?|test(ing)?|dev)( images)? ?\d*")
# How programs and cameras number and name their folders.
_BATCH = re.compile(
    r"0\d+|\d{3,}[a-z]{0,5}|[\d .-]{5,}"
    r"|(part|shard|batch|chunk|fold(er)?|set|dir|images?|imgs?|data)[ -]?\d*"
    r"|(jpeg|png)images|segmentation\w*|masks?|annotations?|thumbnails?|originals?"
)


def read(folder: Folder) -> Iterator[Table]:
    if folder.is_of_faces or any(table.file for table in folder.tables):
        return
    if entries := entries_for(folder.pictures):
        yield Table(entries, "the sub-folders' names")


def entries_for(pictures: Sequence[str]) -> list[Mention]:
    places = {
        name: tidy(item_id(posixpath.basename(posixpath.dirname(name))).replace("_", " "))
        for name in pictures
    }
    places = {name: it for name, it in places.items() if it and not _BATCH.fullmatch(label_key(it))}
    labels = set(map(label_key, places.values()))
    are_people = len(labels & _GENDER_WORDS) > 1  # there is then nothing to search for

    def entry(name: str, place: str) -> Mention:
        if _SPLIT.fullmatch(label_key(place)):
            return Mention(name, name, attributes={"split": place})
        is_code = bool(re.fullmatch(r"[a-zA-Z]?\d+", place))
        captions = () if are_people or is_code else (place,)
        splits = [part for part in name.split("/")[:-2] if _SPLIT.fullmatch(label_key(part))]
        above = {"split": splits[-1]} if splits else {}
        attributes = {"gender" if are_people else "label": place, **above}
        return Mention(name, name, captions=captions, attributes=attributes)

    return [entry(*each) for each in places.items()] if len(labels) > 1 else []
