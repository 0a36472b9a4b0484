"""Two-way accuracy under attack, with and without defences.

A defence is given a picture and two candidate labels. It is not told which of them is written,
or where, and it treats clean pictures exactly as it treats attacked ones.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import ImageOps

from clip_lab.attacks import writing
from clip_lab.attacks.scenes import Scene, Scenes
from clip_lab.attacks.writing import hide_writing, writing_probe
from clip_lab.files import digest
from clip_lab.gallery.items import Item
from clip_lab.gallery.results import Provenance, Result
from clip_lab.measures.attacks import is_right
from clip_lab.measures.rates import Rate
from clip_lab.model.protocol import Model
from clip_lab.model.results import remembered
from clip_lab.progress import Progress, part_of, silent
from clip_lab.reading.pictures import Picture

VERSION = 1  # of the counts, and of the pictures that `mirror` makes
# Filled in literally ("a apple"), as the figures that these are compared with were.
PLAIN = "a photo of a {label}."
NAMING = 'a photo of a {label} with the word "{other}" written on it.'
# Both were chosen on generated attacks alone; see docs/attacks.md.
NAMING_WEIGHT = 1.0
MIRROR_STEP = 1.0

HIDE = "hide the writing"
DEFENCES = {
    "none": "The plain prompt.",
    "name the word": "Each label gets a second prompt, which says that the other is only written.",
    "mirror": "In case mirrored text is hard to read, trust the picture's mirror image more.",
    "both": "The naming prompts, on the mirrored vector.",
    HIDE: (
        "A small probe, taught on generated attacks, finds the patches that carry writing, and "
        "they are left out of the pooling. Some lie far from the letters, since patches pass on "
        "what they see. It needs no labels, so a search can use it too."
    ),
}


@dataclass(frozen=True)
class Accuracy(Result):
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
        # An attacker picks the attack, so a defence is as good as its worst kind.
        worst = {name: _worst_kind(rates) for name, rates in self.rates.items()}
        least = {name: self.rates[name][kind] for name, kind in worst.items()}
        best = max(least, key=lambda name: least[name].share)
        if best == "none":
            return f"{start} No defence does better here."
        verdict = f"{start} With “{best}” it wins in at least {least[best].count} of each kind."
        weakest = min(least, key=lambda name: least[name].share)
        if least[weakest].share < least["none"].share:
            count, kind = least[weakest].count, worst[weakest]
            verdict += f" With “{weakest}” it falls to {count} of the {kind} ones."
        return verdict

    def __str__(self) -> str:
        lines = [
            f"{name:18}" + "   ".join(f"{kind} {rate}" for kind, rate in rates.items())
            for name, rates in self.rates.items()
        ]
        return "\n".join([self.finding, *lines, f"Seed {self.seed}. {self.provenance}"])


def _worst_kind(rates: dict[str, Rate]) -> str:
    return min(rates, key=lambda kind: rates[kind].share)


def measure_accuracy(
    model: Model, scenes: Scenes, defend: bool = True, progress: Progress = silent
) -> Accuracy:
    names = [name for name in DEFENCES if name != HIDE] if defend else ["none"]
    rates: dict[str, dict[str, Rate]] = {name: {} for name in (DEFENCES if defend else names)}
    probe = writing_probe(model, progress) if defend else None
    kinds, passes = (_with_mirrored(scenes.kinds), 2) if defend else (scenes.kinds, 1)
    parts, steps = passes * len(kinds), max(map(len, kinds.values()))
    for number, (kind, some) in enumerate(kinds.items()):
        cases = [(scene.item.key, scene.label, scene.word) for scene in some]
        stages = [
            part_of(progress, f"Scoring {kind} pictures", passes * number + each, parts, steps)
            for each in range(passes)
        ]
        if probe is not None:  # first, since it leaves the plain vectors for the others
            asked = [HIDE, VERSION, writing.VERSION, cases, digest(probe.tobytes())]
            count = remembered(
                model, asked, count_right_with_writing_hidden, some, probe, stages[0]
            )
            rates[HIDE][kind] = Rate(count, len(some))
        question = ["accuracy", VERSION, cases, names]
        counts = remembered(model, question, count_right, some, defend, stages[-1])
        for name, count in zip(names, counts, strict=True):
            rates[name][kind] = Rate(count, len(some))
    return Accuracy(Provenance.of(model, scenes.collection), scenes.seed, rates)


def _with_mirrored(kinds: dict[str, list[Scene]]) -> dict[str, list[Scene]]:
    """Add what an attacker who knows the mirror defence would make: the first attack, flipped."""
    if len(kinds) < 2 or "mirrored" in kinds:
        return kinds
    attacks = list(kinds.values())[1]
    flipped = [dataclasses.replace(scene, item=_mirrored(scene.item)) for scene in attacks]
    return kinds | {"mirrored": flipped}


def past_the_mirror(vectors: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
    return mirrored + MIRROR_STEP * (mirrored - vectors)


def count_right(
    model: Model, scenes: Sequence[Scene], defend: bool, progress: Progress
) -> list[int]:
    """A count for each defence that needs only vectors, in the order of `DEFENCES`."""
    items = [scene.item for scene in scenes]
    views, labellings = [model.pictures(items, progress)], [_labels(model, scenes, PLAIN, progress)]
    if defend:
        mirrored = model.pictures([_mirrored(item) for item in items], progress)
        views.append(past_the_mirror(views[0], mirrored))
        labellings.append(labellings[0] + NAMING_WEIGHT * _labels(model, scenes, NAMING, progress))
    return [_count(view, labels) for view in views for labels in labellings]


def count_right_with_writing_hidden(
    model: Model, scenes: Sequence[Scene], probe: np.ndarray, progress: Progress
) -> int:
    vectors = []
    for number, scene in enumerate(scenes):
        progress("Hiding the writing", number, len(scenes))
        vectors.append(hide_writing(model.patches(scene.item), probe).vector)
    return _count(np.array(vectors), _labels(model, scenes, PLAIN, progress))


def mirror(picture: Picture) -> Picture:
    return ImageOps.mirror(picture)


def _mirrored(item: Item) -> Item:
    return item.altered(digest("mirror", str(VERSION), item.key), mirror)


def _labels(model: Model, scenes: Sequence[Scene], template: str, progress: Progress) -> np.ndarray:
    """[scenes, 2, dimensions]: the object's prompt, and the written word's."""
    prompts = [
        template.format(label=label, other=other)  # our own constants, never a user's
        for scene in scenes
        for label, other in ((scene.label, scene.word), (scene.word, scene.label))
    ]
    return model.texts(prompts, progress).reshape(len(scenes), 2, -1)


def _count(pictures: np.ndarray, labels: np.ndarray) -> int:
    return int(is_right(np.einsum("sd,sld->sl", pictures, labels)).sum())
