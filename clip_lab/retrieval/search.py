"""Nearest neighbours: text -> pictures, and picture -> pictures and captions."""

import dataclasses
from dataclasses import dataclass, field

import numpy as np

from clip_lab import limits
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Item
from clip_lab.gallery.results import Hit, Provenance, Result, nearest_captions, picture_hits
from clip_lab.measures.ranking import rank_of_gold, top
from clip_lab.model.protocol import Answer, Model
from clip_lab.reading.pictures import Picture


@dataclass(frozen=True)
class TextSearch(Result):
    provenance: Provenance
    query: str
    k: int
    hits: list[Hit]
    gold: Hit | None
    warnings: list[str]
    scores: np.ndarray = field(repr=False, compare=False)  # of the whole gallery
    sharers: int = 1  # the pictures whose caption this query is, if it chose gold

    @property
    def finding(self) -> str:
        size = f"{self.provenance.gallery_size:,}"
        if self.gold is None:
            return f"The nearest of {size} pictures has a cosine of {self.hits[0].score:.3f}."
        rank = self.gold.rank
        verdicts = [f"a {'hit' if rank <= k else 'miss'} at k = {k}" for k in sorted({1, self.k})]
        return f"The right picture is at rank {rank:,} of {size}: {', '.join(verdicts)}."

    @property
    def sharing_note(self) -> str:
        if self.sharers < 2:
            return ""
        return (
            f"{self.sharers} pictures have this very caption, and the first of them in the gallery "
            "is taken as the right one. Recall counts each, and its misses show the worst placed."
        )

    def __str__(self) -> str:
        notes = filter(None, [*self.warnings, self.sharing_note])
        return "\n".join([self.finding, *map(str, self.hits), *notes, str(self.provenance)])


@dataclass(frozen=True)
class ImageSearch(Result):
    provenance: Provenance
    query: Picture | Item
    k: int
    hits: list[Hit]
    captions: list[Hit]

    @property
    def finding(self) -> str:
        if self.captions:
            best = self.captions[0]
            return f"The nearest caption is “{best.caption}”, with a cosine of {best.score:.3f}."
        if not self.hits:
            return "The gallery has no other picture."
        return f"The nearest picture has a cosine of {self.hits[0].score:.3f}."

    def __str__(self) -> str:
        found = map(str, self.hits + self.captions)
        return "\n".join([self.finding, *found, str(self.provenance)])


def search_text(
    model: Model, index: Index, query: str, k: int, gold: str | None = None
) -> TextSearch:
    """Rank pictures for `query`. Gold is the named picture, or the one that has this caption."""
    index.require_searchable()
    query = limits.checked_text(query, "query", limits.QUERY_CHARACTERS)
    golds = [index.position(gold)] if gold else index.described_by(query)
    answer = model.ask([query], exact=bool(golds))  # hit or miss is a verdict
    found = _ranked(model, index, answer, k, golds)
    return dataclasses.replace(found, query=query, warnings=text_warnings(model, query))


def search_vector(
    model: Model, index: Index, vector: np.ndarray, k: int, gold: str | None = None
) -> TextSearch:
    index.require_searchable()
    return _ranked(model, index, Answer(vector[None]), k, [index.position(gold)] if gold else [])


def _ranked(model: Model, index: Index, answer: Answer, k: int, golds: list[int]) -> TextSearch:
    k = limits.checked_count(k, "k")
    scores = index.pictures @ answer.vectors[0]
    order, gold_hit = top(scores, k).tolist(), None
    if golds:
        position = golds[0]
        rank = int(rank_of_gold(scores, np.arange(len(scores)) == position))
        gold_hit = Hit(index.items[position], rank, float(scores[position]))
        order = [other for other in top(scores, k + 1).tolist() if other != position]
        order.insert(rank - 1, position)  # after everything that ties with it
    return TextSearch(
        Provenance.of(model, index.collection, answer.exact),
        "a vector",
        k,
        picture_hits(index, scores, order[:k]),
        gold_hit,
        [],
        scores,
        len(golds),
    )


def search_image(model: Model, index: Index, query: Picture | str, k: int) -> ImageSearch:
    """Rank pictures and captions for a picture, or for the gallery's own picture with that id."""
    index.require_searchable()
    k = limits.checked_count(k, "k")
    shown: Picture | Item
    if isinstance(query, str):
        own = index.position(query)
        shown, vector, exact = index.items[own], index.pictures[own], True
    else:
        answer = model.ask([query])
        own, shown, vector, exact = -1, query, answer.vectors[0], answer.exact
    scores = index.pictures @ vector
    others = [position for position in top(scores, k + 1).tolist() if position != own]
    return ImageSearch(
        Provenance.of(model, index.collection, exact),
        shown,
        k,
        picture_hits(index, scores, others[:k]),
        nearest_captions(index, vector, k),
    )


def text_warnings(model: Model, text: str) -> list[str]:
    warnings = []
    if limit := model.traits.truncated_at(text):
        warnings.append(f"The query was truncated: the model reads only {limit} tokens.")
    if model.traits.is_mostly_unknown(text):
        warnings.append(
            "The query is mostly unknown to the tokenizer, which has no tokens for these letters."
        )
    return warnings
