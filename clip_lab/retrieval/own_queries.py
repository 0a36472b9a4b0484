"""Recall and misses for someone's own queries, in place of a gallery's captions."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.cells import as_text
from clip_lab.gallery.index import Index
from clip_lab.gallery.results import Hit, Provenance, Recall
from clip_lab.measures.several_golds import Searches, pooled, search_both_ways
from clip_lab.model.protocol import Model
from clip_lab.progress import Progress
from clip_lab.retrieval.recall import Miss, Misses, best_of_each, checked_size


class OwnQueries:
    def __init__(self, model: Model, index: Index, queries: Any, progress: Progress) -> None:
        index.require_searchable()
        golds = _golds(index, queries)
        self._index, self._texts = index, list(golds)
        self._provenance = Provenance.of(model, index.collection)
        self._scores = model.texts(self._texts, progress) @ index.pictures.T
        self._is_gold = np.zeros(self._scores.shape, bool)
        for row, positions in zip(self._is_gold, golds.values(), strict=True):
            row[positions] = True

    def recall(self, size: int | None, seed: int, sample: int | None) -> Recall:
        size = checked_size(self._index, size)
        sample = None if sample is None else limits.checked_count(sample, "The sample size")
        forth, back = self._searches(size, seed, sample)
        return Recall(self._provenance, size, seed, pooled(forth, False), pooled(back, True))

    def misses(self, count: int, size: int | None, seed: int) -> Misses:
        count = limits.checked_count(count, "The number of misses")
        items, texts, size = self._index.items, self._texts, checked_size(self._index, size)
        forth, back = self._searches(size, seed, None)

        def picture(at: int, rank: int, score: float) -> Hit:
            return Hit(items[at], rank, score)

        def text(at: int, rank: int, score: float) -> Hit:
            return Hit(items[int(self._is_gold[at].argmax())], rank, score, texts[at])

        return Misses(
            self._provenance,
            size,
            _worst(forth, texts.__getitem__, picture)[:count],
            _worst(back, lambda at: items[at].id, text)[:count],
        )

    def _searches(
        self, size: int, seed: int, sample: int | None
    ) -> tuple[list[Searches], list[Searches]]:
        both = list(search_both_ways(self._scores, self._is_gold, size, seed, sample))
        if not both:
            raise LabError(f"No picture in this sample of {size} is gold. Try a larger size.")
        return [forth for forth, _ in both], [back for _, back in both]


def _golds(index: Index, queries: Any) -> dict[str, list[int]]:
    """A pandas Series may have a text twice."""
    if not (hasattr(queries, "items") and len(queries)):
        raise LabError('queries must map texts to ids, as in {"a dog": ["a.jpg", "b.jpg"]}.')
    golds: dict[str, list[int]] = {}
    for given, ids in queries.items():
        text = limits.checked_text(given, "query", limits.QUERY_CHARACTERS)
        if isinstance(ids, Mapping):  # judgements: an id -> its relevance
            ids = [each for each, relevance in ids.items() if relevance > 0]
        ids = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
        if not ids:
            raise LabError(
                f"The query “{text:.60}” has no gold picture. Give one, or leave it out."
            )
        golds.setdefault(text, []).extend(index.position(as_text(each)) for each in ids)
    return golds


def _worst(
    galleries: list[Searches], name: Callable[[int], str], hit: Callable[[int, int, float], Hit]
) -> list[Miss]:
    misses = []
    for each in galleries:
        for at, rank in enumerate(each.ranks.tolist()):
            if rank > 1:
                scores = each.scores[at]
                gold, winner = best_of_each(scores, each.is_gold[at])
                gold_hit = hit(int(each.candidates[gold]), rank, float(scores[gold]))
                first_hit = hit(int(each.candidates[winner]), 1, float(scores[winner]))
                misses.append(Miss(name(int(each.queries[at])), gold_hit, first_hit))
    return sorted(misses, key=lambda miss: -miss.gold.rank)
