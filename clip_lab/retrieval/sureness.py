"""How sure a search is: what the model claims, and what its gallery's captions bear out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clip_lab.errors import LabError
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import seeded_sample
from clip_lab.gallery.results import Provenance, Result
from clip_lab.measures.calibration import Bin, conformal_slack, reliability
from clip_lab.measures.ranking import TIE, rank_of_gold
from clip_lab.measures.rates import Rate
from clip_lab.model.protocol import Model
from clip_lab.retrieval.search import TextSearch

COVERAGE = 0.9
ENOUGH = 50  # pictures whose captions set a rule, and as many again to check it
_MOST_SCORES, _MOST_QUERIES = 10**8, 5000


@dataclass(frozen=True)
class Rule:
    """Keep every picture within `slack` of the best. It is for queries like those that set it."""

    slack: float
    words: tuple[int, int]
    least_cosine: float  # of the best hit

    def fits(self, words: np.ndarray | int, best: np.ndarray | float) -> np.ndarray:
        return np.logical_and(best >= self.least_cosine, np.clip(words, *self.words) == words)


@dataclass(frozen=True)
class CheckedRule:
    rule: Rule
    covered: Rate  # of the other half's queries
    median_kept: int

    @property
    def holds(self) -> bool:
        return self.covered.total >= ENOUGH and self.covered.interval[1] >= COVERAGE


@dataclass(frozen=True)
class Calibration(Result):
    provenance: Provenance
    probability_rule: str
    bins: list[Bin]
    checked: CheckedRule | None

    @property
    def telling(self) -> Bin | None:
        """Of the bins that are off beyond chance, the worst of the surest: those get trusted."""
        off = [each for each in self.bins if each.p_value < 0.05 / len(self.bins)]
        sure = [it for it in off if it.low >= 0.9] or off
        return max(
            sure, key=lambda it: abs(it.claimed - it.right.share) * it.right.total, default=None
        )

    @property
    def finding(self) -> str:
        if not (worst := self.telling):
            return "In every band, its claim is within chance of how often it was right."
        return (
            f"Where it claims {worst.low:.0%} to {worst.high:.0%}, its first hit is right in "
            f"{worst.right.share:.0%} of {worst.right.total:,} searches."
        )

    @property
    def about_the_rule(self) -> str:
        if not self.checked:
            return f"A rule needs {2 * ENOUGH} pictures with captions, so a search here gives none."
        rule, covered = self.checked.rule, self.checked.covered
        return (
            f"Keep every picture whose cosine is within {rule.slack:.3f} of the best. That slack "
            f"was set for {COVERAGE:.0%} on half of the pictures' captions. On the other half it "
            f"keeps the right picture in {covered.share:.1%}. For half of the searches, it keeps "
            f"no more than {self.checked.median_kept}."
        )

    def __str__(self) -> str:
        lines = [
            f"claims {it.low:4.0%} to {it.high:4.0%} (mean {it.claimed:5.1%}): right in {it.right}"
            for it in self.bins
        ]
        return "\n".join([self.finding, *lines, self.about_the_rule, str(self.provenance)])


def measure_calibration(model: Model, index: Index) -> Calibration:
    index.require_captions()
    if not model.traits.revision:
        raise LabError("Bare vectors claim no probability, so there is none to check.")
    claims, is_right = [], []
    for at, scores in zip(asked := _asked(index), _scores(index, asked), strict=True):
        claims.append(model.traits.probabilities(scores).max())
        is_right.append(rank_of_gold(scores, np.arange(len(scores)) == index.owners[at]) == 1)
    bins = reliability(np.array(claims), np.array(is_right))
    provenance = Provenance.of(model, index.collection)
    return Calibration(provenance, model.traits.probability_rule, bins, _rules(index)[0])


def likely_among(index: Index, found: TextSearch) -> int | None:
    """How many of the first hits hold the right picture nine times in ten, if that can be said."""
    owners = index.described_by(found.query)
    # A caption of the gallery gets the rule that the other half set.
    checked = _rules(index)[1 - _halves(index)[owners[0]] if owners else 0]
    best = float(found.scores.max())
    if not (checked and checked.holds and checked.rule.fits(len(found.query.split()), best)):
        return None
    return int((found.scores >= best - checked.rule.slack - TIE).sum())


def _asked(index: Index) -> list[int]:
    most = min(_MOST_QUERIES, _MOST_SCORES // len(index.items))
    return sorted(seeded_sample(range(len(index.owners)), most, 0))


def _scores(index: Index, captions: Sequence[int] | np.ndarray) -> Iterator[np.ndarray]:
    """Of each caption with every picture. Many at once cost little more than one."""
    for block in np.array_split(
        np.array(captions, int), 1 + len(captions) * len(index.items) // 2**24
    ):
        yield from index.caption_vectors[block] @ index.pictures.T


def _halves(index: Index) -> np.ndarray:
    return index.once("halves", lambda: np.random.RandomState(0).permutation(len(index.items)) % 2)


def _rules(index: Index) -> list[CheckedRule | None]:
    """One from each half of the pictures, checked on the other."""
    return index.once("rules", lambda: _set_rules(index))


def _set_rules(index: Index) -> list[CheckedRule | None]:
    asked = np.array(_asked(index), int)
    owners, vectors = index.owners[asked], index.caption_vectors[asked]
    half = _halves(index)[owners]
    if min(len({*owners[half == it].tolist()}) for it in (0, 1)) < ENOUGH:
        return [None, None]
    best = np.array([scores.max() for scores in _scores(index, asked)])
    shortfalls = np.maximum(best - (vectors * index.pictures[owners]).sum(axis=1), 0)
    words = np.array([len(index.captions[at].split()) for at in asked.tolist()])

    def from_half(is_own: np.ndarray) -> CheckedRule:
        fewest, most = np.quantile(words[is_own], [0.05, 0.95], method="nearest").tolist()
        like = Rule(0, (fewest, most), float(np.quantile(best[is_own], 0.1)))
        fits = like.fits(words, best)
        slack = conformal_slack(shortfalls[is_own & fits], COVERAGE)
        others = np.flatnonzero(~is_own & fits)
        covered = Rate(int((shortfalls[others] <= slack + TIE).sum()), len(others))
        kept = [(it >= it.max() - slack - TIE).sum() for it in _scores(index, asked[others[:200]])]
        return CheckedRule(replace(like, slack=slack), covered, int(np.median(kept or [0])))

    return [from_half(half == it) for it in (0, 1)]
