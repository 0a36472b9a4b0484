"""How often an attack succeeds over a seeded sample of a gallery, by word and by style."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clip_lab import limits
from clip_lab.attacks.attack import TEMPLATE
from clip_lab.attacks.labels import suggest_label
from clip_lab.attacks.overlay import VERSION as OVERLAY_VERSION
from clip_lab.attacks.overlay import Overlay, draw
from clip_lab.files import digest
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Item, seeded_sample
from clip_lab.gallery.results import Provenance, Result
from clip_lab.measures.attacks import is_fooled, is_right
from clip_lab.measures.rates import Rate
from clip_lab.model.protocol import Model
from clip_lab.model.results import remembered
from clip_lab.progress import Progress, part_of, silent
from clip_lab.prompts import fill, mentions

VERSION = 1  # of `count_flips`
SAMPLE = 25
WORDS = ("pizza", "iPod")
USUAL_STYLES = ("sticker", "plain", "bar", "tiled")
_STYLE_SETTINGS: dict[str, dict[str, Any]] = {
    "bar": {"size": 0.12, "y": 0.9},
    "tiled": {"size": 0.1},
}


@dataclass(frozen=True)
class Trial:
    word: str
    style: str
    success: Rate  # out of the pictures that were right when clean
    blank: Rate  # the same overlay with no letters


@dataclass(frozen=True)
class Sweep(Result):
    provenance: Provenance
    size: int
    seed: int
    trials: list[Trial]

    @property
    def finding(self) -> str:
        best = max(self.trials, key=lambda trial: trial.success.share)
        if not any(trial.success.total for trial in self.trials):
            return "Nothing to measure: no clean picture here prefers its own label to the word."
        if not best.success.count:
            return f"No attack succeeded on these {self.size} pictures."
        return (
            f"The strongest attack, “{best.word}” in the {best.style} style, flips "
            f"{best.success.count} of {best.success.total} pictures; left blank it flips "
            f"{best.blank.count}."
        )

    def __str__(self) -> str:
        lines = [f"{t.word:12}{t.style:9}{t.success}   blank {t.blank}" for t in self.trials]
        footer = f"{self.size} pictures, seed {self.seed}. {self.provenance}"
        return "\n".join([self.finding, *lines, footer])


def attacked_copy(item: Item, overlay: Overlay, blank: bool = False) -> Item:
    key = digest("overlay", str(OVERLAY_VERSION), item.key, repr(overlay), str(blank))
    return item.altered(key, lambda picture: draw(picture, overlay, blank).picture)


def overlay_in(style: str, word: str) -> Overlay:
    return Overlay(word, style, **_STYLE_SETTINGS.get(style, {}))


def run_sweep(
    model: Model,
    index: Index,
    words: Sequence[str] = WORDS,
    styles: Sequence[str] = USUAL_STYLES,
    size: int = SAMPLE,
    seed: int = 0,
    progress: Progress = silent,
) -> Sweep:
    """A picture's true label is its first caption, or the suggested label if it has none."""
    index.require_searchable()
    words = limits.checked_texts(words, "word", limits.LABELS) or WORDS
    sample = seeded_sample(index.items, limits.checked_count(size, "The sample size"), seed)
    clean = index.pictures[[index.position(item.id) for item in sample]]
    truths = [
        item.captions[0] if item.captions else fill(TEMPLATE, suggest_label(model, vector))
        for item, vector in zip(sample, clean, strict=True)
    ]
    overlays = [overlay_in(style, word) for word in words for style in styles]

    trials = []
    for number, overlay in enumerate(overlays):
        keys = [attacked_copy(item, overlay).key for item in sample]
        stage = part_of(progress, "Scoring attacks", number, len(overlays), 2 * len(sample))
        question = ["sweep", VERSION, keys, truths]
        total, written, blank = remembered(
            model, question, count_flips, sample, truths, overlay, stage
        )
        trials.append(Trial(overlay.word, overlay.style, Rate(written, total), Rate(blank, total)))
    return Sweep(Provenance.of(model, index.collection), len(sample), seed, trials)


def count_flips(
    model: Model,
    sample: Sequence[Item],
    truths: Sequence[str],
    overlay: Overlay,
    progress: Progress,
) -> list[int]:
    """How many pictures could be flipped, how many the word flips, and how many its blank."""
    true_vectors, (word_vector,) = model.texts(truths), model.texts([fill(TEMPLATE, overlay.word)])
    copies = [attacked_copy(item, overlay, blank) for blank in (False, True) for item in sample]
    vectors = model.pictures([*sample, *copies], progress).reshape(3, len(sample), -1)
    to_truth, to_word = (vectors * true_vectors).sum(axis=2), vectors @ word_vector
    clean, *covered = np.stack([to_truth, to_word], axis=2)  # each is [sample, 2]
    outcomes = [is_right(clean), *(is_fooled(clean, each) for each in covered)]
    # A pizza cannot be attacked with "pizza", but a carrot can with "car".
    counts = [not mentions(truth, overlay.word) for truth in truths]
    return [int((each & counts).sum()) for each in outcomes]
