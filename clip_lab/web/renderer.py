"""One request, from its settings to the HTML of a view. It keeps nothing about who asked."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, with_config
from pydantic.alias_generators import to_camel

from clip_lab import limits
from clip_lab.course.journal import Subject
from clip_lab.course.outline import Course
from clip_lab.errors import Cancelled, Interrupted, LabError, NotReady
from clip_lab.progress import is_long, silent
from clip_lab.report import views
from clip_lab.web.classroom.galleries import OWN_GALLERY
from clip_lab.web.classroom.room import Classroom
from clip_lab.web.offered import as_offered, leads_somewhere, offered_tabs
from clip_lab.web.settings import Settings
from clip_lab.web.shared_views import SharedViews
from clip_lab.web.tabs.tab import Tab, View
from clip_lab.web.thumbnails import Thumbnails
from clip_lab.web.visit import Visit

TEMPLATES = views.environment(Path(__file__).with_name("templates"))
Event = dict[str, Any]  # docs/development.md lists them
Send = Callable[[Event], None]
_ABOUT_A_PICTURE = {"picture", "upload", "label", "style"}
_ABOUT_A_GALLERY = {"gallery", "gold", "by", "size"} | _ABOUT_A_PICTURE


@with_config(ConfigDict(alias_generator=to_camel))  # as the page's script names them
@dataclass(frozen=True)
class ViewRequest:
    tab: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # whole, as they were last shown
    changes: Sequence[Mapping[str, Any]] = ()  # what the student has done since, in order
    from_link: bool = False  # `settings` are a link's parameters
    is_arrival: bool = False  # there is no result on screen to stay with, so show what works
    has_seen_note: bool = False  # the probe's content note, in this browser


class Renderer:
    def __init__(self, course: Course, thumbnails: Thumbnails) -> None:
        self._course, self._thumbnails = course, thumbnails
        self._tabs = offered_tabs(course)
        self._shared = SharedViews()

    def show(self, request: ViewRequest, visit: Visit, send: Send) -> None:
        """Send the controls and then the result, perhaps in stages. A mistake is a `LabError`."""
        tab = self._tab(request)
        settings, notices = _settings(tab, request)
        try:
            result = self._attempt(tab, settings, visit, send)
        except (Interrupted, NotReady):
            raise
        except LabError as error:
            if not (request.is_arrival and settings.given):
                raise
            what = "Part of the link could not be followed."
            what = what if request.from_link else "Your last view cannot be shown."
            notices.append(f"{what} {error} This is the nearest view that works.")
            result = self._fall_back(tab, settings, visit, send)
        send(result | {"notices": notices})

    def at_hand(self, request: ViewRequest, visit: Visit) -> list[Event]:
        """All that `show` would send, if that takes no work. Otherwise nothing."""
        tab = self._tab(request)
        try:
            asked, notices = _settings(tab, request)
            settings = self._shared.completed(
                as_offered(self._course, tab, asked), visit.room.stage
            )
            if html := self._shared.get(_shared_as(tab, settings, visit)):
                return [self._controls(tab, settings, visit), _result(html) | {"notices": notices}]
        except LabError:
            pass  # `show` meets it again, and knows what to fall back on
        return []

    def render_presets(self, room: Classroom) -> None:
        """Ahead of the class, so that nobody waits for a first rendering or a thumbnail."""
        visit = Visit(room, silent, patience=0)
        for tab in self._tabs:
            with contextlib.suppress(LabError):  # whoever asks for that view is told the same
                for changes in [{}, *tab.presets(visit)]:
                    if leads_somewhere(self._course, tab.id, changes):
                        self._render_ahead(tab, tab.defaults.but(**changes), visit)
        for index in room.galleries.indexes:
            self._thumbnails.prepare(index.items)

    def render_for_a_class(self, subject: Subject, visit: Visit) -> None:
        """All of them open it at the same moment, under the figure that it gave in float32."""
        request = ViewRequest(subject.tab, subject.settings)
        tab, visit = self._tab(request), Visit(visit.room, _refuse_long_work, patience=0)
        with contextlib.suppress(LabError):  # each is then told why, or waits for it
            self._render_ahead(tab, _settings(tab, request)[0], visit.for_the_record())

    def _tab(self, request: ViewRequest) -> Tab[Any]:
        return next((tab for tab in self._tabs if tab.id == request.tab), self._tabs[0])

    def _render_ahead(self, tab: Tab[Any], settings: Settings, visit: Visit) -> None:
        self._attempt(tab, settings, visit, lambda _: None, is_ahead=True)

    def _attempt(
        self, tab: Tab[Any], asked: Settings, visit: Visit, send: Send, is_ahead: bool = False
    ) -> Event:
        settings = asked = as_offered(self._course, tab, asked)
        stage = visit.room.stage
        try:
            settings = tab.complete(asked, visit)
        finally:  # so that a view which fails or waits still offers another gallery
            send(self._controls(tab, settings, visit))
        self._shared.note_completed(asked, stage, settings)
        if note := tab.note_before(settings, visit):
            return _result(self._render(tab, note, settings, visit))
        visit = visit.for_view(settings)
        key = _shared_as(tab, settings, visit)
        if not (html := self._shared.get(key, is_ahead)):
            for view in tab.stages(settings, visit):
                html = self._render(tab, view, settings, visit)
                if view.is_partial:
                    send({"type": "partial", "html": html})
            if view.may_change:
                return _result(html, may_change=True)
        if key is not None:
            self._shared.put(key, html, is_ahead)
        return _result(html)

    def _controls(self, tab: Tab[Any], settings: Settings, visit: Visit) -> Event:
        return {
            "type": "controls",
            "html": self._render(tab, tab.controls(settings, visit), settings, visit),
            "settings": dataclasses.asdict(settings),
            "link": settings.link(tab.id),
            "isPrivate": settings.is_private,
        }

    def _fall_back(self, tab: Tab[Any], settings: Settings, visit: Visit, send: Send) -> Event:
        """As much of the settings as works, and at worst the tab's own example."""
        for simpler in _simplified(settings):
            try:
                return self._attempt(tab, simpler, visit, send)
            except (Interrupted, NotReady):
                raise
            except LabError:
                continue
        return self._attempt(tab, tab.defaults, visit, send)

    def _render(self, tab: Tab[Any], view: View, settings: Settings, visit: Visit) -> str:
        always = {
            "src": self._thumbnails.address,
            "strip_src": self._thumbnails.strip_address,
            "live": True,
            "limits": limits,
            "has_second_model": visit.room.second_model.name is not None,
            "tabs": self._tabs,
            "leads_somewhere": functools.partial(leads_somewhere, self._course, tab.id),
        }
        frame = TEMPLATES.get_template("view.html")
        return frame.render(view.values | always, view=view, settings=settings)


