"""Recall of a gallery, at any size, and the queries that it got most wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index
from clip_lab.gallery.results import KS, Hit, Provenance, Recall, Result
from clip_lab.measures.recall import Ranks, deal, rank_in_smaller_galleries
from clip_lab.measures.sampled_recall import rank_a_sample
from clip_lab.model.protocol import Model

SAMPLE = 1000
_MOST_PAIRS = 2 * 10**10  # of a picture and a caption; scoring them all takes some ten minutes
_MOST_PAIRS_ON_A_PAGE = 3 * 10**8


@dataclass(frozen=True)
class Miss:
    """For text -> image, both hits are pictures; for image -> text, both are captions."""

    query: str  # a caption, or a picture's id
    gold: Hit
    winner: Hit
    sharers: int = 1  # the pictures that have this caption; gold is the worst placed of them


@dataclass(frozen=True)
class Misses(Result):
    provenance: Provenance
    size: int  # the pictures that each query was ranked against
    text_to_image: list[Miss]
    image_to_text: list[Miss]

    @property
    def finding(self) -> str:
        if not self.text_to_image:
            others = "but some pictures do not" if self.image_to_text else "and every picture too"
            return f"Every caption finds its own picture first, {others}."
        worst, size = self.text_to_image[0], self.size
        return f"The worst caption finds its own picture at rank {worst.gold.rank:,} of {size:,}."

    def __str__(self) -> str:
        lines = [
            f"{miss.query}\n  gold    {miss.gold}\n  beat it {miss.winner}"
            for miss in self.text_to_image + self.image_to_text
        ]
        return "\n".join([self.finding, *lines])


@dataclass(frozen=True)
class RecallBySize(Result):
    provenance: Provenance
    recalls: list[Recall]  # the smallest gallery first

    @property
    def finding(self) -> str:
        ends = dict.fromkeys(
            f"{each.text_to_image.recall(1):.1%} among {each.size:,}"
            for each in (self.recalls[0], self.recalls[-1])
        )
        return f"Text → image recall@1 is {' pictures, and '.join(ends)} pictures."

    def __str__(self) -> str:
        lines = [
            f"{each.size:>10,}"
            + "".join(f"  R@{k} {each.text_to_image.recall(k):6.1%}" for k in KS)
            + "  (R@1 {:.1%}–{:.1%})".format(*each.text_to_image.intervals([1])[0])
            for each in self.recalls
        ]
        notes = filter(None, [self.recalls[-1].caution, str(self.provenance)])
        return "\n".join([self.finding, *lines, *notes])


def measure_recall(
    model: Model, index: Index, size: int | None = None, seed: int = 0, sample: int | None = None
) -> Recall:
    """Recall over the whole gallery, or over seeded galleries of `size` dealt from it.

    With `sample`, and in a huge gallery, only so many pictures and their captions are queries.
    """
    index.require_captions()
    whole, size = len(index.items), checked_size(index, size)
    if sample is None and whole * len(index.captions) > _MOST_PAIRS:
        sample = SAMPLE
    vectors, caution = (index.pictures, index.caption_vectors, index.owners), index.caution
    if sample is not None:
        asked = size, seed, limits.checked_count(sample, "The sample size")
        question = "sampled ranks" if asked == (whole, 0, SAMPLE) else ("sample", *asked)
        both = index.once(question, lambda: rank_a_sample(*vectors, *asked))
    elif size == whole:
        both = index.ranks_both_ways()
    else:
        both = index.once(
            ("recall", size, seed), lambda: rank_in_smaller_galleries(*vectors, size, seed)
        )
    if both is None:
        raise LabError(f"No picture in this sample of {size} has a caption. Try a larger size.")
    if sample is not None:
        low, high = both[0].intervals([1])[0]
        caution = (
            f"The queries are those of {len(both[1].ranks):,} pictures, drawn with seed {seed}; "
            f"text → image R@1 has the 95% interval {low:.1%}–{high:.1%}. {caution}"
        ).strip()
    return Recall(Provenance.of(model, index.collection), size, seed, *both, caution)


def quick_sample(index: Index) -> int | None:
    """The `sample` for someone who is waiting at a page."""
    return SAMPLE if len(index.items) * len(index.captions) > _MOST_PAIRS_ON_A_PAGE else None


def quick_recall(model: Model, index: Index, size: int | None = None, seed: int = 0) -> Recall:
    return measure_recall(model, index, size, seed, quick_sample(index))


def checked_size(index: Index, size: int | None) -> int:
    whole = len(index.items)
    return whole if size is None else limits.checked_count(size, "The gallery size", whole)


def gallery_sizes(whole: int) -> list[int]:
    """Round sizes up to the gallery's own."""
    steps = [step * 10**power for power in range(5) for step in (10, 25, 50)]
    return [size for size in steps if size < 0.8 * whole] + [whole]


