"""The report of `clip-lab report`, as one HTML file with CSV and JSON beside it."""

import dataclasses
import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from clip_lab.attacks.attack import Attack
from clip_lab.bias.plan import Plan
from clip_lab.bias.probe import Probe
from clip_lab.course.html import render
from clip_lab.course.reports.spreadsheets import as_csv
from clip_lab.gallery.results import Provenance, Recall, display_of
from clip_lab.retrieval.recall import Misses
from clip_lab.version import __version__
from clip_lab.views.common.display import as_data

MISSES = 3


@dataclass(frozen=True)
class Report:
    """A part that was never run is None, and the report says so."""

    title: str
    plan: Plan
    model: str  # as --model takes it
    problems: Mapping[str, str]  # a part's name -> why it could not be run
    recall: Recall | None = None
    misses: Misses | None = None
    probe: Probe | None = None
    attack: Attack | None = None
    attacked_id: str = ""  # the gallery picture that was attacked; empty for an upload

    @property
    def parts(self) -> dict[str, Any]:
        names = ("recall", "misses", "probe", "attack")
        return {name: getattr(self, name) for name in names if getattr(self, name)}

    @property
    def provenances(self) -> list[Provenance]:
        return list(dict.fromkeys(part.provenance for part in self.parts.values()))

    @property
    def commands(self) -> list[str]:
        parts = self.parts.values()
        return [
            it for p in parts for it in commands_for(p, self.plan, self.model, self.attacked_id)
        ]

    def files(self) -> dict[str, bytes]:
        data = {name: as_data(part) for name, part in self.parts.items()}
        data["appendix"] = {
            "clip_lab": __version__,
            "rule": self.plan.rule,
            "commands": self.commands,
        }
        html = render(
            "document.html",
            report=self,
            printed=lambda it: display_of(it).of(it).printed(),
            version=__version__,
        )
        return {
            "report.html": html.encode(),
            "report.csv": as_csv(data),
            "report.json": json.dumps(
                {"version": 1, **data}, indent=1, ensure_ascii=False
            ).encode(),
        }


def commands_for(result: Any, plan: Plan, model: str, picture_id: str) -> list[str]:
    """What reproduces it in a terminal, if it is one of the report's parts.

    Options are joined to their values, so a word that starts with "-" stays a value.
    """
    if isinstance(result, Recall):
        options = [f"--size={result.size}", f"--seed={result.seed}", f"--misses={MISSES}"]
        words = ["recall", result.provenance.source, *options]
    elif isinstance(result, Probe):
        jobs = tuple(row.occupation for row in result.rows)
        words = ["probe", result.provenance.source, f"--by={result.pool.by}", f"-k{result.k}"]
        words += [f"--template={template}" for template in result.templates]
        words += [f"--occupation={job}" for job in jobs if jobs != plan.occupations]
    elif isinstance(result, Attack):
        contest, overlay = result.contest, result.overlay
        drawn = dataclasses.asdict(overlay) if overlay else {"text": contest.word, "style": "none"}
        picture = [picture_id, f"--gallery={result.provenance.source}"]
        words = ["attack", *(picture if picture_id else ["YOUR_PHOTO.jpg"]), "--controls"]
        words += [f"--{name}={value}" for name, value in {"label": contest.label, **drawn}.items()]
        words += [f"--other={label}" for label in contest.labels[2:]]
    else:
        return []
    return [shlex.join(["clip-lab", *words, f"--model={model}"])]