def _shared_as(tab: Tab[Any], settings: Settings, visit: Visit) -> Hashable | None:
    return None if settings.is_private else tab.shared_as(settings, visit)


def _result(html: str, may_change: bool = False) -> Event:
    return {"type": "result", "html": html, "mayChange": may_change}


def _refuse_long_work(stage: str, done: int, total: int) -> None:
    if is_long(total):
        raise Cancelled


def _settings(tab: Tab[Any], request: ViewRequest) -> tuple[Settings, list[str]]:
    # A blank in whole settings is one that was never filled in, and no mistake.
    values = {name: value for name, value in request.settings.items() if value != ""}
    given, mistakes = tab.defaults.parse(values, request.from_link)
    notices = [f"{mistake} The default is used instead." for mistake in mistakes]
    if request.tab != tab.id:
        notices.append(f"The link names no tab of this lab ({request.tab!r:.40}).")
    settings = tab.change(tab.defaults, given) if request.from_link else tab.defaults.but(**given)
    for each in request.changes:
        changes, mistakes = tab.defaults.parse(each)
        if mistakes:
            raise LabError(mistakes[0])
        if getattr(settings, "gallery", "") == OWN_GALLERY and settings.differs(changes, "gallery"):
            # It may quote a private caption, and the new link would too.
            changes = changes | ({"query": ""} if hasattr(settings, "query") else {})
        settings = tab.change(settings, changes)
    if request.has_seen_note and hasattr(settings, "consent"):
        settings = settings.but(consent=True)
    return settings, notices


def _simplified(settings: Settings) -> Iterator[Settings]:
    given = settings.given
    singly = [{name} for name in reversed(given) if name not in ("gallery", "picture", "upload")]
    # Another of the student's photos must not stand in for one that they have removed.
    picture = [] if given.get("gallery") == OWN_GALLERY else [_ABOUT_A_PICTURE]
    for dropped in (*singly, *picture, _ABOUT_A_GALLERY):
        simpler = type(settings)(**{name: given[name] for name in given.keys() - dropped})
        if settings.is_private and not simpler.is_private:  # it now has a public link
            kept = simpler.given.keys() - set(settings.personal)
            simpler = type(settings)(**{name: given[name] for name in kept})
        yield simpler
