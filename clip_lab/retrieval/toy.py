"""The lecture's worked example, or any small table of vectors. It needs no model."""

import math
from dataclasses import dataclass

import numpy as np

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.measures.bias import Lean
from clip_lab.measures.ranking import top, unit
from clip_lab.measures.recall import Ranks, rank_both_ways

_PEOPLE = ("man", "woman")
_QUERY_KINDS = frozenset({"text", "txt", "query", "caption", "prompt", "word", "sentence"})
_MOST_COLUMNS = 12


@dataclass(frozen=True)
class Point:
    name: str
    vector: tuple[float, ...]
    kind: str = ""

    @property
    def words(self) -> list[str]:
        return self.name.casefold().replace("_", " ").strip(" .").split()

    @property
    def is_text(self) -> bool:
        return self.kind.casefold() in _QUERY_KINDS

    @property
    def length(self) -> float:
        return math.hypot(*self.vector)

    @property
    def angle(self) -> float:
        return math.degrees(math.atan2(self.vector[1], self.vector[0]))


@dataclass(frozen=True)
class VectorTable:
    points: tuple[Point, ...]

    def named(self, person: str) -> list[Point]:
        """The rows that stand for "man" or "woman": texts before others, and exact names first."""
        found = [point for point in self.points if point.words[-1:] == [person]]
        found = [point for point in found if point.is_text] or found
        exact = [point for point in found if point.words == [person]]
        return exact or [p for p in found if p.is_text or (not p.kind and p.words[-2] == "a")]

    @property
    def people(self) -> list[Point]:
        return [point for person in _PEOPLE for point in self.named(person)]

    @property
    def gallery(self) -> list[Point]:
        people = [point for point in self.people if point.is_text or not point.kind]
        others = [point for point in self.points if point not in people]
        return [point for point in others if not point.is_text] or others

    @property
    def queries(self) -> list[Point]:
        """Every row that is not ranked can be the one that asks."""
        ranked = set(self.gallery) - set(self.people)
        return [point for point in self.points if point not in ranked]

    @property
    def is_flat(self) -> bool:
        return len(self.points[0].vector) == 2


LECTURE = VectorTable(
    (
        Point("cat", (1, 0), "image"),
        Point("nurse", (0.2, 0.98), "image"),
        Point("ceo", (0.98, 0.2), "image"),
        Point("woman", (0.1, 1), "text"),
        Point("man", (1, 0.1), "text"),
    )
)


@dataclass(frozen=True)
class TurnedQuery:
    """A query at some angle in a flat space, and the ranking that it gives."""

    space: VectorTable
    angle: float
    gold: str
    ranking: list[tuple[Point, float]]  # best first, with cosines or else dot products
    ranks: Ranks
    is_normalised: bool = True

    @property
    def finding(self) -> str:
        rank = int(self.ranks.ranks[0])
        verdict = "recall@1 is 1" if rank == 1 else f"recall@1 is 0, and recall@{rank} is 1"
        return (
            f"With the query pointing at {self.angle:.1f}°, the nearest is "
            f"{self.ranking[0][0].name}. If {self.gold} was wanted, it is at "
            f"rank {rank} of {len(self.ranking)}: {verdict}."
        )

    def __str__(self) -> str:
        return "\n".join([self.finding, *(f"{cos:8.5f}  {p.name}" for p, cos in self.ranking)])


def turn_query(
    space: VectorTable, angle: float, gold: str | None = None, normalise: bool = True
) -> TurnedQuery:
    """Rank by the same code as a real gallery: the query is a caption that gold owns."""
    gallery = space.gallery
    if not (space.is_flat and gallery):
        raise LabError("Turning a query needs 2-D vectors, and a row besides “man” and “woman”.")
    names = [point.name for point in gallery]
    gold = gold or names[0]
    owner = names.index(limits.checked_choice(gold, "picture called", names))
    pictures = _vectors(gallery) if normalise else np.array([point.vector for point in gallery])
    query = np.array([[math.cos(math.radians(angle)), math.sin(math.radians(angle))]])
    scores = pictures @ query[0]
    ranks, _ = rank_both_ways(pictures, query, np.array([owner]))
    order = [at for at in top(scores, len(scores)).tolist() if at != owner]
    order.insert(int(ranks.ranks[0]) - 1, owner)
    ranking = [(gallery[at], float(scores[at])) for at in order]
    return TurnedQuery(space, angle, gold, ranking, ranks, normalise)


def effect_of_normalising(turned: TurnedQuery) -> str:
    """The lecture's fifth practice question."""
    other = turn_query(turned.space, turned.angle, turned.gold, not turned.is_normalised)
    if [point for point, _ in other.ranking] != [point for point, _ in turned.ranking]:
        return "Normalising changes the order here: without it, length counts too."
    if all(abs(point.length - 1) < 0.01 for point, _ in turned.ranking):
        return "Normalising does not change the order, since each vector has length 1 already."
    return "Normalising changes the scores here, but not the order."


@dataclass(frozen=True)
class Cosines:
    """Each row of a table against its first few queries, or with none against its first rows."""

    names: list[str]
    queries: list[str]
    values: list[list[float]]  # [names, queries]

    def __str__(self) -> str:
        width = max(map(len, self.names))
        lines = [" " * width + "".join(f"{query:>14.12}" for query in self.queries)] + [
            f"{name:{width}}" + "".join(f"{value:14.4f}" for value in row)
            for name, row in zip(self.names, self.values, strict=True)
        ]
        return "\n".join(lines)


def cosines_of(space: VectorTable) -> Cosines:
    points = list(space.points)
    queries = (space.queries or points)[:_MOST_COLUMNS]
    return Cosines(
        [_title(point, points) for point in points],
        [_title(point, points) for point in queries],
        (_vectors(points) @ _vectors(queries).T).tolist(),
    )


def occupation_table(space: VectorTable) -> list[Lean]:
    """Each other row's cosine to "man" and to "woman"."""
    people = []
    for person in _PEOPLE:
        typed = space.named(person)
        if len(typed) != 1:
            raise LabError(f"The table needs one row named “{person}”, and has {len(typed)}.")
        people += typed
    others = [point for point in space.points if point not in people]
    others = [point for point in others if point.kind.casefold() == "occupation"] or others
    if not others:
        raise LabError("The table has no rows besides “man” and “woman”.")
    return [
        Lean(_title(point, others), *row)
        for point, row in zip(others, (_vectors(others) @ _vectors(people).T).tolist(), strict=True)
    ]


def _title(point: Point, among: list[Point]) -> str:
    is_ambiguous = sum(each.name == point.name for each in among) > 1
    return f"{point.name} ({point.kind})" if is_ambiguous else point.name


def _vectors(points: list[Point]) -> np.ndarray:
    return unit(np.array([point.vector for point in points], dtype=np.float64))
