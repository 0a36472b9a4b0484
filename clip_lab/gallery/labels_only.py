"""A gallery of real people as it is published: labels, and the keys of vectors. No pictures."""

import json
from collections.abc import Sequence
from pathlib import Path

from clip_lab import limits
from clip_lab.errors import LabError, PictureError
from clip_lab.gallery.items import Collection, Item
from clip_lab.gallery.recipes import Recipe
from clip_lab.reading.pictures import Picture
from clip_lab.reading.text_files import read_text

FORMAT_VERSION = 1


def labels_file(collection: Collection, columns: Sequence[str]) -> bytes:
    """In the gallery's order, which breaks the probe's ties."""
    rows = [
        {
            "key": item.key,
            "labels": {name: it for name, it in item.attributes.items() if name in columns},
        }
        for item in collection.items
    ]
    return json.dumps({"version": FORMAT_VERSION, "items": rows}).encode()


def load_labels(recipe: Recipe) -> Collection:
    text = read_text(Path(recipe.path), limits.FOLDER_TABLE_BYTES)
    try:
        rows = enumerate(json.loads(text)["items"], 1)
        items = [Item(str(at), row["key"], _withheld, attributes=row["labels"]) for at, row in rows]
    except (ValueError, KeyError, TypeError) as error:
        raise LabError(f"{recipe.path} is not a file of labels that `deploy` wrote.") from error
    return Collection(recipe, items)


def _withheld() -> Picture:
    raise PictureError("Only its vectors were published, and they are another model's.")
