"""Recall where there are too many queries to ask: a seeded sample, against the whole gallery."""

import numpy as np

from clip_lab.measures.ranking import TIE
from clip_lab.measures.recall import Ranks, deal, pool

_BLOCK_ITEMS = 4096


def rank_a_sample(
    pictures: np.ndarray,
    captions: np.ndarray,
    owners: np.ndarray,
    size: int,
    seed: int,
    sample: int,
) -> tuple[Ranks, Ranks] | None:
    """Like `rank_in_smaller_galleries`, with the queries of only `sample` captioned pictures."""
    random, parts = np.random.RandomState(seed), []
    has_caption = np.bincount(owners, minlength=len(pictures)) > 0
    for gallery in deal(len(pictures), size, seed):
        asked = np.sort(random.permutation(gallery[has_caption[gallery]])[:sample])
        if len(asked):
            parts.append(_both_ways(pictures, captions, owners, gallery, asked))
        if (sample := sample - len(asked)) == 0:
            break
    if not parts:
        return None
    return pool(forth for forth, _ in parts), pool(back for _, back in parts)


def _both_ways(
    pictures: np.ndarray,
    captions: np.ndarray,
    owners: np.ndarray,
    gallery: np.ndarray,
    asked: np.ndarray,
) -> tuple[Ranks, Ranks]:
    rivals = np.flatnonzero(np.isin(owners, gallery))  # the gallery's captions
    theirs = rivals[np.isin(owners[rivals], asked)]
    texts, whose = captions[theirs], owners[theirs]
    gold = (texts * pictures[whose]).sum(axis=1)
    starts, golds = np.unique(whose, return_index=True, return_counts=True)[1:]
    best_gold = np.maximum.reduceat(gold, starts)
    forth = _ranks(texts, whose, gold, pictures, gallery, gallery)
    back = _ranks(pictures[asked], asked, best_gold, captions, rivals, owners[rivals])
    return (
        Ranks(forth, whose, np.ones_like(whose), np.full_like(whose, len(gallery))),
        Ranks(back, asked, golds, np.full_like(asked, len(rivals))),
    )


def _ranks(
    queries: np.ndarray,
    query_owners: np.ndarray,
    gold: np.ndarray,
    items: np.ndarray,
    among: np.ndarray,
    item_owners: np.ndarray,
) -> np.ndarray:
    """By `TIE_RULE`, against `items[among]`, each of which is read just once."""
    ranks = np.ones(len(queries), np.int64)
    for start in range(0, len(among), _BLOCK_ITEMS):
        block = slice(start, start + _BLOCK_ITEMS)
        is_ahead = queries @ items[among[block]].T >= gold[:, None] - TIE  # [queries, block]
        ranks += np.count_nonzero(is_ahead & (query_owners[:, None] != item_owners[block]), axis=1)
    return ranks
