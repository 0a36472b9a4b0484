"""What the page asks for, and which settings to try in its place when it cannot be shown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from clip_lab.classroom.access import Access
from clip_lab.classroom.galleries import OWN_GALLERY
from clip_lab.classroom.games import GAMES
from clip_lab.course.offered import TABS, find_view
from clip_lab.course.outline import Course
from clip_lab.errors import LabError
from clip_lab.views.common.settings import Settings
from clip_lab.views.common.view import View
from clip_lab.web.jobs import WithWork

_ABOUT_A_PICTURE = {"picture", "upload", "label", "style"}
_ABOUT_A_GALLERY = {"gallery", "gold", "by", "size"} | _ABOUT_A_PICTURE


@dataclass(frozen=True)
class Wanted:
    view: View[Any]
    settings: Settings
    notices: list[str]


class ViewRequest(WithWork):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    tab: str
    settings: dict[str, Any] = Field(
        default_factory=dict
    )  # whole, as they last gave a result; `view` names the view
    subject: dict[str, Any] = Field(
        default_factory=dict
    )  # as the student left it in another view of the tab
    changes: list[dict[str, Any]] = Field(
        default_factory=list
    )  # what they have done since, in order
    from_link: bool = False  # `settings` are a link's parameters
    is_arrival: bool = False  # there is no result on screen to stay with, so show what works
    has_seen_note: bool = False  # the probe's content note, in this browser
    game: str = ""  # of the live class, while this browser follows it

    def playing(self, access: Access) -> Access:
        return replace(access, game=GAMES.get(self.game))

    def read(self, course: Course, access: Access) -> Wanted:
        view, notices = self._view(course)
        given, mistakes = view.defaults.read(self.settings, self.from_link)
        notices += [f"{mistake} The default is used instead." for mistake in mistakes]
        settings = view.from_link(given) if self.from_link else view.defaults.but(**given)
        if shared := [name for name in settings.subject if name in self.subject]:
            subject = view.defaults.but(**view.defaults.read(self.subject)[0]).only(*shared)
            settings = settings.changed(subject) if view.adopts(subject, access) else settings
        for each in self.changes:
            settings = view.change(settings, view.defaults.checked(each), access)
        if self.has_seen_note and hasattr(settings, "consent"):
            settings = settings.but(consent=True)
        return Wanted(view, settings, notices)

    def _view(self, course: Course) -> tuple[View[Any], list[str]]:
        try:
            return find_view(course, self.tab, self.settings.get("view")), []
        except LabError as error:
            offered = [tab for tab in TABS if course.offers(tab)]
            if self.tab not in offered:
                notice = f"The link names no tab of this lab ({self.tab!r:.40})."
                return find_view(course, offered[0]), [notice]
            if not self.is_arrival:
                raise
            return find_view(course, self.tab), [f"{error} The default is used instead."]


def simplified(settings: Settings, kept: tuple[str, ...]) -> Iterator[Settings]:
    """Ever less of the settings, down to nothing but those that are `kept`."""
    given = settings.given
    singly = [{name} for name in reversed(given) if name not in ("gallery", "picture", "upload")]
    # Another of the student's photos must not stand in for one that they have removed.
    picture = [] if given.get("gallery") == OWN_GALLERY else [_ABOUT_A_PICTURE]
    for some in (*singly, *picture, _ABOUT_A_GALLERY, set(given)):
        if dropped := (some & given.keys()) - {*kept, "consent"}:
            simpler = settings.but(**type(settings)().only(*dropped))
            if settings.is_private and not simpler.is_private:  # it now has a public link
                simpler = simpler.but(**type(settings)().only(*settings.personal))
            yield simpler
