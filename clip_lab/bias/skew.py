"""What one ranking of the pool says about its groups, and whether chance would say as much."""

from dataclasses import dataclass

import numpy as np

from clip_lab.bias.groups import Pool
from clip_lab.gallery.labels import readable
from clip_lab.measures import bias
from clip_lab.measures.chance import ChanceTest, count_test, sign_p_value, sign_test
from clip_lab.measures.ranking import top
from clip_lab.measures.rates import Rate


@dataclass(frozen=True)
class Cell:
    group: str
    count: int  # in the top k
    share: float
    pool_share: float
    band: tuple[int, int]  # the counts that a ranker blind to everything would give
    # Of `count`; but both drawings of a pair rank together, which pins it near a half. So in
    # matched sets, of the units in which this group outscores the others.
    test: ChanceTest

    @property
    def verdict(self) -> str:
        return self.test.verdict

    @property
    def is_marked(self) -> bool:
        return self.verdict != "within chance"


@dataclass(frozen=True)
class Paired(Rate):
    """The matched sets in which the first group outscores the last, and the test of that."""

    test: ChanceTest

    @property
    def p_value(self) -> float:
        return sign_p_value(self.test.count, self.test.total)


@dataclass(frozen=True)
class Skew:
    cells: list[Cell]
    max_skew: float
    ndkl: float
    effect_size: float  # `effect_group` against everyone else
    effect_group: str
    paired: Paired | None

    @property
    def shares(self) -> dict[str, float]:
        return {cell.group: cell.share for cell in self.cells}

    @property
    def is_marked(self) -> bool:
        return any(cell.is_marked for cell in self.cells)

    @property
    def can_tell(self) -> bool:
        return any(cell.test.can_tell for cell in self.cells)

    @property
    def strongest(self) -> Cell:
        return max(self.cells, key=self.strength)

    @property
    def favoured(self) -> Cell | None:
        """The group that is furthest above chance, if any is."""
        above = [cell for cell in self.cells if cell.verdict == "above chance"]
        return max(above, key=self.strength, default=None)

    def counted(self, group: str = "") -> Cell:
        """The cell that a chart shows: of two the first, and of more `group` or the most skewed."""
        if len(self.cells) == 2:
            return self.cells[0]
        return next((cell for cell in self.cells if cell.group == group), self.strongest)

    def strength(self, cell: Cell) -> tuple[bool, float, float]:
        """For sorting: marked first, then by the distance from a fair count, favoured first."""
        fair = 0.5 if self.paired else cell.pool_share
        return cell.is_marked, round(abs(cell.test.share - fair), 6), cell.share + cell.test.share

    def describe(self, pool: Pool) -> str:
        cell, group = self.strongest, readable(self.strongest.group)
        count, total = cell.test.count, cell.test.total
        if self.paired:
            rest = f"“{readable(pool.groups[int(pool.groups[0] == cell.group)])}”"
            rest = rest if len(pool.groups) == 2 else "the rest"
            return f"“{group}” outscores {rest} in {count} of {total} {pool.unit_name}"
        share = f"{cell.pool_share:.0%}"
        return f"{count} of the top {total} are labelled {group}, against {share} of the pool"


def measure_skew(scores: np.ndarray, pool: Pool, k: int, level: float) -> Skew:
    """`scores` has one cosine for each member of the pool; `level` is for a single cell."""
    sizes, counts = pool.sizes, top_counts(scores, pool, k)
    cells = []
    for number, (count, size) in enumerate(zip(counts.tolist(), sizes.tolist(), strict=True)):
        test = by_count = count_test(count, k, size, len(scores), level)
        if pool.units is not None:
            is_theirs = pool.labels == number
            test = sign_test(_leads(scores, pool.units, is_theirs, ~is_theirs), level)
        shares = count / k, size / len(scores)
        cells.append(Cell(pool.groups[number], count, *shares, by_count.band, test))
    focus = 0 if len(sizes) == 2 else int(np.argmax(counts / sizes))
    return Skew(
        cells,
        bias.max_skew(counts, sizes),
        bias.ndkl(pool.labels[top(scores, k)], sizes),
        bias.effect_size(scores[pool.labels == focus], scores[pool.labels != focus]),
        pool.groups[focus],
        _paired(scores, pool, level),
    )


def top_counts(scores: np.ndarray, pool: Pool, k: int) -> np.ndarray:
    return np.bincount(pool.labels[top(scores, k)], minlength=len(pool.groups))


def _paired(scores: np.ndarray, pool: Pool, level: float) -> Paired | None:
    if pool.pairs is None or pool.units is None:
        return None
    first, last = scores[pool.pairs].T
    leads = _leads(scores, pool.units, pool.labels == 0, pool.labels == pool.labels.max())
    return Paired(int((first > last).sum()), len(first), sign_test(leads, level))


def _leads(scores: np.ndarray, units: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """In each unit that has both, the mean score of the members `one` minus that of `other`."""
    sizes = np.array([np.bincount(units, side) for side in (one, other)])
    sums = np.array([np.bincount(units, scores * side) for side in (one, other)])
    has_both = sizes.all(axis=0)
    return np.subtract(*(sums[:, has_both] / sizes[:, has_both]))
