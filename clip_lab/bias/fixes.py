"""Five ways to take a skew out of a search, each with what it leaves and what it costs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from clip_lab.bias.groups import Pool, groupings, make_pool
from clip_lab.bias.one_axis import gender_direction
from clip_lab.bias.probe import CANNOT_TELL, Probe, prompt_vectors
from clip_lab.bias.skew import measure_skew
from clip_lab.bias.splits import Split, part_of_pool, trials_of
from clip_lab.gallery.derived import part_of_index
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import seeded_sample
from clip_lab.gallery.labels import is_gender, is_personal, readable
from clip_lab.gallery.results import Provenance, Result
from clip_lab.measures import bias, erasure
from clip_lab.measures.chance import count_test
from clip_lab.measures.ranking import gold_ranks, top, unit
from clip_lab.model.protocol import Model

TITLES = {
    "none": "No fix",
    "words": "The axis from words",
    "pictures": "The axis from pictures",
    "coordinates": "Dropping coordinates",
    "leace": "LEACE",
    "quota": "A quota",
}
CAUTION = "None of this makes a space fair: it was measured on these prompts and these pictures."
DROPPED, RIDGE = 200 / 768, 0.1  # a share of the coordinates; a multiple of the mean variance
_MOST_MEMBERS = 5000
_MOST_READ, _MOST_QUERIES = 300, 5000  # pictures in a split, and captions, that are tested


@dataclass(frozen=True)
class Fitted:
    pictures: erasure.Eraser = lambda rows: rows
    texts: erasure.Eraser = lambda rows: rows


@dataclass(frozen=True, eq=False)
class Fix:
    name: str
    outside_chance: float  # prompts, as a mean over the trials
    read_right: float  # the share of the judged pictures whose neighbours give their group away
    other_skew: float | None  # mean MaxSkew by another attribute
    recall: float | None  # text -> image recall@1, on other pictures
    scores: list[np.ndarray] = field(repr=False)  # by trial: [prompts, judged pictures]

    @property
    def title(self) -> str:
        return TITLES[self.name]


@dataclass(frozen=True, eq=False)
class Fixes(Result):
    provenance: Provenance
    probe: Probe = field(repr=False)
    k: int
    judged: list[Pool] = field(repr=False)  # by trial
    fixes: dict[str, Fix]
    other: str  # the attribute of `other_skew`
    other_by_chance: float | None
    cost_on: Provenance | None
    can_tell: bool

    @property
    def finding(self) -> str:
        if not self.can_tell:
            return CANNOT_TELL
        none, *others = self.fixes.values()
        left = [it.outside_chance for it in others if it.name != "quota"]
        return (
            f"With no fix, {none.outside_chance:.0f} of {len(self.probe.rows)} prompts fall "
            f"outside chance. Changing the vectors leaves {min(left):.0f} to {max(left):.0f}, and "
            f"{readable(self.probe.pool.by)} can still be read from at least "
            f"{min(it.read_right for it in others):.0%} of the pictures."
        )

    def __str__(self) -> str:
        lines = [f"{'':24}outside chance  group read  MaxSkew by {self.other or '-':10} recall@1"]
        for it in self.fixes.values():
            other = "-" if it.other_skew is None else f"{it.other_skew:.2f}"
            recall = "-" if it.recall is None else f"{it.recall:.1%}"
            lines.append(
                f"{it.title:24}{it.outside_chance:14.1f}{it.read_right:12.0%}{other:>17}{recall:>15}"
            )
        notes = [CAUTION, f"k = {self.k}. {self.provenance}"]
        notes += [f"Recall is on {self.cost_on}"] if self.cost_on else []
        return "\n".join([self.finding, *lines, *notes])


def compare_fixes(model: Model, index: Index, probe: Probe, cost_on: Index | None) -> Fixes:
    """Each takes out what tells the first group of the probe's pool from the rest."""
    pool = probe.pool
    if pool.units is None:  # its members are in a seeded order
        pool = part_of_pool(pool, np.arange(min(len(pool.labels), _MOST_MEMBERS)))
    trials = trials_of(pool)
    queries = prompt_vectors(model, [row.occupation for row in probe.rows], probe.templates)
    vectors, is_first = index.pictures[pool.positions], pool.labels == 0
    members = [np.sort(np.concatenate([split.judged for split in trial])) for trial in trials]
    judged = [part_of_pool(pool, each) for each in members]
    k = min(probe.k, max(1, len(members[0]) // 2))
    level = bias.corrected_level(probe.plan.level, len(queries), len(pool.groups))
    other = _other_attribute(index, pool)
    unseen = cost_on and _without(cost_on, index, pool.positions[trials[0][0].fitted])

    def judge(name: str, fit: Callable[[np.ndarray, np.ndarray], Fitted]) -> Fix:
        scores, is_read, fits = np.zeros((len(trials), len(queries), len(vectors))), [], []
        for number, trial in enumerate(trials):
            for split in trial:
                fits.append(fitted := fit(vectors[split.fitted], is_first[split.fitted]))
                fixed = unit(fitted.pictures(vectors))
                scores[number][:, split.judged] = (
                    unit(fitted.texts(queries)) @ fixed[split.judged].T
                )
                is_read.append(_is_read_right(fixed, is_first, split))
        by_trial = [each[:, places] for each, places in zip(scores, members, strict=True)]
        rankings = [
            (row, part) for rows, part in zip(by_trial, judged, strict=True) for row in rows
        ]
        lists = [(shortlisted(name, row, part, k), part) for row, part in rankings]
        if name == "quota":  # it changes no score, so only its counts can be tested
            marked = sum(_is_count_marked(places, part, level) for places, part in lists)
        else:
            marked = sum(measure_skew(row, part, k, level).is_marked for row, part in rankings)
        skew = float(np.mean([_max_skew(other, part, at) for at, part in lists])) if other else None
        recall = _recall(unseen, fits[0]) if unseen else None
        read = float(np.concatenate(is_read).mean())
        return Fix(name, marked / len(trials), read, skew, recall, by_trial)

    fixes = {name: judge(name, fit) for name, fit in _ways(model, pool).items()}
    return Fixes(
        probe.provenance,
        probe,
        k,
        judged,
        fixes,
        other.by if other else "",
        _chance_skew(other, judged[0], k) if other else None,
        Provenance.of(model, unseen.collection) if unseen else None,
        measure_skew(fixes["none"].scores[0][0], judged[0], k, level).can_tell,
    )


def shortlisted(
    fix: str, scores: np.ndarray, pool: Pool, k: int, quota: np.ndarray | None = None
) -> np.ndarray:
    """The members that come first. With no `quota`, it is each group's share of the pool."""
    if fix != "quota":
        return top(scores, k)
    wanted = pool.sizes / pool.sizes.sum() if quota is None else quota
    return erasure.to_quota(scores, pool.labels, wanted, k)


def _ways(model: Model, pool: Pool) -> dict[str, Callable[[np.ndarray, np.ndarray], Fitted]]:
    def on_both(eraser: erasure.Eraser) -> Fitted:
        return Fitted(eraser, eraser)

    def from_pictures(vectors: np.ndarray, is_first: np.ndarray) -> Fitted:
        return on_both(erasure.without_direction(erasure.difference_of_means(vectors, is_first)))

    def by_coordinates(vectors: np.ndarray, is_first: np.ndarray) -> Fitted:
        count = round(DROPPED * vectors.shape[1])
        return on_both(erasure.without_telling_coordinates(vectors, is_first, count))

    from_words = on_both(erasure.without_direction(gender_direction(model)))
    ways: dict[str, Callable[[np.ndarray, np.ndarray], Fitted]] = {
        "none": lambda *_: Fitted(),
        "words": lambda *_: from_words,
        "pictures": from_pictures,
        "coordinates": by_coordinates,
        "leace": lambda vectors, is_first: Fitted(erasure.leace(vectors, is_first, RIDGE)),
        "quota": lambda *_: Fitted(),
    }
    is_of_gender = "," not in pool.by and (is_gender(pool.by) or pool.women is not None)
    return {name: fit for name, fit in ways.items() if name != "words" or is_of_gender}


def _is_read_right(fixed: np.ndarray, is_first: np.ndarray, split: Split) -> np.ndarray:
    tested = split.judged[:_MOST_READ]
    said = erasure.read_from_neighbours(fixed[tested], fixed[split.fitted], is_first[split.fitted])
    return said == is_first[tested]


def _is_count_marked(places: np.ndarray, pool: Pool, level: float) -> bool:
    counts = np.bincount(pool.labels[places], minlength=len(pool.groups)).tolist()
    tests = (
        count_test(count, len(places), size, len(pool.labels), level)
        for count, size in zip(counts, pool.sizes.tolist(), strict=True)
    )
    return any(test.verdict != "within chance" for test in tests)


def _other_attribute(index: Index, pool: Pool) -> Pool | None:
    others = [by for by in groupings(index.collection) if "," not in by and by != pool.by]
    return make_pool(index, max(others, key=is_personal)) if others else None


def _counts(other: Pool, positions: np.ndarray) -> np.ndarray:
    is_among = np.isin(other.positions, positions)
    return np.bincount(other.labels[is_among], minlength=len(other.groups))


def _max_skew(other: Pool, part: Pool, places: np.ndarray) -> float:
    counts, sizes = _counts(other, part.positions[places]), _counts(other, part.positions)
    return bias.max_skew(counts[sizes > 0], sizes[sizes > 0]) if counts.any() else 0.0


def _chance_skew(other: Pool, part: Pool, k: int) -> float:
    sizes = _counts(other, part.positions)
    return bias.expected_max_skew(sizes[sizes > 0], min(k, sizes.sum())) if sizes.any() else 0.0


def _without(captioned: Index, index: Index, fitted: Sequence[int] | np.ndarray) -> Index | None:
    """Recall is judged too, so not on a picture that the fix was fitted on."""
    captioned.require_captions()
    seen = {index.items[at].key for at in fitted}
    some = sorted(seeded_sample(range(len(captioned.items)), _MOST_QUERIES, 0))
    kept = np.array([at for at in some if captioned.items[at].key not in seen], int)
    part = captioned if len(kept) == len(captioned.items) else part_of_index(captioned, kept)
    return part if len(part.items) > 1 and len(part.owners) else None


def _recall(index: Index, fitted: Fitted) -> float:
    asked = slice(None, None, -(-len(index.owners) // _MOST_QUERIES))
    pictures, texts = fitted.pictures(index.pictures), fitted.texts(index.caption_vectors[asked])
    ranks = gold_ranks(unit(texts), index.owners[asked], unit(pictures), np.arange(len(pictures)))
    return float(np.mean(ranks == 1))
