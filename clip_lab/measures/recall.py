"""Recall@k in both directions, with its chance level and its uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clip_lab.measures.ranking import gold_ranks

RESAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Ranks:
    """One direction of retrieval. Each array has one entry for each query."""

    ranks: np.ndarray
    pictures: np.ndarray  # the picture that the query belongs to
    golds: np.ndarray  # how many items count as its gold
    candidates: np.ndarray  # how many items it was ranked against

    def recall(self, k: int) -> float:
        return float(np.mean(self.ranks <= k))

    def chance(self, k: int) -> float:
        """The recall of a ranker that shuffles: 1 - P(the first k draws all miss)."""
        miss = np.ones(len(self.ranks))
        for drawn in range(min(k, int(self.candidates.max()))):
            left = np.maximum(self.candidates - drawn, 1)
            miss *= np.clip(1 - self.golds / left, 0, 1)
        return float(1 - miss.mean())

    def intervals(self, ks: Sequence[int], seed: int = 0) -> np.ndarray:
        """[ks, 2] 95% bootstrap bounds. Pictures are resampled, each with all its queries."""
        _, picture = np.unique(self.pictures, return_inverse=True)
        counts = [np.bincount(picture, self.ranks <= k) for k in ks] + [np.bincount(picture)]
        # Pictures with equal counts are interchangeable, which keeps a large gallery quick.
        kinds, often = np.unique(np.stack(counts, axis=1), axis=0, return_counts=True)
        draws = np.random.default_rng(seed).multinomial(often.sum(), often / often.sum(), RESAMPLES)
        totals = draws @ kinds  # [resamples, ks + 1]
        return np.quantile(totals[:, :-1] / totals[:, -1:], [0.025, 0.975], axis=0).T

    def to_lists(self) -> list[list[int]]:
        return [each.tolist() for each in (self.ranks, self.pictures, self.golds, self.candidates)]

    @classmethod
    def from_lists(cls, lists: Sequence[Sequence[int]]) -> "Ranks":
        return cls(*(np.array(each) for each in lists))


def rank_both_ways(
    pictures: np.ndarray, captions: np.ndarray, owners: np.ndarray
) -> tuple[Ranks, Ranks]:
    """(text -> image, image -> text). A picture with no caption competes but is never a query."""
    everyone = np.arange(len(pictures))
    captioned, golds = np.unique(owners, return_counts=True)
    queries = pictures if len(captioned) == len(pictures) else pictures[captioned]
    return (
        Ranks(
            gold_ranks(captions, owners, pictures, everyone),
            owners,
            np.ones_like(owners),
            np.full_like(owners, len(pictures)),
        ),
        Ranks(
            gold_ranks(queries, captioned, captions, owners),
            captioned,
            golds,
            np.full_like(captioned, len(captions)),
        ),
    )


def rank_in_smaller_galleries(
    pictures: np.ndarray, captions: np.ndarray, owners: np.ndarray, size: int, seed: int
) -> tuple[Ranks, Ranks] | None:
    """Deal the shuffled pictures into galleries of `size`, and pool their queries.

    Pooling keeps a gallery of ten from being a matter of luck. None if no dealt picture has a
    caption.
    """
    order = np.random.RandomState(seed).permutation(len(pictures))
    parts = []
    for start in range(0, len(order) - size + 1, size):
        chosen = np.sort(order[start : start + size])
        theirs = np.isin(owners, chosen)
        if theirs.any():
            local = np.searchsorted(chosen, owners[theirs])
            parts.append((chosen, rank_both_ways(pictures[chosen], captions[theirs], local)))
    if not parts:
        return None

    def pooled(direction: int) -> Ranks:
        rows = [
            (each.ranks, chosen[each.pictures], each.golds, each.candidates)
            for chosen, both in parts
            for each in [both[direction]]
        ]
        return Ranks(*(np.concatenate(column) for column in zip(*rows, strict=True)))

    return pooled(0), pooled(1)
