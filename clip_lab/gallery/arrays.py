"""A gallery made of someone's own vectors."""

import dataclasses
from typing import Any

import numpy as np
from PIL import Image

from clip_lab.errors import LabError
from clip_lab.gallery.cells import as_text
from clip_lab.gallery.given import beside, one_each
from clip_lab.gallery.index import Index, marks_of, owners_of
from clip_lab.gallery.items import Item
from clip_lab.gallery.recipes import Recipe
from clip_lab.gallery.rows import table_to_collection
from clip_lab.measures.twins import first_alike
from clip_lab.model.foreign import checked_rows
from clip_lab.reading.pictures import Picture


def index_of_arrays(pictures: Any, captions: Any, owners: Any, attributes: Any, ids: Any) -> Index:
    """Rows with the same vector are one picture, as in a table with a row for each caption."""
    seen = checked_rows(pictures, "The pictures' vectors")
    count, dimensions = seen.shape
    names = list(map(as_text, range(count) if ids is None else one_each(ids, "ids", count)))
    firsts = first_alike(seen).tolist()
    if len(set(zip(names, firsts, strict=True))) > len(set(names)) or "" in names:
        raise LabError("Each picture needs an id, and different pictures different ids.")
    read, whose = seen[:0], np.arange(0)
    if captions is not None:
        pairs_up = count if owners is None else 0
        read = checked_rows(captions, "The captions' vectors", dimensions, pairs_up)
        whose = np.arange(count) if owners is None else np.asarray(owners)
        if whose.shape != (len(read),) or not np.isin(whose, np.arange(count)).all():
            raise LabError(f"owners must give each caption a row from 0 to {count - 1:,}.")
    texts: list[list[str]] = [[] for _ in names]
    for at, owner in enumerate(whose.astype(int).tolist()):
        texts[owner].append(f"caption {at}")
    bare = [Item(name, str(first), _no_picture) for name, first in zip(names, firsts, strict=True)]
    found = table_to_collection(Recipe("your vectors"), bare, *beside(count, texts, attributes))
    collection = dataclasses.replace(found, captions_from="")
    return Index(
        collection,
        seen[[int(item.key) for item in found.items]],
        read[[int(text.removeprefix("caption ")) for text in found.captions]],
        owners_of(found.items),
        marks_of(found.captions),
    )


def _no_picture() -> Picture:
    return Image.new("RGB", (8, 8), "lightgrey")
