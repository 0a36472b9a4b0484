"""A search with a "not" in it, beside the same search without."""

import re
from dataclasses import dataclass

import numpy as np

from clip_lab.gallery.index import Index
from clip_lab.model.protocol import Model
from clip_lab.retrieval.search import TextSearch, search_text

EXAMPLE = "not a dog"
_NEGATION = re.compile(r"\b(not|no|without)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Negation:
    word: str
    affirmed: TextSearch
    shared: int  # hits that both have
    alike: int | None  # for "not X", the hits that are in the quarter of the gallery most like X

    @property
    def was_ignored(self) -> bool:
        return 2 * (self.shared if self.alike is None else self.alike) > len(self.affirmed.hits)


def affirmed(query: str) -> str:
    return " ".join(_NEGATION.sub("", query).split())


def negation_in(model: Model, index: Index, found: TextSearch) -> Negation | None:
    word = _NEGATION.search(found.query)
    if not (word and affirmed(found.query)):
        return None
    other = search_text(model, index, affirmed(found.query), len(found.hits))
    both = {hit.id for hit in found.hits} & {hit.id for hit in other.hits}
    scores = other.scores[[index.position(hit.id) for hit in found.hits]]
    alike = int((scores >= np.quantile(other.scores, 0.75)).sum()) if word.start() == 0 else None
    return Negation(word[0].lower(), other, len(both), alike)
