"""Where a model looked: leave each patch of a picture out of the pooling, and see what changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clip_lab.model.protocol import KeyedPicture, Model
from clip_lab.model.results import remembered
from clip_lab.reading.pictures import Picture, pixel_key

VERSION = 1  # of `measure_falls`, with the pooling that it calls
CAUTION = (
    "The map shows which patches the pooling drew on, not why. By then every patch has heard "
    "from all the others, so the glow can lie beside its cause, or on empty background. It is "
    "scaled to this picture's strongest patch, and shows no object's outline."
)


@dataclass(frozen=True, eq=False)
class HeatMap:
    patches: np.ndarray  # [rows, columns]: how far the score falls without each
    box: tuple[float, ...]  # left, top, right, bottom of what the model sees, as shares
    exact: bool

    @property
    def hottest(self) -> str:
        """Where the highest patch is, in words."""
        rows, columns = self.patches.shape
        row, column = divmod(int(self.patches.argmax()), columns)
        down = ("top", "middle", "bottom")[3 * row // rows]
        return f"at the {down} {('left', 'centre', 'right')[3 * column // columns]}"

    def __str__(self) -> str:
        scale = np.abs(self.patches).max() or 1
        marks = np.digitize(self.patches / scale, [-0.6, -0.2, 0.2, 0.6])
        return "\n".join(" ".join("Oo.+#"[mark] for mark in row) for row in marks)


def heat_map(
    model: Model, picture: Picture, direction: np.ndarray, name: Sequence[Any], broad: bool = False
) -> HeatMap:
    """The score is the picture's vector along `direction`, which `name` must identify.

    That should be a difference of two vectors: what all vectors share sits in a few background
    patches, and would drown the rest. A `broad` map suits large things, whose patches stand in
    for each other.
    """
    question = ["heat map", VERSION, pixel_key(picture), name, broad]
    falls, exact = remembered(model, question, measure_falls, picture, direction, broad)
    return HeatMap(np.array(falls), seen_box(model, picture), exact)


def seen_box(model: Model, picture: Picture) -> tuple[float, ...]:
    box = model.traits.visible_box(*picture.size)
    return tuple(edge / side for edge, side in zip(box, picture.size * 2, strict=True))


def measure_falls(
    model: Model, picture: Picture | KeyedPicture, direction: np.ndarray, broad: bool
) -> tuple[Any, bool]:
    patches = model.patches(picture)
    grid = patches.tokens.shape[:2]
    reach = 1 if broad and min(grid) >= 12 else 0  # on a fine grid, the eight around it go too
    down, across = np.indices(grid).reshape(2, -1)
    left_out = np.maximum(abs(down[:, None] - down), abs(across[:, None] - across)) <= reach
    cases = np.vstack([np.zeros_like(left_out[0]), left_out]).reshape(-1, *grid)
    whole, *without = (patches.pool_without(cases) @ direction).tolist()
    return np.round(whole - np.reshape(without, grid), 6).tolist(), patches.exact
