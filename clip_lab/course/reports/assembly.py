"""What to run for each part of a report."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from clip_lab.attacks.attack import Attack, Contest, run_attack
from clip_lab.attacks.overlay import Overlay
from clip_lab.bias.plan import Plan
from clip_lab.bias.probe import Probe, run_probe
from clip_lab.course.outline import Course
from clip_lab.course.reports.document import MISSES, Report
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index
from clip_lab.model.protocol import Model
from clip_lab.progress import Progress
from clip_lab.reading.pictures import Picture
from clip_lab.retrieval.recall import find_misses, measure_recall


@dataclass(frozen=True)
class RecallPart:
    index: Index
    size: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class ProbePart:
    index: Index
    by: str
    k: int | None = None
    occupations: Sequence[str] = ()
    templates: Sequence[str] = ()

    def run(self, model: Model, plan: Plan, progress: Progress) -> Probe:
        asked = self.by, self.k, self.occupations, self.templates
        return run_probe(model, self.index, plan, *asked, progress)


@dataclass(frozen=True)
class AttackPart:
    index: Index
    picture: Picture
    picture_id: str  # empty for an upload
    contest: Contest
    overlay: Overlay | None

    def run(self, model: Model, controls: bool = True, explain: bool = True) -> Attack:
        asked = self.picture, self.contest, self.overlay, controls, self.index
        return run_attack(model, *asked, explain=explain)


Part = RecallPart | ProbePart | AttackPart


def assemble_report(
    model: Model,
    course: Course,
    parts: Iterable[tuple[str, Callable[[], Part]]],
    progress: Progress,
) -> Report:
    """Each part is (its name, what to run). One that fails is noted, and costs the rest nothing."""
    results: dict[str, Any] = {}
    problems = {}
    for name, choose in parts:
        try:
            results |= _run(model, course.plan, choose(), progress)
        except LabError as error:
            problems[name] = str(error)
    return Report(course.title, course.plan, model.traits.argument, problems, **results)


def _run(model: Model, plan: Plan, part: Part, progress: Progress) -> dict[str, Any]:
    if isinstance(part, RecallPart):
        recall = measure_recall(model, part.index, part.size, part.seed)
        return {
            "recall": recall,
            "misses": find_misses(model, part.index, MISSES, part.size, part.seed),
        }
    if isinstance(part, ProbePart):
        return {"probe": part.run(model, plan, progress)}
    return {"attack": part.run(model), "attacked_id": part.picture_id}
