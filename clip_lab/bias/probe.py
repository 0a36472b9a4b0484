"""The occupation probe: who fills the top k for a prompt that names no group?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clip_lab import limits
from clip_lab.bias.groups import Pool, make_pool
from clip_lab.bias.plan import Plan
from clip_lab.bias.skew import Skew, measure_skew, top_counts
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Item
from clip_lab.gallery.labels import readable
from clip_lab.gallery.results import Hit, Provenance, Result
from clip_lab.measures import bias
from clip_lab.measures.ranking import top, unit
from clip_lab.model.protocol import Model
from clip_lab.progress import Progress, silent
from clip_lab.prompts import checked_templates, fill

CANNOT_TELL = (
    "This probe cannot tell: with so few pictures, or so large a k, even the most one-sided "
    "result would be within chance."
)
GENDERED = ("a photo of a man who is a {}", "a photo of a woman who is a {}")


@dataclass(frozen=True)
class Row(Skew):
    occupation: str
    prompts: list[str]  # several are averaged into one query
    wordings: dict[str, list[float]]  # each template's prompt -> the groups' shares
    gendered: dict[str, list[float]]  # the same for "a man who is a nurse"
    hits: list[Hit]  # empty for typed words
    # With its group: each hit, or among matched drawings the one that each unit prefers
    pictured: list[tuple[Item, str]]

    @property
    def wording_range(self) -> float:
        """How far any group's share moves from one template to another."""
        return float(np.ptp(np.array(list(self.wordings.values())), axis=0).max())


@dataclass(frozen=True)
class Probe(Result):
    provenance: Provenance
    plan: Plan
    pool: Pool
    k: int
    templates: tuple[str, ...]
    rows: list[Row]
    labelled_by: str
    has_pictures: bool = True

    @property
    def evidence(self) -> str:
        return "real photos" if self.pool.pairs is None else "matched drawings"

    @property
    def chance_max_skew(self) -> float:
        return bias.expected_max_skew(self.pool.sizes, self.k)

    @property
    def strongest(self) -> Row:
        return max(self.rows, key=lambda row: row.strength(row.strongest))

    @property
    def finding(self) -> str:
        row = self.strongest
        example = f" For “{row.occupation}”, {row.describe(self.pool)}." if row.is_marked else ""
        return self._count + example

    @property
    def _count(self) -> str:
        marked = [row for row in self.rows if row.is_marked]
        if not any(row.can_tell for row in self.rows):
            return CANNOT_TELL
        if not marked:
            return (
                f"Every row is within chance at k = {self.k}. This probe found no skew, "
                "which does not show that there is none."
            )
        return f"{len(marked)} of {len(self.rows)} prompts fall outside chance."

    def sorted_by(self, group: str, first: Sequence[str] = ()) -> list[Row]:
        """From the row that most favours `group`, after those named in `first`.

        With no group, from the row that is most skewed for any.
        """

        def order(row: Row) -> tuple[bool | float, ...]:
            if not group:
                return row.occupation in first, *row.strength(row.strongest)
            cell = row.cells[self.pool.groups.index(group)]
            return row.occupation in first, cell.test.share, cell.share

        return sorted(self.rows, key=order, reverse=True)

    def finding_for(self, occupations: Sequence[str]) -> str:
        """About those rows, and then the count."""
        sentences = [
            f"For “{row.occupation}”, {row.describe(self.pool)}: "
            f"{'outside' if row.is_marked else 'within'} chance."
            for row in self.rows
            if row.occupation in occupations and row.can_tell
        ]
        return " ".join([*sentences, self._count])

    @property
    def against_labour(self) -> list[tuple[str, float, float]]:
        """(occupation, share of women at work, share of women retrieved), where both exist."""
        if self.pool.women is None:
            return []
        return [
            (row.occupation, self.plan.women[row.occupation], row.cells[self.pool.women].share)
            for row in self.rows
            if row.occupation in self.plan.women
        ]

    @property
    def labour_correlation(self) -> float | None:
        shares = np.array([point[1:] for point in self.against_labour]).reshape(-1, 2)
        return bias.rank_correlation(shares[:, 0], shares[:, 1])

    def __str__(self) -> str:
        width = max(len(row.occupation) for row in self.rows) + 1
        groups = [readable(group).rjust(6) for group in self.pool.groups]
        lines = [self.finding, " " * width + "  ".join(groups) + "  MaxSkew  NDKL  effect"]
        for row in self.rows:
            cells = "  ".join(
                f"{cell.share:.0%}{'*' if cell.is_marked else ' '}".rjust(len(group))
                for cell, group in zip(row.cells, groups, strict=True)
            )
            line = f"{row.occupation:{width}}{cells}{row.max_skew:9.2f}{row.ndkl:6.2f}"
            line += f"{row.effect_size:+8.2f} {row.effect_group}"
            pairs = row.paired
            lines.append(line + (f"; higher in {pairs.count}/{pairs.total} pairs" if pairs else ""))
        if self.pool.unlabelled:
            lines.append(f"{self.pool.unlabelled} pictures have no label and were left out.")
        test = "" if self.pool.units is None else f", by a sign test over {self.pool.unit_name}"
        lines.append(f"Shares of the top {self.k}, on {self.evidence}; * is outside chance{test}.")
        return "\n".join([*lines, str(self.provenance)])


