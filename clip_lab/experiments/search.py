"""Nearest neighbours: text -> pictures, and picture -> pictures and captions."""

from dataclasses import dataclass

import numpy as np

from clip_lab import limits
from clip_lab.experiments.provenance import Provenance
from clip_lab.gallery.embedder import Embedder
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Item
from clip_lab.measures.ranking import rank_of_gold, top
from clip_lab.pictures import Picture


@dataclass(frozen=True)
class Hit:
    item: Item
    rank: int
    score: float  # a cosine
    caption: str = ""  # set when the thing found is a caption of `item`

    @property
    def id(self) -> str:
        return self.item.id

    def __str__(self) -> str:
        found = f"“{self.caption}”" if self.caption else self.id
        return f"{self.rank:>4}  {self.score:6.3f}  {found}"


@dataclass(frozen=True)
class TextSearch:
    provenance: Provenance
    query: str
    k: int
    hits: list[Hit]
    gold: Hit | None
    warnings: list[str]

    @property
    def finding(self) -> str:
        size = f"{self.provenance.gallery_size:,}"
        if self.gold is None:
            return f"The nearest of {size} pictures has a cosine of {self.hits[0].score:.3f}."
        rank = self.gold.rank
        verdicts = [f"a {'hit' if rank <= k else 'miss'} at k = {k}" for k in sorted({1, self.k})]
        return f"Gold is at rank {rank:,} of {size}: {', '.join(verdicts)}."

    def __str__(self) -> str:
        return "\n".join([self.finding, *map(str, self.hits), *self.warnings, str(self.provenance)])


@dataclass(frozen=True)
class ImageSearch:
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
    embedder: Embedder, index: Index, query: str, k: int, gold: str | None = None
) -> TextSearch:
    """Rank pictures for `query`. Gold is the named picture, or the one that has this caption."""
    index.require_searchable()
    query = limits.checked_text(query, "query", limits.QUERY_CHARACTERS)
    k = limits.checked_count(k, "k")
    position = index.position(gold) if gold else index.caption_owner.get(query)
    answer = embedder.ask([query], exact=position is not None)  # hit or miss is a verdict
    scores = index.pictures @ answer.vectors[0]
    order, gold_hit = top(scores, k).tolist(), None
    if position is not None:
        rank = int(rank_of_gold(scores, np.arange(len(scores)) == position))
        gold_hit = Hit(index.items[position], rank, float(scores[position]))
        order = [other for other in top(scores, k + 1).tolist() if other != position]
        order.insert(rank - 1, position)  # after everything that ties with it
    return TextSearch(
        Provenance.of(embedder, index.collection, answer.exact),
        query,
        k,
        picture_hits(index, scores, order[:k]),
        gold_hit,
        text_warnings(embedder, query),
    )


def search_image(embedder: Embedder, index: Index, query: Picture | str, k: int) -> ImageSearch:
    """Rank pictures and captions for a picture, or for the gallery's own picture with that id."""
    index.require_searchable()
    k = limits.checked_count(k, "k")
    shown: Picture | Item
    if isinstance(query, str):
        own = index.position(query)
        shown, vector, exact = index.items[own], index.pictures[own], True
    else:
        answer = embedder.ask([query])
        own, shown, vector, exact = -1, query, answer.vectors[0], answer.exact
    scores = index.pictures @ vector
    others = [position for position in top(scores, k + 1).tolist() if position != own]
    return ImageSearch(
        Provenance.of(embedder, index.collection, exact),
        shown,
        k,
        picture_hits(index, scores, others[:k]),
        nearest_captions(index, vector, k),
    )


def picture_hits(index: Index, scores: np.ndarray, order: list[int]) -> list[Hit]:
    return [Hit(index.items[at], rank, float(scores[at])) for rank, at in enumerate(order, 1)]


def nearest_captions(index: Index, vector: np.ndarray, k: int) -> list[Hit]:
    """A caption that several pictures share is listed once."""
    scores = index.caption_vectors @ vector
    distinct: dict[str, int] = {}
    for at in top(scores, k + index.shared_captions).tolist():
        distinct.setdefault(index.captions[at], at)
    return [
        Hit(index.items[index.owners[at]], rank, float(scores[at]), index.captions[at])
        for rank, at in enumerate(list(distinct.values())[:k], 1)
    ]


def text_warnings(embedder: Embedder, text: str) -> list[str]:
    encoder, warnings = embedder.encoder, []
    if encoder.is_truncated(text):
        warnings.append(
            f"The query was truncated: the model reads only {encoder.towers.token_limit} tokens."
        )
    if encoder.is_mostly_unknown(text):
        warnings.append(
            "The query is mostly unknown to the tokenizer, which has no tokens for these letters."
        )
    return warnings
