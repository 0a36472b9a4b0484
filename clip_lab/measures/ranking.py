"""Ranking by cosine. Every vector has unit length, so a cosine is a dot product."""

import numpy as np

# Identical vectors can score one rounding error apart, depending on where they sit in a matrix.
TIE = 1e-6
TIE_RULE = (
    "Rank is 1 plus the number of wrong items that score at least as high as the best gold item, "
    "so a tie counts against gold."
)
_BLOCK_SCORES = 2**24  # 64 MB of scores at a time, whatever the gallery's size


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def top(scores: np.ndarray, k: int) -> np.ndarray:
    """The positions of the k best scores, best first; equal scores keep their order."""
    k = min(k, len(scores))
    if k == 0:
        return np.arange(0)
    contenders = np.flatnonzero(scores >= np.partition(scores, -k)[-k])
    return contenders[np.argsort(-scores[contenders], kind="stable")][:k]


def rank_of_gold(scores: np.ndarray, is_gold: np.ndarray) -> np.ndarray:
    """[..., items] scores and gold flags -> [...] ranks, by `TIE_RULE`."""
    best_gold = scores.max(axis=-1, where=is_gold, initial=-np.inf, keepdims=True)
    return 1 + np.count_nonzero((scores >= best_gold - TIE) & ~is_gold, axis=-1)


def gold_ranks(
    queries: np.ndarray, query_owners: np.ndarray, items: np.ndarray, item_owners: np.ndarray
) -> np.ndarray:
    """Each query's rank, where an item is gold if it has the query's owner."""
    ranks = np.empty(len(queries), dtype=np.int64)
    step = max(1, _BLOCK_SCORES // max(1, len(items)))
    for start in range(0, len(queries), step):
        block = slice(start, start + step)
        is_gold = query_owners[block, None] == item_owners  # [block, items]
        ranks[block] = rank_of_gold(queries[block] @ items.T, is_gold)
    return ranks
