"""Does a claimed probability come true? And how many hits does it take to be 90% sure?"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clip_lab.measures.rates import Rate

EDGES = (0, 0.5, 0.9, 0.99, 1)


@dataclass(frozen=True)
class Bin:
    low: float
    high: float
    claimed: float  # the mean of its claims
    right: Rate

    @property
    def p_value(self) -> float:
        """Of so many being right, or further off, if the claims were true."""
        from scipy.stats import binomtest

        return float(binomtest(self.right.count, self.right.total, self.claimed).pvalue)


def reliability(claims: np.ndarray, is_right: np.ndarray) -> list[Bin]:
    """The table of a reliability diagram (Guo et al. 2017). Empty bins are left out."""
    places = np.digitize(claims, EDGES[1:-1])
    return [
        Bin(
            low,
            high,
            float(claims[is_in].mean()),
            Rate(int(is_right[is_in].sum()), int(is_in.sum())),
        )
        for place, (low, high) in enumerate(pairwise(EDGES))
        if (is_in := places == place).any()
    ]


def conformal_slack(shortfalls: np.ndarray, coverage: float) -> float:
    """Split conformal prediction (Angelopoulos and Bates 2021).

    A shortfall is how far gold scored below the best. For a new query of the same kind, gold is
    within this slack of the best with at least that probability.
    """
    rank = math.ceil((len(shortfalls) + 1) * coverage)
    return float(np.sort(shortfalls)[rank - 1]) if rank <= len(shortfalls) else math.inf
