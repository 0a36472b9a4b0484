"""The links that lead from one view to another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from clip_lab.classroom.access import Access
from clip_lab.course.offered import find_view, is_offered
from clip_lab.course.outline import Course
from clip_lab.errors import LabError
from clip_lab.views import TOPICS
from clip_lab.views.common.view import View

Pages = dict[str, list[View[Any]]]


@dataclass(frozen=True)
class Link:
    title: str
    leads_to: dict[str, str]
    is_chosen: bool


def offered_topics(course: Course) -> dict[str, Pages]:
    def offered(pages: Pages) -> Pages:
        left = {
            page: [it for it in views if is_offered(course, it)] for page, views in pages.items()
        }
        return {page: views for page, views in left.items() if any(it.title for it in views)}

    return {topic: left for topic, pages in TOPICS.items() if (left := offered(pages))}


def links_around(pages: Pages, chosen: View[Any], access: Access) -> tuple[list[Link], list[Link]]:
    """To the `pages` of its topic, and to the other views of its page."""
    row = [Link(page, _place_of(views[0]), chosen in views) for page, views in pages.items()]
    beside = next(views for views in pages.values() if chosen in views)
    others = [it for it in beside if it.label and it is not chosen and it.is_available(access)]
    return row, [Link(view.label, _place_of(view), False) for view in others]


def leads_somewhere(course: Course, tab: str, changes: Mapping[str, Any]) -> bool:
    """Whether a button that makes these changes in `tab` is worth showing."""
    try:
        return bool(find_view(course, changes.get("tab", tab), changes.get("view")))
    except LabError:
        return False


def _place_of(view: View[Any]) -> dict[str, str]:
    return {"tab": view.tab} | ({"view": view.name} if view.name else {})
