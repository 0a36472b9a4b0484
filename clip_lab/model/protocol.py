"""All that a lesson may ask of a model. tests/support.py has a fake in ten lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from clip_lab.model.caches import Cache
from clip_lab.progress import Progress, silent
from clip_lab.reading.pictures import Picture

Query = str | Picture


class KeyedPicture(Protocol):
    """A picture that need not be opened if a vector is stored under its key."""

    @property
    def key(self) -> str: ...

    @property
    def open(self) -> Callable[[], Picture]: ...


@dataclass(frozen=True)
class Answer:
    vectors: np.ndarray  # [queries, dimensions], unit length
    exact: bool = True  # False if the fast path made any of them
    doubt: float = 0.0  # a picture's cosines with two exact texts may be misordered within this


@dataclass(frozen=True)
class Patches:
    """One picture just before the model pools its patches into a vector."""

    tokens: np.ndarray  # [rows, columns, width], over the part of the picture that it sees
    # [cases, rows, columns] flags -> [cases, dimensions]: the vector with those patches left out
    pool_without: Callable[[np.ndarray], np.ndarray]
    # [rows, columns] flags -> [dimensions]: slower, and no other patch hears from those either
    vector_without: Callable[[np.ndarray], np.ndarray]
    exact: bool = True


@dataclass(frozen=True)
class Traits:
    """What there is to know besides vectors. Here, a model that reads and sees everything."""

    name: str
    revision: str = ""
    notice: str = ""  # why this is not the model that the user expects
    id: str = ""  # changes whenever its vectors would
    argument: str = ""  # how --model names it
    probability_rule: str = "softmax"
    has_class_token: bool = False  # CLIP pools with one, and SigLIP with an attention head

    def logits(self, cosines: np.ndarray) -> np.ndarray:
        return cosines

    def probabilities(self, cosines: np.ndarray) -> np.ndarray:
        """What the model's own rule makes of one picture's cosines with some labels."""
        logits = self.logits(cosines.astype(np.float64))
        if self.probability_rule == "sigmoid":
            return 1 / (1 + np.exp(-logits))
        weights = np.exp(logits - logits.max())
        return weights / weights.sum()

    def truncated_at(self, text: str) -> int | None:
        """The number of tokens that it reads, if `text` has more."""
        return None

    def is_mostly_unknown(self, text: str) -> bool:
        return False

    def visible_box(self, width: int, height: int) -> tuple[float, float, float, float]:
        return 0, 0, width, height

    def as_received(self, picture: Picture) -> Picture:
        return picture


class Model(Protocol):
    @property
    def traits(self) -> Traits: ...

    @property
    def results(self) -> Cache[Any] | None:
        """Where long jobs are remembered, if anywhere."""

    def texts(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """Exact unit vectors for any number of texts: [texts, dimensions]."""

    def pictures(self, pictures: Sequence[KeyedPicture], progress: Progress = silent) -> np.ndarray:
        """Exact unit vectors for any number of pictures: [pictures, dimensions]."""

    def ask(self, queries: Sequence[Query], exact: bool = False) -> Answer:
        """Vectors for a few texts or pictures that someone is waiting for."""

    def patches(self, picture: Picture | KeyedPicture, exact: bool = False) -> Patches:
        """One pass through the model, like `ask` for a picture and like `pictures` for a keyed one.

        Asking for its vector afterwards costs no other.
        """
