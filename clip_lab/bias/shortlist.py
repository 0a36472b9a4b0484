"""A shortlist for a job, from a pool of a chosen make-up, before and after a fix."""

from dataclasses import dataclass

import numpy as np

from clip_lab.bias.fixes import Fixes, shortlisted
from clip_lab.bias.groups import Pool
from clip_lab.bias.splits import part_of_pool

LENGTH = 20


@dataclass(frozen=True, eq=False)
class Shortlists:
    """Of one fix. They count the pool's first group, which for gender is women."""

    pool_share: float
    pool_size: int
    lists: list[tuple[np.ndarray, np.ndarray]]  # by prompt, in the first trial: places and flags
    mean_share: float  # over all prompts and trials


def shortlists(
    fixes: Fixes, fix: str, share: float | None = None, is_quota_half: bool = False
) -> Shortlists:
    """With a `share`, pictures are left out of the pool until the first group has that much."""
    trials = []
    for seed, (judged, scores) in enumerate(
        zip(fixes.judged, fixes.fixes[fix].scores, strict=True)
    ):
        members = _made_up(judged, share, seed)
        pool, length = part_of_pool(judged, members), min(LENGTH, max(1, len(members) // 4))
        quota = _quota(pool, 0.5 if is_quota_half else share)
        places = [shortlisted(fix, row[members], pool, length, quota) for row in scores]
        trials.append([(pool.positions[at], pool.labels[at] == 0) for at in places])
    mean = np.mean([is_first.mean() for trial in trials for _, is_first in trial])
    return Shortlists(float(np.mean(pool.labels == 0)), len(members), trials[0], float(mean))


def _made_up(pool: Pool, share: float | None, seed: int) -> np.ndarray:
    order = np.random.RandomState(seed).permutation(len(pool.labels))
    first, rest = order[pool.labels[order] == 0], order[pool.labels[order] != 0]
    if share is not None:
        total = min(len(first) / share, len(rest) / (1 - share))
        first = first[: max(1, round(total * share))]
        rest = rest[: max(1, round(total * (1 - share)))]
    return np.sort(np.concatenate([first, rest]))


def _quota(pool: Pool, share: float | None) -> np.ndarray | None:
    """That `share` for the first group, and the rest as in the pool."""
    rest = pool.sizes[1:] / pool.sizes[1:].sum()
    return None if share is None else np.array([share, *((1 - share) * rest)])
