"""The chips that lead from one view to another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from clip_lab.classroom.access import Access
from clip_lab.course.offered import find_view, is_offered, views_of
from clip_lab.course.outline import Course
from clip_lab.errors import LabError
from clip_lab.views import TOPICS
from clip_lab.views.common.view import View

Pages = dict[str, list[View[Any]]]


@dataclass(frozen=True)
class Chip:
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


def chip_rows(pages: Pages, chosen: View[Any], access: Access) -> tuple[list[Chip], list[Chip]]:
    """One for the `pages` of its topic, and one for the views of its page."""
    first_row, second_row = [], []
    for page, views in pages.items():
        if not (usable := [it for it in views if it is chosen or it.is_available(access)]):
            continue
        is_whole_tab = views == views_of(views[0].tab)  # then it opens where it was left
        place = {"tab": views[0].tab} if is_whole_tab else _place_of(usable[0])
        first_row.append(Chip(page, place, chosen in views))
        if chosen in views:
            second_row = [Chip(it.label, _place_of(it), it is chosen) for it in usable if it.label]
    return first_row, second_row


def leads_somewhere(course: Course, tab: str, changes: Mapping[str, Any]) -> bool:
    """Whether a button that makes these changes in `tab` is worth showing."""
    try:
        return bool(find_view(course, changes.get("tab", tab), changes.get("view")))
    except LabError:
        return False


def _place_of(view: View[Any]) -> dict[str, str]:
    return {"tab": view.tab, "view": view.name}
