"""Recall of texts that may each be right for several pictures. Finding any of them is a hit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clip_lab.measures.ranking import rank_of_gold
from clip_lab.measures.recall import Ranks, deal, pool


@dataclass(frozen=True, eq=False)
class Searches:
    """The queries of one direction in one gallery."""

    queries: np.ndarray  # positions, among the texts or the pictures
    candidates: np.ndarray  # and among the others
    scores: np.ndarray  # [queries, candidates]
    is_gold: np.ndarray  # likewise

    @property
    def ranks(self) -> np.ndarray:
        return rank_of_gold(self.scores, self.is_gold)


def search_both_ways(
    scores: np.ndarray, is_gold: np.ndarray, size: int, seed: int, sample: int | None
) -> Iterator[tuple[Searches, Searches]]:
    """From [texts, pictures] arrays: (text -> image, image -> text) in each gallery of `size`.

    With `sample`, only so many of the gold pictures, and their texts, are queries.
    """
    random, left = np.random.RandomState(seed), is_gold.shape[1] if sample is None else sample
    is_wanted = is_gold.sum(axis=0) > 0
    for gallery in deal(scores.shape[1], size, seed):
        pictures = np.sort(random.permutation(gallery[is_wanted[gallery]])[:left])
        left -= len(pictures)
        if len(pictures):
            texts, rivals = (
                np.flatnonzero(is_gold[:, it].any(axis=1)) for it in (pictures, gallery)
            )
            forth, back = np.ix_(texts, gallery), np.ix_(rivals, pictures)
            yield (
                Searches(texts, gallery, scores[forth], is_gold[forth]),
                Searches(pictures, rivals, scores[back].T, is_gold[back].T),
            )


def pooled(galleries: list[Searches], are_pictures: bool) -> Ranks:
    """A text counts as a query of its first gold picture."""
    return pool(
        Ranks(
            each.ranks,
            each.queries if are_pictures else each.candidates[each.is_gold.argmax(axis=1)],
            each.is_gold.sum(axis=1),
            np.full(len(each.queries), len(each.candidates)),
        )
        for each in galleries
    )
