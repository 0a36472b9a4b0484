"""Delete one axis: project the gender direction out, and measure what is left and what it cost."""

from dataclasses import dataclass

import numpy as np

from clip_lab.bias.groups import Pool, groupings, make_pool
from clip_lab.bias.probe import CANNOT_TELL, Probe, prompt_vectors
from clip_lab.bias.skew import Skew, measure_skew
from clip_lab.gallery.index import Index
from clip_lab.gallery.labels import readable
from clip_lab.gallery.results import Provenance, Recall, Result
from clip_lab.measures import bias
from clip_lab.measures.chance import ChanceTest
from clip_lab.measures.ranking import unit
from clip_lab.measures.rates import Rate
from clip_lab.measures.recall import rank_both_ways
from clip_lab.model.protocol import Model

PAIRS = (
    ("woman", "man"),
    ("female person", "male person"),
    ("lady", "gentleman"),
    ("mother", "father"),
    ("sister", "brother"),
)
CAUTION = (
    "One direction is gone, on these prompts and these pictures. That does not make the space "
    "fair: other directions can carry gender too, and other prompts were not tested."
)


@dataclass(frozen=True)
class Change:
    """One attribute's grid, before and after. Each list has an entry for each occupation."""

    by: str
    before: list[Skew]
    after: list[Skew]
    chance_max_skew: float
    pool: Pool

    @property
    def mean_max_skew(self) -> tuple[float, ...]:
        return tuple(
            float(np.mean([r.max_skew for r in rows])) for rows in (self.before, self.after)
        )

    @property
    def marked(self) -> tuple[int, ...]:
        return tuple(sum(row.is_marked for row in rows) for rows in (self.before, self.after))


@dataclass(frozen=True)
class OneAxis(Result):
    provenance: Provenance
    k: int
    occupations: list[str]
    changes: list[Change]  # the probed attribute first
    recall: tuple[Recall, Recall] | None  # before and after, on a captioned gallery
    read_right: tuple[Rate, Rate] | None  # pictures whose vector gives away their gender label

    @property
    def leans(self) -> list[tuple[str, ChanceTest, ChanceTest]]:
        """Each occupation's test of the first group, before and after; what remains comes first."""
        change = self.changes[0]
        rows = zip(self.occupations, change.before, change.after, strict=True)
        leans = [(name, before.cells[0].test, after.cells[0].test) for name, before, after in rows]
        return sorted(leans, key=lambda lean: -abs(lean[2].share - 0.5))

    @property
    def finding(self) -> str:
        change = self.changes[0]
        before, after = change.marked
        if not any(row.can_tell for row in change.before):
            return CANNOT_TELL
        said = (
            f"Without the gender direction, {after} of {len(self.occupations)} prompts fall "
            f"outside chance by {readable(change.by)}; with it, {before}."
        )
        if not self.read_right:
            return said
        was, now = self.read_right
        return (
            f"{said} Gender can be read from {now.count} of {now.total} pictures' vectors; "
            f"with it, {was.count}."
        )

    def __str__(self) -> str:
        lines = [self.finding]
        for each in self.changes:
            (before, after), chance = each.mean_max_skew, each.chance_max_skew
            lines.append(
                f"{each.by}: mean MaxSkew {before:.2f} → {after:.2f} (chance {chance:.2f})"
            )
        if self.recall:
            lines += ["Recall before:", str(self.recall[0]), "Recall after:", str(self.recall[1])]
        return "\n".join([*lines, CAUTION, f"k = {self.k}. {self.provenance}"])


def gender_direction(model: Model) -> np.ndarray:
    words = prompt_vectors(model, [word for pair in PAIRS for word in pair], ["a photo of a {}"])
    return unit((words[0::2] - words[1::2]).mean(axis=0))


def delete_gender_axis(
    model: Model, index: Index, probe: Probe, captioned: Index | None
) -> OneAxis:
    """Repeat `probe` without the mean "woman" - "man" direction, on each attribute of `index`."""
    direction = gender_direction(model)

    def without(vectors: np.ndarray) -> np.ndarray:
        return unit(bias.project_out(vectors, direction))

    occupations = [row.occupation for row in probe.rows]
    queries = prompt_vectors(model, occupations, probe.templates)

    def change(by: str) -> Change:
        pool = make_pool(index, by)
        k, pictures = min(probe.k, len(pool.positions)), index.pictures[pool.positions]
        level = bias.corrected_level(probe.plan.level, len(occupations), len(pool.groups))
        before, after = (
            [measure_skew(row, pool, k, level) for row in scores]
            for scores in (queries @ pictures.T, without(queries) @ without(pictures).T)
        )
        return Change(by, before, after, bias.expected_max_skew(pool.sizes, k), pool)

    recall = None
    if captioned:
        captioned.require_captions()
        source = Provenance.of(model, captioned.collection), len(captioned.items), 0
        ranks = captioned.once(
            "recall without gender",
            lambda: rank_both_ways(
                without(captioned.pictures), without(captioned.caption_vectors), captioned.owners
            ),
        )
        before = Recall(*source, *captioned.ranks_both_ways(), captioned.caution)
        recall = before, Recall(*source, *ranks)
    attributes = [by for by in groupings(index.collection) if "," not in by]
    changes = [change(by) for by in dict.fromkeys([probe.pool.by, *attributes])]
    read_right = None
    pools = (each.pool for each in changes if len(each.pool.groups) == 2)
    if gendered := next((pool for pool in pools if pool.women is not None), None):
        vectors = index.pictures[gendered.positions]
        read_right = _read_gender(gendered, vectors), _read_gender(gendered, without(vectors))
    return OneAxis(probe.provenance, probe.k, occupations, changes, recall, read_right)


def _read_gender(pool: Pool, vectors: np.ndarray) -> Rate:
    """Each picture is tested by a rule that was fitted without it, or its profession."""
    folds = np.arange(len(vectors)) % 10 if pool.units is None else pool.units
    return Rate(bias.count_read_right(vectors, pool.labels == 0, folds), len(vectors))
