"""The course file. Whatever it leaves out is as in the built-in course."""

import dataclasses
import functools
import os
import re
import urllib.parse
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from clip_lab import limits
from clip_lab.attacks.attack import Contest
from clip_lab.attacks.examples import SIZE, AttackPreset
from clip_lab.attacks.overlay import Overlay
from clip_lab.bias import plan
from clip_lab.classroom.games import GAMES
from clip_lab.course.branding import Accent, Logo
from clip_lab.course.exercises import KINDS
from clip_lab.course.needs import NEEDS
from clip_lab.course.outline import ADDED_TAB, Course, Lesson, Step
from clip_lab.course.rubric import read_rubric
from clip_lab.course.wording import worded
from clip_lab.errors import LabError
from clip_lab.files import PACKAGE, user_path
from clip_lab.gallery.recipes import DEFAULTS, built_in_names
from clip_lab.model.checkpoints import NAMED
from clip_lab.reading.toml_file import Section, checked_path, suggestion
from clip_lab.retrieval.examples import QUERIES

FORMAT_VERSION = 1
_BUILT_IN = PACKAGE / "data" / "course.toml"
_PROBE_GOES_HERE = "[probe]\n"
_KEYS = "version title accent logo model galleries views queries attack probe lesson".split()
_STEP_KEYS = (
    "id title question view predict choices answer explain exercise keep write play minutes needs "
    "points rubric"
).split()
_MOST_CHOICES = 8
_FOR_MATHS = "Put a text that has maths between '''three single quotes'''."
_LOOK = [field.name for field in dataclasses.fields(Overlay) if field.name != "text"]
_NOT_SETTINGS = (
    "embed",
    "__theme",
    "lesson",
    "step",
    "join",
)  # they come along when a link is copied


def built_in_text() -> str:
    """With the probe's prompts, which also are a file of their own, as its [probe] table."""
    prompts = plan.BUILT_IN.read_text("utf-8").partition("\nversion = 1\n\n")[2]
    probe = _PROBE_GOES_HERE + prompts.replace("\n[", "\n[probe.")
    return _BUILT_IN.read_text("utf-8").replace(_PROBE_GOES_HERE, probe)


@functools.cache
def built_in_course() -> Course:
    return _course(Section.parse(built_in_text(), "The built-in course"), PACKAGE)


def read_course(path: str | Path | None = None) -> Course:
    if path is None:
        return built_in_course()
    path = user_path(path)
    return _course(Section.read(path), path.parent)


def as_published(course: Course, logo: str) -> str:
    """The file for a Space: with no rubric, and no path, since it is told those apart from it."""
    document = tomlkit.parse(course.source.text)
    for key in ("model", "galleries"):
        document.pop(key, None)
    if course.logo:
        document["logo"] = logo
    steps = [step for lesson in document.get("lesson", []) for step in lesson.get("step", [])]
    if not [step.pop("rubric") for step in steps if "rubric" in step]:
        return tomlkit.dumps(document)
    return tomlkit.dumps(document.unwrap())  # a comment beside a rubric may give as much away


def _course(file: Section, folder: Path) -> Course:
    file.require_version(FORMAT_VERSION)
    file.allow(*_KEYS)
    for key in ("galleries", "views", "queries"):
        if file.values.get(key) == []:
            raise file.mistake(f"Name at least one of the {key}, or leave this setting out.", key)
    lessons = _distinct(file.tables("lesson"), _lesson)
    added = (step.added_tab for lesson in lessons for step in lesson.steps)
    course = Course(
        title=file.get("title", _text("title", 80), "CLIP Lab"),
        accent=file.get("accent", Accent.read, None),
        logo=file.get(
            "logo", lambda it: Logo.read(folder / user_path(checked_path(it, "logo"))), None
        ),
        model=file.get("model", _beside(folder, "model", list(NAMED)), None),
        galleries=file.each("galleries", _beside(folder, "gallery", built_in_names())) or DEFAULTS,
        views=file.each("views", _text("view")),
        queries=file.each("queries", _text("query", limits.QUERY_CHARACTERS)) or QUERIES,
        attacks=tuple(map(_attack, file.tables("attack"))),
        plan=plan.plan_in(file.table("probe")) if "probe" in file.values else plan.read_plan(),
        tabs=tuple(dict.fromkeys(filter(None, added))),
        lessons=lessons,
        source=file,
    )
    if "lesson" in file.values:
        return course
    return dataclasses.replace(course, lessons=_built_in_lessons(course))


def _built_in_lessons(course: Course) -> tuple[Lesson, ...]:
    """Without the steps whose views this course does not offer."""

    def is_offered(step: Step) -> bool:
        return not step.view or course.offers(step.view["tab"], step.view.get("view", ""))

    lessons = [
        dataclasses.replace(lesson, steps=tuple(filter(is_offered, lesson.steps)))
        for lesson in built_in_course().lessons
    ]
    return tuple(lesson for lesson in lessons if any(step.view for step in lesson.steps))


def _attack(section: Section) -> AttackPreset:
    section.allow("gallery", "picture", "label", "word", *_LOOK)
    gallery, label, word = (section.get(key, _text(key)) for key in ("gallery", "label", "word"))
    with section.blaming("word"):
        Contest.of(label, word)
        overlay = Overlay(word, size=SIZE)
    for key in filter(section.values.__contains__, _LOOK):
        with section.blaming(key):
            overlay = dataclasses.replace(overlay, **{key: section.values[key]})
    picture = section.get("picture", lambda value: checked_path(value, "picture"))
    return AttackPreset(gallery, picture, label, overlay)


