"""Where a result came from. Every result carries one, so no figure travels alone."""

from dataclasses import dataclass
from pathlib import Path

from clip_lab.gallery.embedder import Embedder
from clip_lab.gallery.items import Collection


@dataclass(frozen=True)
class Provenance:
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
        cls, embedder: Embedder, collection: Collection | None = None, exact: bool = True
    ) -> "Provenance":
        checkpoint, notice = embedder.encoder.checkpoint, embedder.encoder.notice
        if collection is None:
            return cls(checkpoint.name, checkpoint.revision, notice, exact)
        recipe, size = collection.recipe, len(collection.items)
        credit = " ".join(filter(None, [recipe.credit, recipe.licence and f"({recipe.licence})"]))
        # A full path would tell every visitor about the instructor's computer.
        source = (
            Path(recipe.argument).name if Path(recipe.argument).is_absolute() else recipe.argument
        )
        return cls(
            checkpoint.name, checkpoint.revision, notice, exact, recipe.name, size, credit, source
        )

    @property
    def short_model(self) -> str:
        return self.model.rpartition("/")[2]

    def __str__(self) -> str:
        parts = [f"{self.gallery}, {self.gallery_size:,} pictures"] if self.gallery else []
        parts.append(f"{self.short_model} at {self.revision[:7]}")
        if not self.exact:
            parts.append("8-bit fast path")
        return " · ".join(parts) + (f". {self.notice}" if self.notice else "")
