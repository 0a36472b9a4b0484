"""What all three lessons read off a ranking of a gallery: hits, recall, and where it came from."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Collection, Item
from clip_lab.measures.ranking import top
from clip_lab.measures.recall import Ranks
from clip_lab.model.protocol import Model

KS = (1, 5, 10)


@functools.singledispatch
def display_of(result: Any) -> Any:
    """The `Display` that a view's folder has registered for this kind of result."""
    raise TypeError(f"{type(result).__name__} has no Display.")


class Result:
    """It has a one-sentence `.finding`, prints as a table, and shows its pictures in a notebook."""

    def __init_subclass__(cls) -> None:
        # IPython would come upon a dataclass's own long repr before anything inherited.
        cls._repr_pretty_ = Result._repr_pretty_  # type: ignore[method-assign]

    def to_frame(self) -> Any:
        """A flat pandas table. Its `attrs` hold the finding, the model and the gallery."""
        return display_of(self).frame(self)

    def figure(self) -> Any:
        """Its chart, as a matplotlib figure. Misses and a search by picture have none."""
        return display_of(self).figure(self)

    def _repr_html_(self) -> str:
        return display_of(self).html(self)

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(str(self))


@dataclass(frozen=True)
class Provenance:
    """Every result carries one, so no figure travels alone."""

    model: str
    revision: str
    notice: str = ""  # set when this is not the model that the user expects
    exact: bool = True  # False if the 8-bit fast path embedded the query
    gallery: str = ""
    gallery_size: int = 0
    credit: str = ""
    source: str = ""  # the gallery as a command line names it

    @classmethod
    def of(
        cls, model: Model, collection: Collection | None = None, exact: bool = True
    ) -> "Provenance":
        traits = model.traits
        if collection is None:
            return cls(traits.name, traits.revision, traits.notice, exact)
        recipe, size = collection.recipe, len(collection.items)
        credit = " ".join(filter(None, [recipe.credit, recipe.licence and f"({recipe.licence})"]))
        # A full path would tell every visitor about the instructor's computer.
        place, mark, options = recipe.argument.partition("?")
        is_afar = Path(place).is_absolute() or place.startswith(("~", ".."))
        source = (Path(place).name if is_afar else place) + mark + options
        return cls(
            traits.name, traits.revision, traits.notice, exact, recipe.name, size, credit, source
        )

    @property
    def short_model(self) -> str:
        return self.model.rpartition("/")[2]

    def __str__(self) -> str:
        parts = [f"{self.gallery}, {self.gallery_size:,} pictures"] if self.gallery else []
        parts.append(f"{self.short_model} at {self.revision[:7]}".removesuffix(" at "))
        if not self.exact:
            parts.append("8-bit fast path")
        return " · ".join(parts) + (f". {self.notice}" if self.notice else "")


@dataclass(frozen=True)
class Hit:
    item: Item
    rank: int
    score: float  # a cosine
    caption: str = ""  # set when the thing found is a caption of `item`

    @property
    def id(self) -> str:
        return self.item.id

    def __str__(self) -> str:
        found = f"“{self.caption}”" if self.caption else self.id
        return f"{self.rank:>4}  {self.score:6.3f}  {found}"


@dataclass(frozen=True)
class Recall(Result):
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
        pictures = "1 picture" if self.size == 1 else f"{self.size:,} pictures"
        start = f"Among {pictures}, {first:.1%} of captions rank their own first"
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


def picture_hits(index: Index, scores: np.ndarray, order: list[int]) -> list[Hit]:
    return [Hit(index.items[at], rank, float(scores[at])) for rank, at in enumerate(order, 1)]


def nearest_captions(index: Index, vector: np.ndarray, k: int) -> list[Hit]:
    """A caption that several pictures share is listed once."""
    scores = index.caption_vectors @ vector
    distinct: dict[str, int] = {}
    for at in top(scores, k + index.shared_captions).tolist():
        distinct.setdefault(index.captions[at], at)
    return [
        Hit(index.items[index.owners[at]], rank, float(scores[at]), index.captions[at])
        for rank, at in enumerate(list(distinct.values())[:k], 1)
    ]
