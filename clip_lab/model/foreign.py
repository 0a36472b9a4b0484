"""Vectors that the lab did not make."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from clip_lab.errors import LabError
from clip_lab.measures.ranking import unit
from clip_lab.model.protocol import Answer, Query, Traits
from clip_lab.progress import Progress, silent


class ForeignModel:
    """A `Model` of which the lab has only vectors, and at most a way to embed texts."""

    results = None

    def __init__(
        self, name: str, dimensions: int, embed_text: Callable[[list[str]], Any] | None
    ) -> None:
        self.traits, self._dimensions, self._embed_text = Traits(name), dimensions, embed_text

    def texts(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        if self._embed_text is None:
            raise LabError("This gallery cannot embed a text. Give vectors, or it an embed_text.")
        vectors = self._embed_text(list(texts))
        return checked_rows(vectors, "The texts' vectors", self._dimensions, len(texts))

    def ask(self, queries: Sequence[Query], exact: bool = False) -> Answer:
        texts = [each for each in queries if isinstance(each, str)]
        return Answer(self.texts(texts)) if len(texts) == len(queries) else self.pictures()

    def pictures(self, *_: Any, **__: Any) -> NoReturn:
        raise LabError("That needs pictures and their model, and this gallery has only vectors.")

    patches = pictures


def checked_rows(given: Any, what: str, dimensions: int = 0, rows: int = 0) -> np.ndarray:
    """Unit rows in float32, from an array, a tensor or lists."""
    try:
        given = given.detach().float().cpu() if hasattr(given, "detach") else given
        array = np.atleast_2d(np.asarray(given, dtype=np.float32))
    except (TypeError, ValueError, RuntimeError) as error:
        raise LabError(f"{what} must be numbers, in rows of one length.") from error
    wanted = rows or array.shape[0], dimensions or array.shape[-1]
    if array.shape != wanted or not array.size:
        needed = f"[{rows or 'rows'}, {dimensions or 'dimensions'}]"
        raise LabError(f"{what} must have the shape {needed}, not {list(array.shape)}.")
    is_sound = np.isfinite(array).all(axis=1) & array.any(axis=1)
    if not is_sound.all():
        raise LabError(f"{what}: row {is_sound.argmin()} is all zeros, or has NaN or infinity.")
    return unit(array)
