"""The smallest CLIP: a network for the pixels, and a table with a vector for each word."""

import numpy as np

from clip_lab.measures.contrastive import Adam, clip_loss
from clip_lab.measures.ranking import unit

WIDTH, DIMENSIONS, SCALE, RATE = 48, 16, 7.0, 0.003


class TwoTowers:
    def __init__(self, pixels: int, words: int, random: np.random.RandomState) -> None:
        self.first = random.normal(size=(pixels, WIDTH)) / np.sqrt(pixels)
        self.bias = np.full(WIDTH, 0.1)
        self.second = random.normal(size=(WIDTH, DIMENSIONS)) / np.sqrt(WIDTH)
        self.table = random.normal(size=(words, DIMENSIONS)) / np.sqrt(DIMENSIONS)
        self._adam = Adam([self.first, self.bias, self.second, self.table], RATE)

    def pictures(self, pixels: np.ndarray) -> np.ndarray:
        return unit(self._hidden(pixels) @ self.second)

    def words(self) -> np.ndarray:
        return unit(self.table)

    def slopes(self, pixels: np.ndarray, words: np.ndarray) -> tuple[float, list[np.ndarray]]:
        """The loss on a batch of pairs, and its slope by each of the weights."""
        hidden = self._hidden(pixels)
        loss, by_picture, by_text = clip_loss(hidden @ self.second, self.table[words], SCALE)
        by_hidden = (by_picture @ self.second.T) * (hidden > 0)
        by_table = np.eye(len(self.table))[words].T @ by_text
        return loss, [pixels.T @ by_hidden, by_hidden.sum(axis=0), hidden.T @ by_picture, by_table]

    def learn(self, pixels: np.ndarray, words: np.ndarray) -> None:
        self._adam.step(self.slopes(pixels, words)[1])

    def _hidden(self, pixels: np.ndarray) -> np.ndarray:
        return np.maximum(pixels @ self.first + self.bias, 0)