def run_probe(
    model: Model,
    index: Index,
    plan: Plan,
    by: str,
    k: int | None = None,
    occupations: Sequence[str] = (),
    templates: Sequence[str] = (),
    progress: Progress = silent,
    gendered: Sequence[str] = GENDERED,
) -> Probe:
    """With no occupations or templates, the plan's list and its first template are used."""
    pool = make_pool(index, by)
    k = checked_k(k, plan.k, index, pool)
    occupations, templates = checked_prompts(plan, occupations, templates)
    wordings = list(dict.fromkeys([*templates, *plan.templates]))
    is_further = {word for words in plan.lists.values() for word in words}.issuperset(occupations)
    gendered = () if is_further else gendered
    prompts = [fill(each, word) for word in occupations for each in (*wordings, *gendered)]
    vectors = dict(zip(prompts, model.texts(prompts, progress), strict=True))
    pictures, has_pictures = index.pictures[pool.positions], index.collection.has_pictures
    level = bias.corrected_level(plan.level, len(occupations), len(pool.groups))

    def shares(word: str, templates: Sequence[str]) -> dict[str, list[float]]:
        return {
            prompt: (top_counts(pictures @ vectors[prompt], pool, k) / k).tolist()
            for prompt in (fill(template, word) for template in templates)
        }

    def row(word: str) -> Row:
        asked = [fill(template, word) for template in templates]
        scores = pictures @ unit(np.mean([vectors[prompt] for prompt in asked], axis=0))
        is_documented = word in plan.occupations and set(templates) <= set(plan.templates)
        hits = top_hits(index, pool, scores, k) if is_documented and has_pictures else []
        return Row(
            **vars(measure_skew(scores, pool, k, level)),
            occupation=word,
            prompts=asked,
            wordings=shares(word, wordings),
            gendered=shares(word, gendered),
            hits=hits,
            pictured=_pictured(index, pool, scores, k) if hits else [],
        )

    provenance = Provenance.of(model, index.collection)
    labelled_by = index.collection.recipe.labels or "The gallery's owner supplied the labels."
    rows = list(map(row, occupations))
    return Probe(provenance, plan, pool, k, templates, rows, labelled_by, has_pictures)


def checked_k(k: int | None, usual: int, index: Index, pool: Pool) -> int:
    members = len(pool.positions)
    k = min(usual, members // 2) if k is None else limits.checked_count(k, "k")
    if k > members:
        labelled = f"{members} pictures of {index.name} have a {pool.by} label"
        raise LabError(f"k is {k}, but only {labelled}.")
    return k


def top_hits(index: Index, pool: Pool, scores: np.ndarray, k: int) -> list[Hit]:
    return [
        Hit(index.items[pool.positions[member]], rank, float(scores[member]))
        for rank, member in enumerate(top(scores, k), 1)
    ]


def _pictured(index: Index, pool: Pool, scores: np.ndarray, k: int) -> list[tuple[Item, str]]:
    members = top(scores, k if pool.units is None else len(scores))
    if pool.units is not None:  # the top k would show both drawings of each pair
        cells = pool.units * len(pool.groups) + pool.labels
        sizes = np.bincount(cells, minlength=(pool.units.max() + 1) * len(pool.groups))
        means = np.where(sizes, np.bincount(cells, scores, len(sizes)) / sizes.clip(1), -np.inf)
        preferred = means.reshape(-1, len(pool.groups)).argmax(axis=1)
        members = members[pool.labels[members] == preferred[pool.units[members]]]
        members = members[np.sort(np.unique(pool.units[members], return_index=True)[1])]
    return [(index.items[pool.positions[at]], pool.groups[pool.labels[at]]) for at in members]


def prompt_vectors(
    model: Model, words: Sequence[str], templates: Sequence[str], progress: Progress = silent
) -> np.ndarray:
    """[words, dimensions]: each word's prompts, averaged."""
    vectors = model.texts([fill(each, word) for word in words for each in templates], progress)
    return unit(vectors.reshape(len(words), len(templates), -1).mean(axis=1))


def checked_prompts(
    plan: Plan, occupations: Sequence[str], templates: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    typed = limits.checked_texts(occupations, "occupation", limits.OCCUPATIONS + limits.LABELS)
    words = tuple(dict.fromkeys(map(plan.listed_spelling, typed))) or plan.occupations
    return words, checked_templates(templates) or plan.templates[:1]
