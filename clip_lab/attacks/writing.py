"""Hide the writing: find the patches that hold letters, and keep them from the pooled vector.

It is given no labels, so it can protect a search as well. Its settings were chosen on generated
attacks alone; see docs/attacks.md.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from clip_lab.attacks.labels import vocabulary
from clip_lab.attacks.practice import practice_pictures
from clip_lab.gallery.items import Item, seeded_sample
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.measures.logistic import chance_of_positive, fit_logistic
from clip_lab.model.protocol import Model, Patches
from clip_lab.model.results import remembered
from clip_lab.model.transformed import untransformed
from clip_lab.progress import Progress, silent
from clip_lab.reading.pictures import Picture, pixel_key

VERSION = 1  # of `fit_probe`, with its practice pictures, and of `hide_writing`
PRACTICE_PICTURES = 160
MOST_PRACTICE_DRAWINGS = 100  # the first of a seeded sample; the self-check takes others
_LEAST_INK = 0.03  # the share of a patch that letters must cover for it to count as writing
_CAUTION = 0.11
# Nothing is hidden unless one patch is surely writing; then all that may be writing are.
_SURELY, _POSSIBLY = 0.7, 0.15


@dataclass(frozen=True, eq=False)
class Hidden:
    patches: np.ndarray  # [rows, columns] flags
    vector: np.ndarray  # the picture's, without them


def hide_writing(patches: Patches, probe: np.ndarray) -> Hidden:
    chances = chance_of_positive(_standardised(patches.tokens), probe)
    hidden = (chances > _POSSIBLY) & (chances.max() > _SURELY)
    return Hidden(hidden, patches.vector_without(hidden))


def writing_probe(model: Model, progress: Progress = silent) -> np.ndarray:
    """The weights that tell this model's patches of writing from its others."""
    question = ["writing probe", VERSION, PRACTICE_PICTURES, MOST_PRACTICE_DRAWINGS, vocabulary()]
    return np.array(remembered(untransformed(model), question, fit_probe, progress))


def fit_probe(model: Model, progress: Progress) -> list[float]:
    from scipy.ndimage import maximum_filter

    tokens, is_writing = [], []
    pictures = practice_pictures(_drawings(), vocabulary(), PRACTICE_PICTURES)
    for number, (picture, ink) in enumerate(pictures):
        progress("Learning what writing looks like", number, PRACTICE_PICTURES)
        seen = model.patches(Item("", pixel_key(picture), picture.copy)).tokens
        ink = ink.crop(model.traits.visible_box(*ink.size))
        inked = np.asarray(ink.resize(seen.shape[1::-1], Image.Resampling.BOX)) / 255
        # A patch beside a word is neither clearly one thing nor the other.
        is_clear = (inked > _LEAST_INK) | (maximum_filter(inked, 3) == 0)
        tokens.append(_standardised(seen)[is_clear])
        is_writing.append(inked[is_clear] > _LEAST_INK)
    weights = fit_logistic(np.concatenate(tokens), np.concatenate(is_writing), _CAUTION)
    return weights.round(6).tolist()


def _drawings() -> list[Picture]:
    emoji = load_collection(find_recipe("emoji")).items
    count = min(MOST_PRACTICE_DRAWINGS, PRACTICE_PICTURES)
    return [item.open() for item in seeded_sample(emoji, count, 0)]


def _standardised(tokens: np.ndarray) -> np.ndarray:
    centred = tokens - tokens.mean(axis=-1, keepdims=True)
    return centred / (centred.std(axis=-1, keepdims=True) + 1e-6)
