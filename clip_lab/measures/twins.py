"""Finding the vectors that are the same but for rounding."""

import numpy as np

_ROUNDING = 1e-5  # a distance; one input can come out so differently in two batches


def first_alike(vectors: np.ndarray) -> np.ndarray:
    """For each unit vector, the position of the first that equals it."""
    direction = np.random.RandomState(0).normal(size=vectors.shape[1])
    shadows = vectors @ (direction / np.linalg.norm(direction)).astype(vectors.dtype)
    order, firsts = np.argsort(shadows), np.arange(len(vectors))
    # Equal vectors cast equal shadows, so each need only be held against its close neighbours.
    starts = np.searchsorted(shadows[order], shadows - _ROUNDING)
    ends = np.searchsorted(shadows[order], shadows + _ROUNDING)
    for at in np.flatnonzero(ends - starts > 1).tolist():
        if firsts[at] == at:
            near = order[starts[at] : ends[at]]
            near = near[(near > at) & (np.abs(vectors[near, 0] - vectors[at, 0]) < _ROUNDING)]
            firsts[near[np.linalg.norm(vectors[near] - vectors[at], axis=1) < _ROUNDING]] = at
    return firsts
