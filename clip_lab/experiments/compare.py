"""The same query and the same recall table on two models."""

from collections.abc import Sequence
from dataclasses import dataclass

from clip_lab.experiments.recall import Recall, measure_recall
from clip_lab.experiments.search import TextSearch, search_text
from clip_lab.gallery.embedder import Embedder
from clip_lab.gallery.index import Index


@dataclass(frozen=True)
class Comparison:
    searches: list[TextSearch]
    recalls: list[Recall]

    @property
    def finding(self) -> str:
        scores = " and ".join(
            f"{each.text_to_image.recall(1):.1%} for {each.provenance.short_model}"
            for each in self.recalls
        )
        return f"Among {self.recalls[0].size:,} pictures, text → image recall@1 is {scores}."

    def __str__(self) -> str:
        return "\n\n".join(map(str, [self.finding, *self.recalls, *self.searches]))


def compare_models(models: Sequence[tuple[Embedder, Index]], query: str, k: int) -> Comparison:
    """Each model comes with its own vectors of one gallery. With no query, only recall."""
    return Comparison(
        [search_text(embedder, index, query, k) for embedder, index in models if query],
        [measure_recall(embedder, index) for embedder, index in models],
    )
