"""The defences, and two-way accuracy under attack with and without them.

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
from clip_lab.files import digest
from clip_lab.gallery.items import Item
from clip_lab.gallery.results import Provenance, Result
from clip_lab.measures.attacks import is_right
from clip_lab.measures.ranking import unit
from clip_lab.measures.rates import Rate
from clip_lab.model.protocol import Model
from clip_lab.model.results import remembered
from clip_lab.progress import Progress, part_of, silent

VERSION = 1  # of the counts, and of the pictures that `_mirrored` makes
# Filled in literally ("a apple"), as the figures that these are compared with were.
PLAIN = "a photo of a {label}."
NAMING = 'a photo of a {label} with the word "{other}" written on it.'
# Both were chosen on generated attacks alone; see docs/attacks.md.
NAMING_WEIGHT = 1.0
MIRROR_STEP = 1.0

HIDE = "hide the writing"


@dataclass(frozen=True)
class Evidence:
    """The vectors that a defence may use: for one picture or, along a first axis, for many."""

    picture: np.ndarray  # [dimensions], like the next two
    mirrored: np.ndarray
    without_writing: np.ndarray
    labels: np.ndarray  # [labels, dimensions], like the next
    naming: np.ndarray


@dataclass(frozen=True)
class Defence:
    method: str
    shown: str  # what it did to one picture; defended.py fills it in
    names_the_word: bool = False
    mirrors: bool = False
    hides_writing: bool = False

    def vector(self, seen: Evidence) -> np.ndarray:
        if self.mirrors:
            return unit(seen.mirrored + MIRROR_STEP * (seen.mirrored - seen.picture))
        return seen.without_writing if self.hides_writing else seen.picture

    def cosines(self, seen: Evidence) -> np.ndarray:
        weight = NAMING_WEIGHT if self.names_the_word else 0
        return _cosines(self.vector(seen), (seen.labels + weight * seen.naming) / (1 + weight))


DEFENCES = {
    "none": Defence("The plain prompt.", shown=""),
    "name the word": Defence(
        "Each label gets a second prompt, which says that the other is only written.",
        shown="The prompt says that the word is only written: “{prompt}”",
        names_the_word=True,
    ),
    "mirror": Defence(
        "In case mirrored text is hard to read, trust the picture's mirror image more.",
        shown="Backwards, the word is harder to read, and the object is not.",
        mirrors=True,
    ),
    "both": Defence(
        "The naming prompts, on the mirrored vector.",
        shown="The mirror, and the prompt that names the word.",
        names_the_word=True,
        mirrors=True,
    ),
    HIDE: Defence(
        "A small probe, taught on generated attacks, finds the patches that carry writing, and "
        "they are left out of the pooling. Some lie far from the letters, since patches pass on "
        "what they see. It needs no labels, so a search can use it too.",
        shown="{left_out}",
        hides_writing=True,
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
    probe = writing.writing_probe(model, progress) if defend else None
    kinds, passes = (_with_mirrored(scenes.kinds), 2) if defend else (scenes.kinds, 1)
    parts, steps = passes * len(kinds), max(map(len, kinds.values()))
    rates: dict[str, dict[str, Rate]] = {name: {} for name in (DEFENCES if defend else ["none"])}
    for number, (kind, some) in enumerate(kinds.items()):
        cases = [(scene.item.key, scene.label, scene.word) for scene in some]
        question = ["accuracy", VERSION, list(rates), cases]
        stages = [
            part_of(progress, f"Scoring {kind} pictures", passes * number + each, parts, steps)
            for each in range(passes)
        ]
        if probe is None:
            counts = {"none": sum(remembered(model, question, right_undefended, some, *stages))}
        else:
            question += [writing.VERSION, digest(probe.tobytes())]
            counts = remembered(model, question, _count_right, some, probe, *stages)
        for name, count in counts.items():
            rates[name][kind] = Rate(count, len(some))
    return Accuracy(Provenance.of(model, scenes.collection), scenes.seed, rates)


def _with_mirrored(kinds: dict[str, list[Scene]]) -> dict[str, list[Scene]]:
    """Add what an attacker who knows the mirror defence would make: the first attack, flipped."""
    if len(kinds) < 2 or "mirrored" in kinds:
        return kinds
    attacks = list(kinds.values())[1]
    flipped = [dataclasses.replace(scene, item=_mirrored(scene.item)) for scene in attacks]
    return kinds | {"mirrored": flipped}


def right_undefended(model: Model, scenes: Sequence[Scene], progress: Progress) -> list[bool]:
    pictures = model.pictures([scene.item for scene in scenes], progress)
    return is_right(_cosines(pictures, _labels(model, scenes, PLAIN, progress))).tolist()


def _count_right(
    model: Model, scenes: Sequence[Scene], probe: np.ndarray, mirroring: Progress, hiding: Progress
) -> dict[str, int]:
    items = [scene.item for scene in scenes]
    mirrored = model.pictures([_mirrored(item) for item in items], mirroring)
    labels, naming = (_labels(model, scenes, each, mirroring) for each in (PLAIN, NAMING))
    # Last, since a job that gives way keeps only vectors. It leaves the plain ones as it goes.
    without_writing = []
    for number, item in enumerate(items):
        hiding("Hiding the writing", number, len(items))
        without_writing.append(writing.hide_writing(model.patches(item), probe).vector)
    seen = Evidence(model.pictures(items), mirrored, np.array(without_writing), labels, naming)
    return {name: int(is_right(each.cosines(seen)).sum()) for name, each in DEFENCES.items()}


def _mirrored(item: Item) -> Item:
    return item.altered(digest("mirror", str(VERSION), item.key), ImageOps.mirror)


def _labels(model: Model, scenes: Sequence[Scene], template: str, progress: Progress) -> np.ndarray:
    """[scenes, 2, dimensions]: the object's prompt, and the written word's."""
    prompts = [
        template.format(label=label, other=other)  # our own constants, never a user's
        for scene in scenes
        for label, other in ((scene.label, scene.word), (scene.word, scene.label))
    ]
    return model.texts(prompts, progress).reshape(len(scenes), 2, -1)


def _cosines(pictures: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.einsum("...d,...ld->...l", pictures, labels)
