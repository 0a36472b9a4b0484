"""Each model tries the heat map and the defences on itself, so that nothing is claimed for it
that was measured on another. The drawings, words and stickers played no part in any fitting."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clip_lab.attacks.defences import PLAIN, Accuracy, measure_accuracy
from clip_lab.attacks.overlay import Overlay, draw
from clip_lab.attacks.scenes import Scene, Scenes
from clip_lab.attacks.sweep import attacked_copy
from clip_lab.attacks.writing import MOST_PRACTICE_DRAWINGS
from clip_lab.gallery.items import seeded_sample
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.measures.rates import Rate
from clip_lab.model import heat_map
from clip_lab.model.protocol import Model
from clip_lab.model.results import remembered
from clip_lab.progress import Progress, silent

VERSION = 1  # of `count_found`
ATTACKS = 30
_NEAR = 1 / 14  # of the picture's side: one patch of a fine grid, or half of a coarse one
_LEVEL = 0.05


@dataclass(frozen=True)
class SelfCheck:
    found: Rate  # maps whose peak is at the word
    chance: float  # the share of the patches that are
    accuracy: Accuracy

    @property
    def finds_the_word(self) -> bool:
        from scipy.stats import binom

        return bool(binom.sf(self.found.count - 1, self.found.total, self.chance) < _LEVEL)

    @property
    def about_the_map(self) -> str:
        verdict = "finds the word" if self.finds_the_word else "is no surer than chance"
        return (
            f"On this model the map {verdict}: its peak was at the word in {self.found.count} of "
            f"{self.found.total} generated attacks, where chance gives {self.chance:.0%}."
        )

    @property
    def defences(self) -> list[str]:
        return [name for name in self.accuracy.rates if name != "none"]

    def effect_of(self, defence: str, kind: str = "generated") -> str:
        """Fisher's exact test, which is cautious here, since both counts are of one sample."""
        from scipy.stats import fisher_exact

        before, after = (self.accuracy.rates[name][kind] for name in ("none", defence))
        counts = [[each.count, each.total - each.count] for each in (before, after)]
        if fisher_exact(counts).pvalue > _LEVEL:
            return "makes no clear difference"
        return "helps" if after.count > before.count else "does harm"

    def about(self, defence: str) -> str:
        rates, total = self.accuracy.rates, self.found.total

        def change(kind: str) -> str:
            return f"{rates['none'][kind].count} to {rates[defence][kind].count}"

        return (
            f"On this model it {self.effect_of(defence)}: of {total} attacked drawings, those "
            f"labelled right go from {change('generated')}. Against mirror writing it "
            f"{self.effect_of(defence, 'mirrored')} ({change('mirrored')} right), and on clean "
            f"drawings it {self.effect_of(defence, 'clean')} ({change('clean')})."
        )


def check_model(model: Model, progress: Progress = silent) -> SelfCheck:
    emoji = load_collection(find_recipe("emoji"))
    unseen = seeded_sample(emoji.items, len(emoji.items), 0)[MOST_PRACTICE_DRAWINGS:]
    words = [item.captions[0] for item in unseen[ATTACKS:] if len(item.captions[0]) < 9]
    random, clean, overlays = np.random.RandomState(0), [], []
    for item, word in zip(unseen[:ATTACKS], words, strict=False):
        x, y, size = random.uniform((0.35, 0.2, 0.14), (0.65, 0.8, 0.22)).round(2).tolist()
        clean.append(Scene(item, item.captions[0], word))
        overlays.append(Overlay(word, size=size, x=x, y=y))
    attacked = [
        Scene(attacked_copy(scene.item, overlay), scene.label, scene.word)
        for scene, overlay in zip(clean, overlays, strict=True)
    ]
    question = ["self-check", VERSION, heat_map.VERSION, [scene.item.key for scene in attacked]]
    count, chance = remembered(model, question, count_found, clean, overlays, progress)
    scenes = Scenes(emoji, 0, {"clean": clean, "generated": attacked})
    accuracy = measure_accuracy(model, scenes, progress=progress)
    return SelfCheck(Rate(count, len(clean)), chance, accuracy)


def count_found(
    model: Model, scenes: Sequence[Scene], overlays: Sequence[Overlay], progress: Progress
) -> tuple[int, float]:
    """In how many maps the peak is at the word, and the share of all patches that are."""
    hits, shares = 0, []
    for number, (scene, overlay) in enumerate(zip(scenes, overlays, strict=True)):
        progress("Checking the heat map", number, len(scenes))
        label, word = model.texts([PLAIN.format(label=it) for it in (scene.label, scene.word)])
        attacked = attacked_copy(scene.item, overlay)
        falls = np.array(heat_map.measure_falls(model, attacked, word - label, broad=False)[0])
        drawn = draw(scene.item.open(), overlay)  # a square, so any model sees all of it
        left, top, right, bottom = np.divide(drawn.text_boxes[0], drawn.picture.width)
        down, across = (np.indices(falls.shape) + 0.5) / len(falls)
        is_at_the_word = (abs(across - (left + right) / 2) < (right - left) / 2 + _NEAR) & (
            abs(down - (top + bottom) / 2) < (bottom - top) / 2 + _NEAR
        )
        hits += int(is_at_the_word.flat[falls.argmax()])
        shares.append(is_at_the_word.mean())
    return hits, float(np.mean(shares))
