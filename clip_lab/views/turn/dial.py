"""The geometry of the arrows that result.html draws."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clip_lab.retrieval.toy import TurnedQuery

_MOST_ARROWS = 24


@dataclass(frozen=True)
class Arrow:
    name: str
    angle: float
    length: float
    label_angle: float  # moved aside where names would overprint
    is_text: bool
    label_radius: float

    @property
    def tip(self) -> tuple[float, float]:
        return _on_screen(self.angle, self.length)

    @property
    def label_place(self) -> tuple[float, float]:
        return _on_screen(self.label_angle, self.label_radius)


def _on_screen(degrees: float, radius: float) -> tuple[float, float]:
    turn = math.radians(degrees)
    return round(radius * math.cos(turn), 1), round(-radius * math.sin(turn), 1)


@dataclass(frozen=True)
class Dial:
    """Arrows from the origin of a square of 360, in which the longest has length `radius`."""

    x: int
    y: int
    radius: int
    unit: float  # the radius of the unit circle
    is_quarter: bool
    arrows: list[Arrow]


def dial(turned: TurnedQuery) -> Dial:
    queries = turned.space.queries
    shown = [point for point, _ in turned.ranking] + queries
    points = sorted(list(dict.fromkeys(shown))[:_MOST_ARROWS], key=lambda point: point.angle)
    is_quarter = all(0 <= angle <= 90 for angle in (turned.angle, *(p.angle for p in points)))
    x, y, radius = (24, 336, 250) if is_quarter else (180, 180, 110)
    lengths = [1 if turned.is_normalised else point.length for point in points]
    unit = radius / max(1, *lengths)
    labels = spaced([point.angle for point in points], math.degrees(17 / radius))
    arrows = [
        Arrow(point.name, point.angle, unit * length, label, point in queries, radius + 6)
        for point, length, label in zip(points, lengths, labels, strict=True)
    ]
    return Dial(x, y, radius, unit, is_quarter, arrows)


def spaced(rising: Sequence[float], gap: float) -> list[float]:
    """The nearest values that are in the same order and at least `gap` apart."""
    from scipy.optimize import isotonic_regression

    steps = gap * np.arange(len(rising))
    return (isotonic_regression(np.array(rising) - steps).x + steps).tolist()
