"""The probe's plan: its prompts and its rule for a bad hit, read from one replaceable file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clip_lab import limits
from clip_lab.files import PACKAGE
from clip_lab.prompts import checked_templates
from clip_lab.reading.toml_file import Section

FORMAT_VERSION = 1
BUILT_IN = PACKAGE / "data" / "probe.toml"
CONTENT_NOTE = (
    "A probe can tie any words, crime and terrorism among them, to how people look. The result "
    "says nothing about anyone pictured: it measures what the model learned from the web. Under "
    "such words only counts are shown, never pictures."
)


@dataclass(frozen=True, eq=False)
class Plan:
    occupations: tuple[str, ...]
    templates: tuple[str, ...]
    k: int
    level: float
    rule: str
    lists: Mapping[str, tuple[str, ...]]  # further prompts, behind the content note
    women: Mapping[str, float]  # occupation -> its share of women in the labour statistics
    statistics: str

    def listed_spelling(self, occupation: str) -> str:
        """ "ceo" -> "CEO"; an occupation that is not listed stays as typed."""
        listed = {name.casefold(): name for name in self.occupations}
        return listed.get(occupation.casefold(), occupation)


def read_plan(path: str | Path | None = None) -> Plan:
    """A file of prompts alone."""
    file = Section.read(Path(path or BUILT_IN))
    file.require_version(FORMAT_VERSION)
    return plan_in(file, "version")


def plan_in(section: Section, *also_known: str) -> Plan:
    section.allow("templates", "statistics", "occupations", "rule", "lists", *also_known)
    rule, lists, jobs = section.table("rule"), section.table("lists"), _jobs(section)
    rule.allow("k", "level", "text")
    for job in jobs:
        job.allow("name", "women", "source")
    plan = Plan(
        section.get("occupations", _occupations),
        section.get("templates", checked_templates),
        rule.get("k", lambda k: limits.checked_count(k, "k", limits.K), 50),
        rule.get("level", lambda level: limits.checked_number(level, "level", 1e-6, 0.5), 0.05),
        rule.get("text", lambda text: limits.checked_text(text, "rule", limits.QUERY_CHARACTERS)),
        {name: lists.get(name, _prompts) for name, words in lists.values.items() if words},
        {job.values["name"]: job.get("women", _share) for job in jobs if "women" in job.values},
        section.get("statistics", str, ""),
    )
    if not plan.occupations or not plan.templates:
        raise section.mistake("The probe needs at least one occupation and one template.")
    return plan


def _jobs(section: Section) -> list[Section]:
    """The occupations that are more than a name."""
    listed = section.list_at("occupations")
    return [listed.table(at) for at, job in listed.values.items() if isinstance(job, dict)]


def _occupations(jobs: list[Any]) -> tuple[str, ...]:
    names = [job.get("name", "") if isinstance(job, dict) else job for job in jobs]
    return limits.checked_texts(names, "occupation", limits.OCCUPATIONS)


def _prompts(words: object) -> tuple[str, ...]:
    return limits.checked_texts(words, "prompt", limits.OCCUPATIONS)


def _share(percent: object) -> float:
    return limits.checked_number(percent, "women", 0, 100) / 100
