"""Ways to take a group out of vectors, or out of a ranking. Each is fitted on labelled vectors."""

from collections.abc import Callable

import numpy as np

from clip_lab.measures.bias import project_out
from clip_lab.measures.ranking import unit

Eraser = Callable[[np.ndarray], np.ndarray]  # [rows, dimensions] -> the same


def without_direction(direction: np.ndarray) -> Eraser:
    """Bolukbasi et al. 2016."""
    return lambda vectors: project_out(vectors, unit(direction))


def difference_of_means(vectors: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    return vectors[is_first].mean(axis=0) - vectors[~is_first].mean(axis=0)


def without_telling_coordinates(vectors: np.ndarray, is_first: np.ndarray, count: int) -> Eraser:
    """After CLIP-clip (Wang et al. 2021), which ranks them by mutual information with the group.

    For normal laws, that is the order of the gap between the means, in standard deviations.
    """
    telling = np.abs(difference_of_means(vectors, is_first)) / (vectors.std(axis=0) + 1e-12)
    is_kept = np.ones(vectors.shape[1], vectors.dtype)
    is_kept[np.argsort(-telling)[:count]] = 0
    return lambda rows: rows * is_kept


def leace(vectors: np.ndarray, is_first: np.ndarray, ridge: float) -> Eraser:
    """The least change after which the groups have one mean (Belrose et al. 2023).

    For two groups, r(x) = x − d · dᵀΣ⁻¹(x − μ) / dᵀΣ⁻¹d, where d is the difference of their means.
    With fewer vectors than dimensions Σ has no inverse, so `ridge` × its mean variance is added.
    """
    mean, d = vectors.mean(axis=0), difference_of_means(vectors, is_first)
    covariance = (vectors - mean).T @ (vectors - mean) / len(vectors)
    covariance += (ridge * covariance.diagonal().mean() + 1e-12) * np.eye(len(mean))
    w = np.linalg.solve(covariance, d)
    return lambda rows: rows - np.outer((rows - mean) @ w / (d @ w or 1), d)


def to_quota(scores: np.ndarray, groups: np.ndarray, wanted: np.ndarray, k: int) -> np.ndarray:
    """The top k, with each group's `wanted` share at each depth (DetGreedy, Geyik et al. 2019)."""
    order = np.argsort(-scores, kind="stable")
    waiting = [order[groups[order] == group].tolist() for group in range(len(wanted))]
    taken, chosen = np.zeros(len(wanted)), []
    for depth in range(1, k + 1):
        left = [group for group, queue in enumerate(waiting) if queue]
        short = [it for it in left if taken[it] < np.floor(depth * wanted[it] + 1e-9)]
        has_room = [it for it in left if taken[it] < np.ceil(depth * wanted[it] - 1e-9)]
        group = max(short or has_room or left, key=lambda it: scores[waiting[it][0]])
        chosen.append(waiting[group].pop(0))
        taken[group] += 1
    return np.array(chosen)


def read_from_neighbours(
    vectors: np.ndarray, known: np.ndarray, is_first: np.ndarray, neighbours: int = 5
) -> np.ndarray:
    """For each of `vectors`, whether most of its nearest `known` ones are of the first group."""
    nearest = np.argsort(-(vectors @ known.T), axis=1)[:, :neighbours]
    return is_first[nearest].mean(axis=1) > 0.5
