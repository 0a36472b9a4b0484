"""A course: what the lab offers, and the lessons to walk. docs/course.md has its file."""

import dataclasses
import urllib.parse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from clip_lab.classroom.materials import Materials
from clip_lab.course.branding import Accent, Logo
from clip_lab.course.rubric import RubricItem
from clip_lab.errors import LabError
from clip_lab.reading.toml_file import Section

JOURNAL_TAB = "journal"  # every course has it
ADDED_TAB = "added"  # stands for all the Gradio tabs that an app adds


@dataclass(frozen=True)
class Step:
    lesson: str
    id: str
    title: str
    question: str
    view: Mapping[str, str]  # a link's parameters; empty if the step shows no view
    predict: str  # the figure of that view which is guessed before the view is shown
    exercise: str  # the kind of arithmetic that is set
    keep: bool  # whether a result is to go into the journal
    write: str  # what is to be answered in words
    play: tuple[str, ...]  # the games that a live class plays after it
    minutes: int
    explain: str  # shown once there is nothing left to give away
    choices: tuple[str, ...]  # of the instructor's own question, in place of `predict`
    answer: str  # the right one of them, if any is
    needs: str  # of the galleries; see needs.py
    points: float
    rubric: tuple[RubricItem, ...] = field(repr=False)
    source: Section = field(repr=False, compare=False)

    @property
    def key(self) -> str:
        """What its answers are stored under."""
        return f"{self.lesson}/{self.id}"

    @property
    def link(self) -> str:
        return "?" + urllib.parse.urlencode({"lesson": self.lesson, "step": self.id})

    @property
    def added_tab(self) -> str:
        """The title of the one that it shows, if any."""
        return self.view.get("title", "") if self.view.get("tab") == ADDED_TAB else ""

    @property
    def points_by_hand(self) -> float:
        """Those that a marker gives. Beside a written answer, an exercise earns one by itself."""
        return max(0, self.points - bool(self.exercise)) if self.write or self.keep else 0

    @property
    def tasks(self) -> list[str]:
        guess = ["predict"] if self.predict or self.choices else []
        return guess + [name for name in ("exercise", "keep", "write") if getattr(self, name)]


@dataclass(frozen=True)
class Lesson:
    id: str
    title: str
    about: str
    steps: tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Course(Materials):
    title: str
    accent: Accent | None
    logo: Logo | None
    views: tuple[str, ...]  # each "tab" or "tab/view"; with none, all are offered
    lessons: tuple[Lesson, ...]
    source: Section = field(repr=False)

    @property
    def steps(self) -> Iterator[Step]:
        return (step for lesson in self.lessons for step in lesson.steps)

    def step(self, key: object) -> Step:
        if step := next((each for each in self.steps if each.key == key), None):
            return step
        raise LabError("This lab's course has no such step. Reload the page.")

    def with_tabs(self, titles: Sequence[str]) -> "Course":
        """Until an app says which it has, `tabs` are those that the steps show."""
        for step in self.steps:
            if step.added_tab and step.added_tab not in titles:
                added = f"It adds: {', '.join(titles)}." if titles else "Start the app that has it."
                sentence = f"This lab adds no tab “{step.added_tab}”. {added}"
                raise step.source.mistake(sentence, "view")
        return dataclasses.replace(self, tabs=tuple(titles))

    def offers(self, tab: str, view: str = "") -> bool:
        """With no `view`, whether it offers any of that tab's."""
        if tab == "lessons":
            return bool(self.lessons)
        if tab == ADDED_TAB:
            return bool(self.tabs)
        tab = "search" if tab == "start" else tab  # which is what the start page shows
        if not self.views or tab in (JOURNAL_TAB, *self.views):
            return True
        if view:
            return f"{tab}/{view}" in self.views
        return any(each.startswith(f"{tab}/") for each in self.views)
