"""CLIP's loss (Radford et al. 2021), and what it takes to descend it."""

import numpy as np

from clip_lab.measures.ranking import unit


def softmax(logits: np.ndarray, axis: int) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def clip_loss(
    pictures: np.ndarray, texts: np.ndarray, scale: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """The loss, and its slopes by `pictures` and by `texts`. Row i of each belong together.

    Each picture must pick its own text out of the batch, and each text its own picture.
    """
    seen, read, count = unit(pictures), unit(texts), len(pictures)
    logits = scale * seen @ read.T
    by_picture, by_text = softmax(logits, axis=1), softmax(logits, axis=0)
    loss = -(np.log(by_picture.diagonal()) + np.log(by_text.diagonal())).mean() / 2
    by_cosine = scale * ((by_picture + by_text) / 2 - np.eye(count)) / count
    return (
        float(loss),
        _before_unit(pictures, by_cosine @ read),
        _before_unit(texts, by_cosine.T @ seen),
    )


def _before_unit(vectors: np.ndarray, slope: np.ndarray) -> np.ndarray:
    """A slope by `unit(vectors)`, as one by `vectors`: only its part across each vector counts."""
    direction, length = unit(vectors), np.linalg.norm(vectors, axis=1, keepdims=True)
    return (slope - direction * (slope * direction).sum(axis=1, keepdims=True)) / length


class Adam:
    """Kingma and Ba 2015. It changes `weights` in place."""

    def __init__(self, weights: list[np.ndarray], rate: float) -> None:
        self._weights, self._rate, self._steps = weights, rate, 0
        self._means = [np.zeros_like(each) for each in weights]
        self._squares = [np.zeros_like(each) for each in weights]

    def step(self, slopes: list[np.ndarray]) -> None:
        self._steps += 1
        rate = self._rate * np.sqrt(1 - 0.999**self._steps) / (1 - 0.9**self._steps)
        parts = zip(self._weights, slopes, self._means, self._squares, strict=True)
        for weights, slope, mean, square in parts:
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            weights -= rate * mean / (np.sqrt(square) + 1e-8)
