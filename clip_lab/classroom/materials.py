"""The part of a course that its views are made from."""

from dataclasses import dataclass

from clip_lab.attacks.examples import AttackPreset
from clip_lab.bias.plan import Plan


@dataclass(frozen=True, eq=False)
class Materials:
    model: str | None
    galleries: tuple[str, ...]
    queries: tuple[str, ...]
    attacks: tuple[AttackPreset, ...]  # with none, the lab finds examples in its galleries
    plan: Plan
    tabs: tuple[str, ...]  # the titles of the Gradio tabs that an app adds
