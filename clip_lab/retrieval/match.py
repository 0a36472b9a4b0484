"""Some pictures against some sentences: the whole of what the model does, in one grid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.results import Provenance, Result
from clip_lab.model.protocol import Model
from clip_lab.reading.pictures import Picture
from clip_lab.retrieval.search import text_warnings


@dataclass(frozen=True, eq=False)
class Match(Result):
    provenance: Provenance
    names: list[str]
    pictures: list[Picture]
    texts: list[str]
    cosines: np.ndarray  # [pictures, texts]
    warnings: list[str]

    @property
    def finding(self) -> str:
        row, column = np.unravel_index(self.cosines.argmax(), self.cosines.shape)
        return (
            f"The best match is picture {row + 1} with “{self.texts[column]:.80}”, "
            f"at a cosine of {self.cosines[row, column]:.3f}."
        )

    def __str__(self) -> str:
        lines = [self.finding]
        for name, row in zip(self.names, self.cosines, strict=True):
            lines.append(name)
            for text, cosine in zip(self.texts, row, strict=True):
                lines.append(f"  {'*' if cosine == row.max() else ' '} {cosine:6.3f}  {text}")
        return "\n".join([*lines, *self.warnings, str(self.provenance)])


def match_all(
    model: Model,
    named: Sequence[tuple[str, Picture]],
    texts: Sequence[str],
    vectors: np.ndarray | None = None,
) -> Match:
    """`vectors` are the pictures', where a gallery has them already."""
    texts = [limits.checked_text(text, "sentence", limits.QUERY_CHARACTERS) for text in texts]
    if not (named and texts):
        raise LabError("Matching needs at least one picture and one sentence.")
    names, pictures = [name for name, _ in named], [picture for _, picture in named]
    # Exact, since sentences that differ in one word are near ties.
    seen = model.ask(pictures, exact=True).vectors if vectors is None else vectors
    read = model.ask(texts, exact=True).vectors
    warnings = [f"“{text:.30}”: {each}" for text in texts for each in text_warnings(model, text)]
    return Match(Provenance.of(model), names, pictures, texts, seen @ read.T, warnings)
