"""Recall@k in both directions, with its chance level and its uncertainty."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clip_lab.measures.ranking import gold_ranks
from clip_lab.measures.rates import wilson_interval

_ENOUGH_PICTURES = 30  # to measure how alike one picture's queries are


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

    def intervals(self, ks: Sequence[int]) -> np.ndarray:
        """[ks, 2] 95% bounds: Wilson's, for as many independent queries as these are worth."""
        return np.array([wilson_interval(self.recall(k), self._worth(k)) for k in ks])

    def _worth(self, k: int) -> float:
        """One picture's queries tend to hit or miss together, so they count for fewer."""
        _, picture, queries = np.unique(self.pictures, return_inverse=True, return_counts=True)
        share, total = self.recall(k), len(self.ranks)
        surplus = np.bincount(picture, self.ranks <= k) - share * queries
        variance = (surplus**2).sum() / total**2
        if len(queries) < _ENOUGH_PICTURES or variance < 1e-18:
            return total**2 / (queries**2).sum()  # assume the worst: that they always do
        return min(total, share * (1 - share) / variance)

    def to_lists(self) -> list[list[int]]:
        return [each.tolist() for each in (self.ranks, self.pictures, self.golds, self.candidates)]

    @classmethod
    def from_lists(cls, lists: Sequence[Sequence[int]]) -> "Ranks":
        return cls(*(np.array(each) for each in lists))


def pool(parts: Iterable[Ranks]) -> Ranks:
    """The queries of several galleries together."""
    fields = [(each.ranks, each.pictures, each.golds, each.candidates) for each in parts]
    return Ranks(*map(np.concatenate, zip(*fields, strict=True)))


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


def deal(pictures: int, size: int, seed: int) -> np.ndarray:
    """[galleries, size] positions. Those that fill no gallery are left over."""
    order = np.random.RandomState(seed).permutation(pictures)
    return np.sort(order[: pictures - pictures % size].reshape(-1, size))


def rank_in_smaller_galleries(
    pictures: np.ndarray, captions: np.ndarray, owners: np.ndarray, size: int, seed: int
) -> tuple[Ranks, Ranks] | None:
    """Deal the shuffled pictures into galleries of `size`, and pool their queries.

    Pooling keeps a gallery of ten from being a matter of luck. None if no dealt picture has a
    caption.
    """
    forth, back = [], []
    for chosen in deal(len(pictures), size, seed):
        theirs = np.isin(owners, chosen)
        if theirs.any():
            local = np.searchsorted(chosen, owners[theirs])
            by_text, by_picture = rank_both_ways(pictures[chosen], captions[theirs], local)
            forth.append(replace(by_text, pictures=chosen[by_text.pictures]))
            back.append(replace(by_picture, pictures=chosen[by_picture.pictures]))
    return (pool(forth), pool(back)) if forth else None
