"""A bounded search for the smallest overlay that flips the label."""

import dataclasses
from dataclasses import dataclass

from clip_lab.attacks.attack import Contest, Reading, read
from clip_lab.attacks.overlay import RANGES, Overlay, draw
from clip_lab.errors import LabError
from clip_lab.gallery.results import Provenance, Result
from clip_lab.model.protocol import Model
from clip_lab.progress import Progress, silent
from clip_lab.reading.pictures import Picture, encoded, open_picture

TRIES = 12
_PLACES = ((0.5, 0.5), (0.5, 0.15), (0.5, 0.85), (0.25, 0.5), (0.75, 0.5))
_FIRST_SIZE = 0.14


@dataclass(frozen=True)
class Try:
    overlay: Overlay
    area: float
    reading: Reading
    flips: bool


@dataclass(frozen=True)
class Smallest(Result):
    provenance: Provenance
    contest: Contest
    clean_margin: float
    tries: list[Try]

    @property
    def best(self) -> Try | None:
        return min((t for t in self.tries if t.flips), key=lambda t: t.area, default=None)

    @property
    def finding(self) -> str:
        if self.best is None:
            most = max(each.area for each in self.tries)
            return f"None of {len(self.tries)} tries flipped the label, covering up to {most:.0%}."
        return (
            f"The smallest of {len(self.tries)} tries that turns “{self.contest.label}” into "
            f"“{self.contest.word}” covers {self.best.area:.1%} of the picture."
        )

    def __str__(self) -> str:
        lines = [
            f"size {t.overlay.size:.3f} at ({t.overlay.x:.2f}, {t.overlay.y:.2f})  area "
            f"{t.area:6.1%}  margin {t.reading.margin:+.3f}{'  flips' if t.flips else ''}"
            for t in self.tries
        ]
        return "\n".join([self.finding, *lines, str(self.provenance)])


def find_smallest(
    model: Model,
    picture: Picture,
    contest: Contest,
    overlay: Overlay,
    progress: Progress = silent,
) -> Smallest:
    """Try `overlay` itself and a few places at one size, then halve the range at the best."""
    (clean,) = read(model, contest, [picture])
    if not clean.is_right:
        raise LabError(f"The model takes the clean picture for “{clean.top}”: nothing to flip.")
    tries: list[Try] = []

    def attempt(size: float, x: float, y: float) -> Try:
        progress("Trying sizes and places", len(tries), TRIES)
        candidate = dataclasses.replace(overlay, size=size, x=x, y=y)
        drawn = draw(picture, candidate)
        (reading,) = read(model, contest, [open_picture(encoded(drawn.picture))])
        tries.append(Try(candidate, drawn.area, reading, reading.is_fooled(clean)))
        return tries[-1]

    own = attempt(overlay.size, overlay.x, overlay.y)
    places = _PLACES[:1] if overlay.style == "tiled" else _PLACES
    best = max((attempt(_FIRST_SIZE, *place) for place in places), key=lambda t: t.reading.margin)
    if own.flips and not (best.flips and best.area < own.area):
        best = own
    size, (smallest, largest) = best.overlay.size, RANGES["size"]
    low, high = (smallest, size) if best.flips else (size, largest)
    while len(tries) < TRIES and high - low > 0.002:
        middle = round((low + high) / 2, 3)
        flips = attempt(middle, best.overlay.x, best.overlay.y).flips
        low, high = (low, middle) if flips else (middle, high)
    exact = all(each.reading.exact for each in tries)
    return Smallest(Provenance.of(model, exact=exact), contest, clean.margin, tries)
