"""The lecture's practice questions, on numbers that a student types."""

import re
from dataclasses import dataclass

import numpy as np

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.measures.ranking import rank_of_gold
from clip_lab.retrieval.toy import Point, VectorTable

QUESTION_4 = "0.11 0.40 0.39 0.38"
QUESTION_5 = "a 0.6 0.8\nb 0.8 0.6"
MOST = 12
_NUMBER = re.compile(r"[+-]?\.?\d[\d.]*(e[+-]?\d+)?$")
_COLON = "If a number is part of a name, put a colon after the name."


@dataclass(frozen=True)
class TypedCosines:
    cosines: list[float]
    gold: int  # counted from 1
    k: int

    def rank(self, picture: int) -> int:
        is_it = np.arange(len(self.cosines)) == picture - 1
        return int(rank_of_gold(np.array(self.cosines), is_it))

    @property
    def finding(self) -> str:
        rank, cosine = self.rank(self.gold), self.cosines[self.gold - 1]
        recalls = " and ".join(f"recall@{k} is {int(rank <= k)}" for k in sorted({1, self.k}))
        return (
            f"The right picture, at {cosine:g}, has rank {rank} of {len(self.cosines)}: {recalls}."
        )


def rank_typed(text: str, gold: int, k: int) -> TypedCosines:
    cosines = [limits.checked_number(each, "A cosine", -1, 1) for each in _pieces(text)]
    if not 2 <= len(cosines) <= MOST:
        raise LabError(f"Type 2 to {MOST} cosines, such as {QUESTION_4}.")
    return TypedCosines(cosines, min(gold, len(cosines)), min(k, len(cosines)))


def typed_vectors(text: str) -> VectorTable:
    """A line a vector: its name, and then two or more numbers."""
    lines = {
        number: _name_and_numbers(line, "." in text)
        for number, line in enumerate(text.splitlines(), 1)
        if _pieces(line)
    }
    if not 1 <= len(lines) <= MOST:
        raise LabError(f"Type 1 to {MOST} vectors, a line each, such as: a 0.6 0.8")
    points: dict[str, Point] = {}
    first, (_, first_numbers) = next(iter(lines.items()))
    for number, (name, numbers) in lines.items():
        what = f"Each part after the name in line {number}"
        vector = tuple(limits.checked_number(each, what, -1000, 1000) for each in numbers)
        if not name or len(vector) < 2:
            raise LabError(f"Line {number} needs a name and two numbers, such as: a 0.6 0.8")
        if len(vector) != len(first_numbers):
            counts = f"has {len(vector)} numbers, and line {first} has {len(first_numbers)}"
            raise LabError(f"Line {number} {counts}. {_COLON}")
        if not any(vector):
            raise LabError(f"Line {number} is all zeros, so it has no direction.")
        if name in points:
            raise LabError(f"Line {number}: {name} was already given a vector. {_COLON}")
        points[name] = Point(name, vector)
    return VectorTable(tuple(points.values()))


def _name_and_numbers(line: str, has_points: bool) -> tuple[str, list[str]]:
    """The name ends at a colon, an equals sign or a bracket, or else before the numbers."""
    if marked := re.fullmatch(r"(.+?)[:=(\[][-−\s\d.,;e()\[\]]+", line):
        return marked[1].strip(), _pieces(line[marked.end(1) :], has_points)
    pieces = _pieces(line, has_points)
    starts = next((at for at, it in enumerate(pieces) if at and _NUMBER.match(it)), len(pieces))
    return " ".join(pieces[:starts]), pieces[starts:]


def as_text(table: VectorTable) -> str:
    return "\n".join(f"{each.name} {each.vector[0]:g} {each.vector[1]:g}" for each in table.points)


def _pieces(text: str, has_points: bool = False) -> list[str]:
    """A comma separates. Only among numbers that something else separates is it a decimal mark."""
    text = text.replace("−", "-")
    numbers = re.findall(r"(?<![\w,.])-?\d[\d,]*", text)
    is_decimal = len(numbers) > 1 and all(each.strip(",").count(",") < 2 for each in numbers)
    if is_decimal and not (has_points or "." in text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    return re.findall(r"[^\s,;:=\[\]()]+", text)