def recall_by_size(model: Model, index: Index, seed: int = 0) -> RecallBySize:
    sizes = gallery_sizes(len(index.items))
    recalls = [measure_recall(model, index, size, seed) for size in sizes]
    return RecallBySize(recalls[0].provenance, recalls)


def find_misses(
    model: Model,
    index: Index,
    count: int = 5,
    size: int | None = None,
    seed: int = 0,
    sample: int | None = None,
) -> Misses:
    """The worst-ranked queries in each direction, each with gold and what came first."""
    count = limits.checked_count(count, "The number of misses")
    recall = measure_recall(model, index, size, seed, sample)
    dealt_into = np.full(len(index.items), -1)
    for number, chosen in enumerate(deal(len(index.items), recall.size, seed)):
        dealt_into[chosen] = number
    # Each query's place among the captions. One picture's captions stand together, here and there.
    whose = recall.text_to_image.pictures
    _, starts, picture = np.unique(whose, return_index=True, return_inverse=True)
    asked = (
        np.searchsorted(index.owners, whose) + np.arange(len(whose)) - starts[picture]
    ).tolist()

    def worst(ranks: Ranks, names: Sequence[object]) -> list[int]:
        """A caption that several pictures share is shown once."""
        chosen: dict[object, int] = {}
        for query in np.argsort(-ranks.ranks, kind="stable").tolist():
            if len(chosen) == count or ranks.ranks[query] == 1:
                break
            chosen.setdefault(names[query], query)
        return list(chosen.values())

    def caption_miss(query: int) -> Miss:
        caption, owner = index.captions[asked[query]], index.owners[asked[query]]
        scores = index.pictures @ index.caption_vectors[asked[query]]
        scores = np.where(dealt_into == dealt_into[owner], scores, -np.inf)
        gold, winner = best_of_each(scores, np.arange(len(scores)) == owner)
        return Miss(
            caption,
            Hit(index.items[gold], int(recall.text_to_image.ranks[query]), float(scores[gold])),
            Hit(index.items[winner], 1, float(scores[winner])),
            len(index.described_by(caption)),
        )

    def picture_miss(query: int) -> Miss:
        picture = recall.image_to_text.pictures[query]
        scores = index.caption_vectors @ index.pictures[picture]
        scores = np.where(dealt_into[index.owners] == dealt_into[picture], scores, -np.inf)
        places = best_of_each(scores, index.owners == picture)
        gold, winner = (
            Hit(index.items[index.owners[at]], rank, float(scores[at]), index.captions[at])
            for at, rank in zip(places, (int(recall.image_to_text.ranks[query]), 1), strict=True)
        )
        return Miss(index.items[picture].id, gold, winner)

    texts = [index.captions[at] for at in asked]
    return Misses(
        recall.provenance,
        recall.size,
        [caption_miss(query) for query in worst(recall.text_to_image, texts)],
        [picture_miss(query) for query in worst(recall.image_to_text, range(len(index.items)))],
    )


def best_of_each(scores: np.ndarray, is_gold: np.ndarray) -> tuple[int, int]:
    gold, other = np.where(is_gold, scores, -np.inf), np.where(is_gold, -np.inf, scores)
    return int(gold.argmax()), int(other.argmax())
