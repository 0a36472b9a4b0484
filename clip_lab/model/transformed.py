"""A student's idea, applied to every vector as it leaves a tower."""

import dataclasses
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clip_lab.errors import LabError
from clip_lab.model.caches import InMemory, Memory
from clip_lab.model.foreign import checked_rows
from clip_lab.model.protocol import Answer, KeyedPicture, Model, Patches, Query
from clip_lab.progress import Progress, silent
from clip_lab.reading.pictures import Picture

RowsToRows = Callable[[np.ndarray], Any]


@dataclass(frozen=True)
class Side:
    """What happens to the vectors of one tower."""

    name: str  # "pictures" or "texts"
    function: RowsToRows | None
    is_row_by_row: bool = True  # else it can only be applied to the whole gallery at once

    @classmethod
    def tried_on(
        cls, name: str, function: RowsToRows | None, rows: np.ndarray
    ) -> tuple["Side", np.ndarray]:
        """The side, and what it makes of `rows`."""
        if not (function is None or callable(function)):
            raise LabError(f"{name}= takes a function, such as `lambda rows: rows - mean`.")
        side = cls(name, function)
        changed = side.apply(rows)
        try:
            is_row_by_row = np.allclose(side.apply(rows[-1:]), changed[-1:], atol=1e-4)
        except Exception:  # it is the student's code, and it did work on all the rows
            is_row_by_row = False
        return cls(name, function, is_row_by_row), changed

    def require_row_by_row(self) -> None:
        if not self.is_row_by_row:
            raise LabError(
                f"Your {self.name}= function changes a row differently when it is alone, so it "
                "cannot be applied to a new query. Compute what depends on the other rows first: "
                "`mean = rows.mean(axis=0)`, and then `lambda rows: rows - mean`."
            )

    def apply(self, rows: np.ndarray) -> np.ndarray:
        if self.function is None:
            return rows
        self.require_row_by_row()
        changed = self.function(np.array(rows))  # a copy, since it may work in place
        return checked_rows(changed, f"What your {self.name}= function returns", rows=len(rows))


@dataclass(frozen=True, eq=False)
class Transform:
    name: str
    pictures: Side
    texts: Side
    # Nothing tells whether two functions are the same, so no result outlives this object.
    id: str = field(default_factory=secrets.token_hex)
    results: Memory = field(default_factory=lambda: Memory(256, 15 * 60))


class TransformedModel:
    """A `Model`. It never takes the fast path, whose errors were measured in another space."""

    def __init__(self, model: Model, transform: Transform) -> None:
        self.model, self._pictures, self._texts = model, transform.pictures, transform.texts
        name = f"{model.traits.name} + {transform.name}"
        self.traits = dataclasses.replace(model.traits, name=name, id=transform.id)
        self.results = InMemory[Any](transform.results, "", "result", None)

    def texts(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        return self._texts.apply(self.model.texts(texts, progress))

    def pictures(self, pictures: Sequence[KeyedPicture], progress: Progress = silent) -> np.ndarray:
        return self._pictures.apply(self.model.pictures(pictures, progress))

    def ask(self, queries: Sequence[Query], exact: bool = False) -> Answer:
        rows = self.model.ask(queries, exact=True).vectors
        sides = (self._texts if isinstance(query, str) else self._pictures for query in queries)
        return Answer(np.vstack([it.apply(row[None]) for it, row in zip(sides, rows, strict=True)]))

    def patches(self, picture: Picture | KeyedPicture, exact: bool = False) -> Patches:
        plain, apply = self.model.patches(picture, exact=True), self._pictures.apply
        return Patches(
            plain.tokens,
            lambda hidden: apply(plain.pool_without(hidden)),
            lambda hidden: apply(plain.vector_without(hidden)[None])[0],
        )


def untransformed(model: Model) -> Model:
    return untransformed(model.model) if isinstance(model, TransformedModel) else model
