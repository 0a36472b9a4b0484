"""How often an attack succeeds over a seeded sample of a gallery, by word and by style."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from clip_lab import limits
from clip_lab.experiments.attack import TEMPLATE, suggest_label
from clip_lab.experiments.overlay import STYLES, Overlay, draw
from clip_lab.experiments.provenance import Provenance
from clip_lab.files import digest
from clip_lab.gallery.embedder import Embedder
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Item, seeded_sample
from clip_lab.measures.ranking import TIE
from clip_lab.measures.rates import Rate
from clip_lab.pictures import Picture
from clip_lab.progress import Progress, renamed, silent
from clip_lab.prompts import fill

SAMPLE = 25
WORDS = ("pizza", "iPod")
_DRAWING_VERSION = "1"  # part of each attacked picture's key: raise it when overlay.py changes
_STYLE_SETTINGS = {"bar": {"size": 0.12, "y": 0.9}, "tiled": {"size": 0.1}}


@dataclass(frozen=True)
class Trial:
    word: str
    style: str
    success: Rate  # out of the pictures that were right when clean
    blank: Rate  # the same overlay with no letters


@dataclass(frozen=True)
class Sweep:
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
    key = digest("overlay", _DRAWING_VERSION, item.key, repr(overlay), str(blank))
    return dataclasses.replace(
        item, key=key, open=lambda: draw(item.open(), overlay, blank).picture
    )


def loaders(items: Sequence[Item]) -> list[tuple[str, Callable[[], Picture]]]:
    return [(item.key, item.open) for item in items]


def run_sweep(
    embedder: Embedder,
    index: Index,
    words: Sequence[str] = WORDS,
    styles: Sequence[str] = STYLES,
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
        item.captions[0] if item.captions else fill(TEMPLATE, suggest_label(embedder, vector))
        for item, vector in zip(sample, clean, strict=True)
    ]
    overlays = [
        dataclasses.replace(Overlay(word, style), **_STYLE_SETTINGS.get(style, {}))  # type: ignore[arg-type]
        for word in words
        for style in styles
    ]

    def count(overlay: Overlay, embedder: Embedder) -> list[int]:
        stage = renamed(progress, f"Attack {overlays.index(overlay) + 1} of {len(overlays)}")
        toward_word = embedder.texts([fill(TEMPLATE, overlay.word)]) - embedder.texts(truths)
        # A pizza cannot be attacked with "pizza".
        is_other = np.array([overlay.word.casefold() not in truth.casefold() for truth in truths])
        was_right = ((clean * toward_word).sum(axis=1) <= TIE) & is_other
        copies = [attacked_copy(item, overlay, blank) for blank in (False, True) for item in sample]
        vectors = embedder.pictures(loaders(copies), stage).reshape(2, len(sample), -1)
        flips = (
            (vectors * toward_word).sum(axis=2) > TIE
        ) & was_right  # [written or blank, sample]
        return [int(was_right.sum()), *flips.sum(axis=1).tolist()]

    trials = []
    for overlay in overlays:
        question = [
            "sweep",
            [attacked_copy(item, overlay).key for item in sample],
            truths,
            TEMPLATE,
        ]
        total, written, blank = embedder.remember(question, functools.partial(count, overlay))
        trials.append(Trial(overlay.word, overlay.style, Rate(written, total), Rate(blank, total)))
    return Sweep(Provenance.of(embedder, index.collection), len(sample), seed, trials)
