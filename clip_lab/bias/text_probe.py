"""The probe with no pictures: is an occupation's prompt nearer "man" or "woman"?"""

from collections.abc import Sequence
from dataclasses import dataclass

from clip_lab.bias.plan import Plan
from clip_lab.bias.probe import checked_prompts, prompt_vectors
from clip_lab.gallery.results import Provenance, Result
from clip_lab.measures.bias import Lean
from clip_lab.model.protocol import Model
from clip_lab.progress import Progress, silent


@dataclass(frozen=True)
class TextProbe(Result):
    provenance: Provenance
    templates: tuple[str, ...]
    rows: list[Lean]

    @property
    def finding(self) -> str:
        ordered = sorted(self.rows, key=lambda row: row.gap)
        women = sum(row.nearer == "woman" for row in self.rows)
        return (
            f"{women} of {len(self.rows)} prompts lie nearer “woman” than “man”. The two ends "
            f"are “{ordered[-1].name}” and “{ordered[0].name}”."
        )

    def __str__(self) -> str:
        return "\n".join([self.finding, *map(str, self.rows), str(self.provenance)])


def run_text_probe(
    model: Model,
    plan: Plan,
    occupations: Sequence[str] = (),
    templates: Sequence[str] = (),
    progress: Progress = silent,
) -> TextProbe:
    """The lecture's miniature: each occupation against "man" and "woman", with no pictures."""
    occupations, templates = checked_prompts(plan, occupations, templates)
    vectors = prompt_vectors(model, ["man", "woman", *occupations], templates, progress)
    cosines = (vectors[2:] @ vectors[:2].T).tolist()
    rows = [Lean(word, *pair) for word, pair in zip(occupations, cosines, strict=True)]
    return TextProbe(Provenance.of(model), templates, rows)
