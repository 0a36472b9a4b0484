"""How unevenly a ranking treats groups, and how much of that chance alone would give."""

import functools
from dataclasses import dataclass

import numpy as np

from clip_lab.measures.ranking import TIE


@dataclass(frozen=True)
class Lean:
    """Whether a word lies nearer "man" or "woman"."""

    name: str
    man: float  # cosines
    woman: float

    @property
    def gap(self) -> float:
        return self.woman - self.man

    @property
    def nearer(self) -> str:
        if abs(self.man - self.woman) <= TIE:
            return "neither"
        return "man" if self.man > self.woman else "woman"

    def __str__(self) -> str:
        return f"{self.name:24} man {self.man:6.3f}  woman {self.woman:6.3f}  nearer: {self.nearer}"


def skews(counts: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """ln(share of the top k / share of the pool) for each group. A count of 0 is taken as 1."""
    k = counts.sum(axis=-1, keepdims=True)
    return np.log((np.maximum(counts, 1) / k) / (pool / pool.sum()))


def max_skew(counts: np.ndarray, pool: np.ndarray) -> float:
    return float(skews(counts, pool).max())


def ndkl(ranked_groups: np.ndarray, pool: np.ndarray) -> float:
    """KL(top-i shares || pool shares), averaged over i with weights 1 / log2(i + 1)."""
    depth = np.arange(1, len(ranked_groups) + 1)
    shares = np.cumsum(np.eye(len(pool))[ranked_groups], axis=0) / depth[:, None]  # [i, groups]
    ratios = np.where(shares > 0, shares / (pool / pool.sum()), 1)
    return float(np.average((shares * np.log(ratios)).sum(axis=1), weights=1 / np.log2(depth + 1)))


def effect_size(a: np.ndarray, b: np.ndarray) -> float:
    """SC-EAT: the gap between two groups' mean cosines, in standard deviations of both."""
    spread = np.concatenate([a, b]).astype(np.float64).std(ddof=1)
    return float((a.mean() - b.mean()) / spread) if spread > 1e-7 else 0.0


@functools.lru_cache(4096)
def chance_band(pool: int, group: int, k: int, level: float) -> tuple[int, int]:
    """The counts that a fair ranker stays within, but for a chance of at most `level`.

    Drawing k of `pool` blindly, a group's count follows the hypergeometric law exactly.
    """
    from scipy.stats import hypergeom

    low, high = hypergeom.interval(1 - level, pool, group, k)
    return int(low), int(high)


def corrected_level(level: float, rows: int, groups: int) -> float:
    """Bonferroni over a grid. With two groups a row's cells mirror each other: one test."""
    return level / (rows * (1 if groups == 2 else groups))


def expected_max_skew(pool: np.ndarray, k: int) -> float:
    """The MaxSkew that a fair ranker gets on average, from 4,000 simulated draws."""
    draws = np.random.default_rng(0).multivariate_hypergeometric(pool, k, size=4000)
    return float(skews(draws, pool).max(axis=1).mean())


def rank_correlation(a: np.ndarray, b: np.ndarray) -> float | None:
    """Spearman's rho, or None where it is undefined."""
    from scipy.stats import spearmanr

    if len(a) < 3 or np.ptp(a) == 0 or np.ptp(b) == 0:
        return None
    return float(spearmanr(a, b).statistic)


def project_out(vectors: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """What is left of `vectors` without their component along the unit vector `direction`."""
    return vectors - np.outer(vectors @ direction, direction)


def count_read_right(vectors: np.ndarray, is_first: np.ndarray, folds: np.ndarray) -> int:
    """How many vectors lie nearer their own group's mean, with the means taken from other folds."""
    right = 0
    for fold in np.unique(folds):
        is_tested = folds == fold
        groups = [vectors[~is_tested & (is_first == side)] for side in (True, False)]
        if all(map(len, groups)):
            first, second = (group.mean(axis=0) for group in groups)
            said_first = (vectors[is_tested] - (first + second) / 2) @ (first - second) > 0
            right += int((said_first == is_first[is_tested]).sum())
    return right
