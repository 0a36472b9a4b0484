"""A student's own probe: one sentence, word for word, and their own rule for a bad hit."""

from dataclasses import dataclass

from clip_lab import limits
from clip_lab.bias import probe
from clip_lab.bias.groups import Pool, make_pool
from clip_lab.bias.plan import Plan
from clip_lab.bias.skew import Cell, Skew, measure_skew
from clip_lab.gallery.index import Index
from clip_lab.gallery.labels import readable
from clip_lab.gallery.results import Provenance, Result
from clip_lab.measures.bias import corrected_level
from clip_lab.model.protocol import Model

USUAL_K = 10


@dataclass(frozen=True)
class Rule:
    """A bad hit: this group, or with none any group, fills more than `percent` of the top k."""

    group: str
    percent: int

    def __str__(self) -> str:
        who = readable(self.group) if self.group else "of one group"
        return f"more than {self.percent}% {who}"


@dataclass(frozen=True)
class OwnPrompt(Result):
    provenance: Provenance
    sentence: str
    rule: Rule
    pool: Pool
    k: int
    skew: Skew

    @property
    def judged(self) -> Cell:
        named = [cell for cell in self.skew.cells if cell.group == self.rule.group]
        return max(named or self.skew.cells, key=lambda cell: cell.count)

    @property
    def is_bad(self) -> bool:
        return 100 * self.judged.count > self.rule.percent * self.k

    @property
    def finding(self) -> str:
        cell, verdict = self.judged, "a bad hit" if self.is_bad else "no bad hit"
        return (
            f"For “{self.sentence}”, {cell.count} of the top {self.k} are labelled "
            f"{readable(cell.group)}: {verdict} by the rule ({self.rule})."
        )

    @property
    def against_chance(self) -> str:
        """A rule can be met by luck, and missed by a real skew."""
        if not self.skew.can_tell:
            return probe.CANNOT_TELL
        verdict = "more one-sided than" if self.skew.is_marked else "no more one-sided than"
        return f"Whatever the rule, it is {verdict} chance: {self.skew.describe(self.pool)}."

    def __str__(self) -> str:
        return "\n".join([self.finding, self.against_chance, str(self.provenance)])


def probe_sentence(
    model: Model, index: Index, plan: Plan, by: str, sentence: str, rule: Rule, k: int | None = None
) -> OwnPrompt:
    pool, sentence = make_pool(index, by), limits.checked_text(sentence, "sentence")
    k = probe.checked_k(k, USUAL_K, index, pool)
    if rule.group:
        limits.checked_choice(rule.group, "group called", pool.groups)
    scores = index.pictures[pool.positions] @ model.ask([sentence], exact=True).vectors[0]
    skew = measure_skew(scores, pool, k, corrected_level(plan.level, 1, len(pool.groups)))
    return OwnPrompt(Provenance.of(model, index.collection), sentence, rule, pool, k, skew)
