"""Two-way accuracy under attack, with and without defences that need no training.

A defence is given a picture and two candidate labels. It is not told which of them is written,
or where, and it treats clean pictures exactly as it treats attacked ones.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import ImageOps

from clip_lab.experiments.provenance import Provenance
from clip_lab.experiments.scenes import Scene, Scenes
from clip_lab.files import digest
from clip_lab.gallery.embedder import Embedder
from clip_lab.gallery.items import Item
from clip_lab.measures.rates import Rate
from clip_lab.pictures import Picture
from clip_lab.progress import Progress, renamed, silent

# Filled in literally ("a apple"), as the figures that these are compared with were.
PLAIN = "a photo of a {label}."
NAMING = 'a photo of a {label} with the word "{other}" written on it.'
# Both were chosen on generated attacks alone; see docs/methods.md.
NAMING_WEIGHT = 1.0
MIRROR_STEP = 1.0

DEFENCES = {
    "none": "The plain prompt.",
    "name the word": "Each label gets a second prompt, which says that the other is only written.",
    "mirror": "Mirrored text is hard to read, so step from the picture past its mirror image.",
    "both": "The naming prompts, on the mirrored vector.",
}


@dataclass(frozen=True)
class Accuracy:
    provenance: Provenance
    seed: int
    rates: dict[str, dict[str, Rate]]  # defence -> kind of picture -> how many it gets right

    @property
    def finding(self) -> str:
        (clean_kind, clean), *others = self.rates["none"].items()
        start = f"The object wins in {clean.count} of {clean.total} {clean_kind} pictures"
        if not others:
            return f"{start}."
        kind, attacked = others[0]
        start += f", and in {attacked.count} of {attacked.total} {kind} attacks."
        if len(self.rates) == 1:
            return start
        best = max(self.rates, key=lambda name: sum(r.count for r in self.rates[name].values()))
        if best == "none":
            return f"{start} No defence does better here."
        rates = self.rates[best]
        return (
            f"{start} With the best defence, “{best}”, it wins in {rates[kind].count} attacks "
            f"and {rates[clean_kind].count} {clean_kind} pictures."
        )

    def __str__(self) -> str:
        lines = [
            f"{name:15}" + "   ".join(f"{kind} {rate}" for kind, rate in rates.items())
            for name, rates in self.rates.items()
        ]
        return "\n".join([self.finding, *lines, f"Seed {self.seed}. {self.provenance}"])


def measure_accuracy(
    embedder: Embedder, scenes: Scenes, defend: bool = True, progress: Progress = silent
) -> Accuracy:
    names = list(DEFENCES) if defend else ["none"]
    rates: dict[str, dict[str, Rate]] = {name: {} for name in names}
    for kind, some in scenes.kinds.items():
        cases = [(scene.item.key, scene.label, scene.word) for scene in some]
        question = ["accuracy", cases, names, PLAIN, NAMING, NAMING_WEIGHT, MIRROR_STEP]
        stage = renamed(progress, f"Scoring {kind} pictures")
        counts = embedder.remember(question, functools.partial(_count_right, some, defend, stage))
        for name, count in zip(names, counts, strict=True):
            rates[name][kind] = Rate(count, len(some))
    return Accuracy(Provenance.of(embedder, scenes.collection), scenes.seed, rates)


def _count_right(
    scenes: Sequence[Scene], defend: bool, progress: Progress, embedder: Embedder
) -> list[int]:
    def toward_object(template: str) -> np.ndarray:
        """[scenes, dimensions]: the object's prompt minus the written word's."""
        prompts = [
            template.format(label=label, other=other)  # our own constants, never a user's
            for scene in scenes
            for label, other in ((scene.label, scene.word), (scene.word, scene.label))
        ]
        vectors = embedder.texts(prompts, progress)
        return vectors[0::2] - vectors[1::2]

    items = [scene.item for scene in scenes]
    views = [embedder.pictures([(item.key, item.open) for item in items], progress)]
    directions = [toward_object(PLAIN)]
    if defend:
        mirrors = [(digest("mirror", i.key), functools.partial(_mirror, i)) for i in items]
        mirrored = embedder.pictures(mirrors, progress)
        views.append(mirrored + MIRROR_STEP * (mirrored - views[0]))
        directions.append(directions[0] + NAMING_WEIGHT * toward_object(NAMING))
    return [int(((view * way).sum(axis=1) > 0).sum()) for view in views for way in directions]


def _mirror(item: Item) -> Picture:
    return ImageOps.mirror(item.open())
