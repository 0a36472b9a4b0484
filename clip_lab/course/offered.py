"""Finding a view and reading its settings, among the views that a course offers."""

import urllib.parse
from collections.abc import Mapping
from typing import Any

from clip_lab.course.outline import Course
from clip_lab.errors import LabError
from clip_lab.reading.toml_file import suggestion
from clip_lab.views import VIEWS
from clip_lab.views.common.settings import Settings
from clip_lab.views.common.view import View

TABS = list(dict.fromkeys(view.tab for view in VIEWS.values()))


def views_of(tab: str) -> list[View[Any]]:
    return [view for view in VIEWS.values() if view.tab == tab]


def link_to(view: View[Any], settings: Settings) -> str:
    """A tab's first view need not be named."""
    named = {} if view is views_of(view.tab)[0] else {"view": view.name}
    return "?" + urllib.parse.urlencode({"tab": view.tab, **named, **settings.in_link})


def is_offered(course: Course, view: View[Any]) -> bool:
    """A helper, such as the attack's picker, goes with its tab."""
    return course.offers(view.tab, view.name if view.title else "")


def find_view(course: Course, tab: str, name: object = None) -> View[Any]:
    """With no name, the tab's first that the course offers."""
    if not (views := views_of(tab)):
        raise LabError(f"There is no tab “{tab:.40}”. {suggestion(tab, TABS)}")
    if name and len(views) > 1:
        view = VIEWS.get(f"{tab}/{name}")
        if view is None:
            names = [each.name for each in views]
            raise LabError(f"There is no view {name!r:.60}. Choose from: {', '.join(names)}.")
    else:
        view = next((it for it in views if it.title and is_offered(course, it)), views[0])
    if not is_offered(course, view):
        raise LabError(
            f"This course does not offer the view “{view.key}”: it is not among its `views`."
        )
    return view


def read_settings(
    course: Course, tab: str, values: Mapping[str, Any], from_link: bool = False
) -> tuple[View[Any], Settings]:
    """Unlike the page, this falls back on nothing: it would be another view's result."""
    view = find_view(course, tab, values.get("view"))
    given, mistakes = view.defaults.read(values, from_link)
    if mistakes:
        raise LabError(mistakes[0])
    return view, view.from_link(given) if from_link else view.defaults.but(**given)
