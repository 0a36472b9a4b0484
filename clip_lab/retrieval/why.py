"""Why a picture was found: the patches and the words that its cosine rests on."""

from dataclasses import dataclass

import numpy as np

from clip_lab.files import digest
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Item
from clip_lab.gallery.results import Result
from clip_lab.model.heat_map import HeatMap, heat_map
from clip_lab.model.protocol import Model
from clip_lab.reading.pictures import Picture, pixel_key

ANY_PHOTO = "a photo"  # what a query is contrasted with
MOST_WORDS = 16  # each costs a pass through the text tower


@dataclass(frozen=True)
class Why(Result):
    item: Item
    picture: Picture
    heat_map: HeatMap  # positive where a patch fits this query better than it fits any
    words: list[tuple[str, float]]  # how far the cosine falls without each
    unweighed: int = 0  # words beyond `MOST_WORDS`

    @property
    def finding(self) -> str:
        if not self.words:
            return "The glow marks what fits this query better than it fits any other."
        word, fall = max(self.words, key=lambda pair: pair[1])
        if fall <= 0:
            return "No one word holds this cosine up: it is no lower without any of them."
        return f"“{word}” helps most: without it, the cosine falls by {fall:.3f}."

    def __str__(self) -> str:
        words = [f"{fall:+.3f}  {word}" for word, fall in self.words]
        return "\n".join([self.finding, *words, str(self.heat_map)])


def why_for_text(model: Model, index: Index, query: str, item_id: str) -> Why:
    position, words = index.position(item_id), query.split()
    weighed = words[:MOST_WORDS] if len(words) > 1 else []
    shorter = [" ".join(words[:at] + words[at + 1 :]) for at in range(len(weighed))]
    # Exact, since these differences can be as small as the fast path's rounding.
    answer = model.ask([ANY_PHOTO, query, *shorter], exact=True)
    anything, vectors = answer.vectors[0], answer.vectors[1:]
    whole, *without = (vectors @ index.pictures[position]).tolist()
    falls = [(word, whole - cosine) for word, cosine in zip(weighed, without, strict=True)]
    item = index.items[position]
    picture = item.open()
    heat = heat_map(model, picture, vectors[0] - anything, [query, ANY_PHOTO], broad=True)
    return Why(item, picture, heat, falls, max(0, len(words) - MOST_WORDS))


def why_for_picture(model: Model, index: Index, query: Picture | str, item_id: str) -> Why:
    """`query` is a picture, or the id of one in the gallery."""
    vector: np.ndarray
    if isinstance(query, str):
        vector, key = index.pictures[index.position(query)], index.items[index.position(query)].key
    else:
        vector, key = model.ask([query]).vectors[0], pixel_key(query)
    item = index.items[index.position(item_id)]
    picture = item.open()
    anything = index.pictures.mean(axis=0)
    contrast, name = vector - anything, [key, digest(anything.tobytes())]
    return Why(item, picture, heat_map(model, picture, contrast, name, broad=True), [])
