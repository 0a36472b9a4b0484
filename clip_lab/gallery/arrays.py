"""A gallery made of someone's own vectors."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np
from PIL import Image

from clip_lab.errors import LabError
from clip_lab.gallery.cells import as_text
from clip_lab.gallery.given import beside, one_each
from clip_lab.gallery.index import Index, marks_of, owners_of
from clip_lab.gallery.items import Item
from clip_lab.gallery.recipes import Recipe
from clip_lab.gallery.rows import table_to_collection
from clip_lab.measures.ranking import unit
from clip_lab.measures.twins import first_alike
from clip_lab.model.protocol import Answer, Query, Traits
from clip_lab.progress import Progress, silent
from clip_lab.reading.pictures import Picture


class ForeignModel:
    """A `Model` of which the lab has only vectors, and at most a way to embed texts."""

    results = None

    def __init__(
        self, name: str, dimensions: int, embed_text: Callable[[list[str]], Any] | None
    ) -> None:
        self.traits, self._dimensions, self._embed_text = Traits(name), dimensions, embed_text

    def texts(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        if self._embed_text is None:
            raise LabError("This gallery cannot embed a text. Give vectors, or it an embed_text.")
        vectors = self._embed_text(list(texts))
        return checked_rows(vectors, "The texts' vectors", self._dimensions, len(texts))

    def ask(self, queries: Sequence[Query], exact: bool = False) -> Answer:
        texts = [each for each in queries if isinstance(each, str)]
        return Answer(self.texts(texts)) if len(texts) == len(queries) else self.pictures()

    def pictures(self, *_: Any, **__: Any) -> NoReturn:
        raise LabError("That needs pictures and their model, and this gallery has only vectors.")

    patches = pictures


def checked_rows(given: Any, what: str, dimensions: int = 0, rows: int = 0) -> np.ndarray:
    """Unit rows in float32, from an array, a tensor or lists."""
    try:
        given = given.detach().float().cpu() if hasattr(given, "detach") else given
        array = np.atleast_2d(np.asarray(given, dtype=np.float32))
    except (TypeError, ValueError, RuntimeError) as error:
        raise LabError(f"{what} must be numbers, in rows of one length.") from error
    wanted = rows or array.shape[0], dimensions or array.shape[-1]
    if array.shape != wanted or not array.size:
        needed = f"[{rows or 'rows'}, {dimensions or 'dimensions'}]"
        raise LabError(f"{what} must have the shape {needed}, not {list(array.shape)}.")
    is_sound = np.isfinite(array).all(axis=1) & array.any(axis=1)
    if not is_sound.all():
        raise LabError(f"{what}: row {is_sound.argmin()} is all zeros, or has NaN or infinity.")
    return unit(array)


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
