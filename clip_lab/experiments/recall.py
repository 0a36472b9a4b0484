"""Recall of a gallery, at any size, and the queries that it got most wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.experiments.provenance import Provenance
from clip_lab.experiments.search import Hit
from clip_lab.gallery.embedder import Embedder
from clip_lab.gallery.index import Index
from clip_lab.measures.recall import Ranks, rank_both_ways, rank_in_smaller_galleries

KS = (1, 5, 10)


@dataclass(frozen=True)
class Recall:
    provenance: Provenance
    size: int  # the pictures that each query was ranked against
    seed: int
    text_to_image: Ranks
    image_to_text: Ranks
    caution: str = ""

    @property
    def directions(self) -> dict[str, Ranks]:
        return {"Text → image": self.text_to_image, "Image → text": self.image_to_text}

    @property
    def finding(self) -> str:
        first, tenth = (self.text_to_image.recall(k) for k in (1, 10))
        start = f"Among {self.size:,} pictures, {first:.1%} of captions rank their own first"
        return (
            f"{start}, and {tenth:.1%} have it in the top ten." if self.size > 10 else f"{start}."
        )

    def __str__(self) -> str:
        lines = [
            f"{name}  " + "  ".join(f"R@{k} {ranks.recall(k):6.1%}" for k in KS)
            for name, ranks in self.directions.items()
        ]
        if self.size < self.provenance.gallery_size:
            lines.append(f"In galleries of {self.size:,}, dealt with seed {self.seed}.")
        return "\n".join(filter(None, [*lines, self.caution, str(self.provenance)]))


@dataclass(frozen=True)
class Miss:
    """For text -> image, both hits are pictures; for image -> text, both are captions."""

    query: str  # a caption, or a picture's id
    gold: Hit
    winner: Hit


@dataclass(frozen=True)
class Misses:
    provenance: Provenance
    text_to_image: list[Miss]
    image_to_text: list[Miss]

    @property
    def finding(self) -> str:
        if not self.text_to_image:
            others = "but some pictures do not" if self.image_to_text else "and every picture too"
            return f"Every caption finds its gold first, {others}."
        worst, size = self.text_to_image[0], self.provenance.gallery_size
        return f"The worst caption finds its own picture at rank {worst.gold.rank:,} of {size:,}."

    def __str__(self) -> str:
        lines = [
            f"{miss.query}\n  gold    {miss.gold}\n  beat it {miss.winner}"
            for miss in self.text_to_image + self.image_to_text
        ]
        return "\n".join([self.finding, *lines])


def measure_recall(
    embedder: Embedder, index: Index, size: int | None = None, seed: int = 0
) -> Recall:
    """Recall over the whole gallery, or over seeded galleries of `size` dealt from it."""
    index.require_captions()
    whole = len(index.items)
    size = whole if size is None else limits.checked_count(size, "The gallery size", whole)
    vectors = index.pictures, index.caption_vectors, index.owners
    both = index.once(
        ("recall", size, seed),
        lambda: (
            rank_both_ways(*vectors)
            if size == whole
            else rank_in_smaller_galleries(*vectors, size, seed)
        ),
    )
    if both is None:
        raise LabError(f"No picture in this sample of {size} has a caption. Try a larger size.")
    caution = ""
    if index.shared_captions > 0.05 * len(index.captions):
        caution = (
            f"{index.shared_captions:,} of {len(index.captions):,} captions fit several pictures "
            "word for word. Only one of those is gold, so even a perfect model would miss."
        )
    return Recall(Provenance.of(embedder, index.collection), size, seed, *both, caution)


def gallery_sizes(index: Index) -> list[int]:
    """Round sizes up to the gallery's own."""
    whole = len(index.items)
    steps = [step * 10**power for power in range(5) for step in (10, 25, 50)]
    return [size for size in steps if size < 0.8 * whole] + [whole]


def find_misses(embedder: Embedder, index: Index, count: int = 5) -> Misses:
    """The worst-ranked queries in each direction, each with gold and what came first."""
    count = limits.checked_count(count, "The number of misses")
    recall = measure_recall(embedder, index)

    def worst(ranks: Ranks, names: Sequence[object]) -> list[int]:
        """A caption that several pictures share is shown once."""
        chosen: dict[object, int] = {}
        for query in np.argsort(-ranks.ranks, kind="stable").tolist():
            if len(chosen) == count or ranks.ranks[query] == 1:
                break
            chosen.setdefault(names[query], query)
        return list(chosen.values())

    def caption_miss(query: int) -> Miss:
        scores = index.pictures @ index.caption_vectors[query]
        gold, winner = _best_of_each(scores, np.arange(len(scores)) == index.owners[query])
        return Miss(
            index.captions[query],
            Hit(index.items[gold], int(recall.text_to_image.ranks[query]), float(scores[gold])),
            Hit(index.items[winner], 1, float(scores[winner])),
        )

    def picture_miss(query: int) -> Miss:
        picture = recall.image_to_text.pictures[query]
        scores = index.caption_vectors @ index.pictures[picture]
        places = _best_of_each(scores, index.owners == picture)
        gold, winner = (
            Hit(index.items[index.owners[at]], rank, float(scores[at]), index.captions[at])
            for at, rank in zip(places, (int(recall.image_to_text.ranks[query]), 1), strict=True)
        )
        return Miss(index.items[picture].id, gold, winner)

    return Misses(
        recall.provenance,
        [caption_miss(query) for query in worst(recall.text_to_image, index.captions)],
        [picture_miss(query) for query in worst(recall.image_to_text, range(len(index.items)))],
    )


def _best_of_each(scores: np.ndarray, is_gold: np.ndarray) -> tuple[int, int]:
    gold, other = np.where(is_gold, scores, -np.inf), np.where(is_gold, -np.inf, scores)
    return int(gold.argmax()), int(other.argmax())
