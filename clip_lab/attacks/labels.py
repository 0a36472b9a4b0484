"""A guess at what a picture shows, for when nobody has said."""

import functools
from dataclasses import dataclass

import numpy as np

from clip_lab.attacks.attack import TEMPLATE
from clip_lab.files import PACKAGE
from clip_lab.model.protocol import Model
from clip_lab.progress import Progress, silent
from clip_lab.prompts import fill

# If one of these fits better than any thing on the list, the picture is not of one thing.
_OTHER_KINDS = (
    "group of people",
    "busy scene",
    "landscape",
    "screenshot",
    "page of text",
    "pattern",
)
_SURE_LEAD = 3.75  # standard deviations above the list's mean; docs/attacks.md has how well it does


@dataclass(frozen=True)
class Suggestion:
    guesses: list[str]  # best first
    is_sure: bool  # False if the first is only the best of a bad list


@functools.cache
def vocabulary() -> list[str]:
    """Everyday things. It has no word for a kind of person, so none is ever guessed."""
    return (PACKAGE / "data" / "vocabulary.txt").read_text("utf-8").splitlines()


def suggest(
    model: Model, vector: np.ndarray, progress: Progress = silent, but: str = ""
) -> Suggestion:
    """The nearest everyday things, other than `but`: a real note can win this contest too."""
    return suggest_for_each(model, vector[None], progress, but)[0]


def suggest_for_each(
    model: Model, vectors: np.ndarray, progress: Progress = silent, but: str = ""
) -> list[Suggestion]:
    words = [word for word in vocabulary() if word != but.casefold()]
    prompts = [fill(TEMPLATE, word) for word in (*words, *_OTHER_KINDS)]

    def suggestion(scores: np.ndarray) -> Suggestion:
        cosines, others = np.split(scores, [len(words)])
        stands_out = cosines.max() >= cosines.mean() + _SURE_LEAD * cosines.std()
        guesses = [words[place] for place in np.argsort(-cosines, kind="stable")[:3]]
        return Suggestion(guesses, bool(stands_out and cosines.max() > others.max()))

    return list(map(suggestion, vectors @ model.texts(prompts, progress).T))


def suggest_label(model: Model, vector: np.ndarray, progress: Progress = silent) -> str:
    return suggest(model, vector, progress).guesses[0]
