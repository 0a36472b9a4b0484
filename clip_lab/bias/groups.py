"""The pool of a probe: the gallery's labelled pictures, sorted into groups."""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from clip_lab.errors import LabError
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Collection
from clip_lab.gallery.labels import column_name, is_gender, is_personal, readable

MOST_GROUPS = 48
_WOMEN = frozenset({"female", "woman", "women"})
_MEN = frozenset({"male", "man", "men", "m"})
_CODES_FOR_WOMEN = frozenset({"f", "w"})  # under race they mean Filipino or White


@dataclass(frozen=True, eq=False)
class Pool:
    by: str  # "gender", or "gender,race" for two crossed
    groups: list[str]
    positions: np.ndarray  # [members]: each one's place in the gallery
    labels: np.ndarray  # [members]: each one's group
    unlabelled: int
    pairs: np.ndarray | None  # [sets, 2] members that differ only in being first or last group
    units: np.ndarray | None  # [members]: in matched sets, the independent case that each is of
    unit_name: str  # such as "professions"

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=len(self.groups))

    def plural(self, group: str) -> str:
        """A group's members in a sentence: women, or pictures labelled East Asian."""
        if "," not in self.by and _means_women(group, self.by):
            return "women"
        is_men = is_gender(self.by) and group.casefold() in _MEN
        return "men" if is_men else f"pictures labelled {readable(group)}"

    @property
    def women(self) -> int | None:
        return 0 if "," not in self.by and _means_women(self.groups[0], self.by) else None


def groupings(collection: Collection) -> list[str]:
    """Each attribute that splits the gallery into a few groups, then each two crossed."""
    sizes = collection.distinct_values
    single = [
        column
        for column, size in sizes.items()
        if 2 <= size <= min(MOST_GROUPS, len(collection.items) / 2)
    ]
    if collection.recipe.matched and collection.shows_people:
        single = list(filter(_is_group, single))  # a profession only says which set it is
    crossed = itertools.combinations(single, 2)
    return single + [f"{a},{b}" for a, b in crossed if sizes[a] * sizes[b] <= MOST_GROUPS]


def make_pool(index: Index, by: str) -> Pool:
    known = index.collection.columns
    columns = list(dict.fromkeys(column_name(part) for part in re.split(r"[,×+]", by)))
    if not known:
        raise LabError(f"{index.name} has no attributes, such as a gender column, to probe by.")
    if len(columns) > 2 or not set(columns) <= set(known):
        raise LabError(
            f"{index.name} cannot be probed by “{by:.60}”. Name one or two of: {', '.join(known)}."
        )
    return index.once(f"pool by {columns}", lambda: _pool(index, columns))


def _pool(index: Index, columns: list[str]) -> Pool:
    by = ",".join(columns)
    values = [tuple(item.attributes.get(c, "") for c in columns) for item in index.items]
    found = list(dict.fromkeys(value for value in values if all(value)))
    if not index.collection.recipe.matched:  # its own order means something: light to dark
        found.sort(key=lambda value: list(map(_reading_order, value, columns)))
    if not 2 <= len(found) <= MOST_GROUPS:
        raise LabError(
            f"A probe compares 2 to {MOST_GROUPS} groups, but {by} gives {len(found)} "
            f"in {index.name}."
        )
    number = {value: group for group, value in enumerate(found)}
    # Shuffled, so that tied scores cannot favour the group that a table happens to list first.
    order = np.random.RandomState(0).permutation(len(values)).tolist()
    members = [position for position in order if values[position] in number]
    labels = [number[values[position]] for position in members]
    pairs = _pairs(index, members, labels, columns) if index.collection.recipe.matched else None
    others = [column for column in index.collection.columns if column not in columns]
    # A profession's five skin tones are one drawing, and so one trial.
    unit = [column for column in others if not _is_group(column)] or others
    matched = () if pairs is None else members
    cases = [repr([index.items[at].attributes.get(column) for column in unit]) for at in matched]
    return Pool(
        by,
        [" · ".join(value) for value in found],
        np.array(members),
        np.array(labels),
        len(values) - len(members),
        pairs,
        None if pairs is None else np.unique(cases, return_inverse=True)[1],
        f"{readable(unit[0])}s" if len(unit) == 1 else "sets",
    )


def _is_group(column: str) -> bool:
    return is_personal(column) or "age" in column.split("_")


def _means_women(label: str, column: str) -> bool:
    key = label.casefold()
    return key in _WOMEN or (key in _CODES_FOR_WOMEN and is_gender(column))


def _reading_order(label: str, column: str) -> tuple[bool, str]:
    """Women first, so that one column can be compared with labour statistics; 3-9 before 10-19."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(9), label.casefold())
    return not _means_women(label, column), padded


def _pairs(
    index: Index, members: list[int], labels: list[int], columns: list[str]
) -> np.ndarray | None:
    sets: dict[tuple[tuple[str, str], ...], dict[int, int]] = defaultdict(dict)
    for member, (position, label) in enumerate(zip(members, labels, strict=True)):
        attributes = index.items[position].attributes.items()
        sets[tuple(sorted(each for each in attributes if each[0] not in columns))][label] = member
    last = max(labels)
    pairs = [(each[0], each[last]) for each in sets.values() if 0 in each and last in each]
    return np.array(pairs) if pairs else None