def _lesson(section: Section) -> Lesson:
    section.allow("id", "title", "about", "step")
    name = _id(section)
    steps = _distinct(section.tables("step"), lambda each: _step(each, name))
    if not steps:
        raise section.mistake("This lesson needs at least one [[lesson.step]].")
    title, about = section.get("title", _text("title", 80)), section.get("about", _prose, "")
    return Lesson(name, title, worded(about).plain, steps)


def _step(section: Section, lesson: str) -> Step:
    section.allow(*_STEP_KEYS)
    choices = section.each("choices", _choice)
    points, rubric = read_rubric(section)
    step = Step(
        lesson=lesson,
        id=_id(section),
        title=section.get("title", _text("title", 80)),
        question=section.get("question", _prose, ""),
        view=section.get("view", _view, {}),
        predict=section.get("predict", _text("figure's name"), ""),
        exercise=section.get("exercise", _one_of(KINDS, "exercise"), ""),
        keep=section.get("keep", _yes_or_no, False),
        write=section.get("write", _prose, ""),
        play=tuple(dict.fromkeys(section.each("play", _one_of(GAMES, "game")))),
        minutes=section.get(
            "minutes", lambda value: limits.checked_count(value, "minutes", 600), 0
        ),
        explain=section.get("explain", _prose, ""),
        choices=choices,
        answer=section.get("answer", lambda value: _one_of(choices, "choice")(_choice(value)), ""),
        needs=section.get("needs", _one_of(NEEDS, "need"), ""),
        points=float("exercise" in section.values) if points is None else points,
        rubric=rubric,
        source=section,
    )
    if step.points and not step.tasks:
        raise section.mistake("A step with “points” must ask for something.", "points")
    if not step.question and (step.tasks or not step.explain):
        raise section.mistake("The setting “question” is missing.")
    different = len({worded(choice).plain for choice in choices})
    if "choices" in section.values and not 2 <= different == len(choices) <= _MOST_CHOICES:
        raise section.mistake(f"Give 2 to {_MOST_CHOICES} different choices.", "choices")
    if choices and step.predict:
        raise section.mistake("A step has either “predict” or “choices”, not both.", "choices")
    for key in ("predict", "keep"):
        if getattr(step, key) and not step.view:
            raise section.mistake(f"A step with “{key}” needs a view.", key)
    for name in step.play:
        if GAMES[name].is_attack and step.view.get("tab") != "attack":
            raise section.mistake(f"The game “{name}” needs a view of the attack tab.", "play")
    return step


def _distinct(sections: Sequence[Section], read: Callable[[Section], Any]) -> tuple[Any, ...]:
    by_id: dict[str, Any] = {}
    for section in sections:
        made = read(section)
        if by_id.setdefault(made.id, made) is not made:
            raise section.mistake(f"The id “{made.id}” is taken already. Give this one another id.")
    return tuple(by_id.values())


def _id(section: Section) -> str:
    name = section.get("id", _text("id", 80), "") or section.get("title", _text("title", 80))
    words = re.findall(r"[^\W_]+", name.casefold())
    if not words or "".join(words).isdecimal():  # in a link, a number is a step's place
        raise section.mistake("This needs an id with a letter in it.")
    return "-".join(words)


def _text(what: str, most: int = limits.PROMPT_CHARACTERS) -> Callable[[Any], str]:
    return lambda value: limits.checked_text(value, what, most)


def _prose(value: Any, most: int = 2000) -> str:
    """In "\\frac" and "\\text", TOML has made a control character of the backslash."""
    if isinstance(value, str) and re.search(r"[\b\f]|\$[^$]*[\t\r][a-z][^$]*\$", value):
        raise LabError(f"Between double quotes, a backslash starts a code. {_FOR_MATHS}")
    worded(text := limits.checked_text(value, "text", most))
    return text


def _choice(value: Any) -> str:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return _prose(str(value) if is_number else value, limits.PROMPT_CHARACTERS)


def _yes_or_no(value: Any) -> bool:
    if not isinstance(value, bool):
        raise LabError(f"This must be true or false, without quotes, not {value!r:.40}.")
    return value


def _one_of(names: Collection[str], what: str) -> Callable[[Any], str]:
    def check(value: Any) -> str:
        if (name := limits.checked_text(value, what)) not in names:
            raise LabError(f"There is no {what} “{name}”. {suggestion(name, names)}")
        return name

    return check


def _view(value: Any) -> dict[str, str]:
    query = limits.checked_text(value, "view", 8000).split("?", 1)[-1]
    pairs = urllib.parse.parse_qsl(query)
    view = {name: text for name, text in pairs if name not in _NOT_SETTINGS}
    if "tab" not in view:
        raise LabError("A view is a link from the lab's address bar, such as ?tab=recall.")
    if view["tab"] == ADDED_TAB and not view.get("title"):
        raise LabError("Name the added tab, as in ?tab=added&title=My+experiment.")
    return view


def _beside(folder: Path, what: str, built_in: Sequence[str]) -> Callable[[Any], str]:
    """A path is read from the course file's own folder, wherever the command is run."""

    def resolve(value: Any) -> str:
        name = checked_path(value, what)
        path = folder / user_path(name)
        is_path = name not in built_in and os.path.exists(path)  # noqa: PTH110 - it never raises
        return str(path.resolve()) if is_path else name

    return resolve
