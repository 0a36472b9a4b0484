"""One request, from a change of settings to the HTML of a tab. No Gradio here."""

import contextlib
import threading
import time
from collections.abc import Container, Mapping
from typing import Any

from cachetools import LRUCache

from clip_lab.errors import Cancelled, LabError, NotReady
from clip_lab.ui import links
from clip_lab.ui.links import Settings
from clip_lab.ui.tabs.base import Tab, Visit

_ABOUT_A_PICTURE = {"picture", "label", "style"}
_ABOUT_A_GALLERY = {"gallery", "gold", "by", "size"} | _ABOUT_A_PICTURE


class Presenter:
    def __init__(self) -> None:
        self._results: LRUCache[Any, str] = LRUCache(16 * 2**20, getsizeof=len)
        self._lock = threading.Lock()

    def show(
        self,
        tab: Tab,
        visit: Visit,
        changes: Mapping[str, Any],
        upload: Any = None,
        from_link: bool = False,
        preview: bool = False,
    ) -> tuple[str, Settings]:
        """The tab's HTML and settings after `changes`. A mistake becomes a notice in it."""
        visitor = visit.visitor
        before = settings = visitor.settings.get(tab.id, tab.defaults)
        parsed, notices = _parse(tab, changes, from_link)
        body = ""
        try:
            if notices and not from_link:
                raise LabError(notices.pop())
            try:
                if upload is not None:
                    visitor.first_upload = visitor.first_upload or time.monotonic()
                    parsed = tab.receive(upload, visit) | parsed
                settings = visitor.settings[tab.id] = tab.change(before, parsed, visit)
                settings = visitor.settings[tab.id] = tab.complete(settings, visit)
                body = (
                    tab.preview(settings, visit) if preview else self._result(tab, settings, visit)
                )
            except LabError as error:
                if not (from_link and parsed) or isinstance(error, Cancelled | NotReady):
                    raise
                notices.append(f"Part of the link could not be followed. {error}")
                settings, body = self._fall_back(tab, visit, parsed)
            if not preview:
                visitor.ran[tab.id] = settings
        except LabError as error:
            notices.append(str(error))
        query, panel = links.query_string(tab.id, tab.fields, settings), None
        if isinstance(page := changes.get("share"), str):
            try:
                panel = links.share(page, query)
            except LabError as error:
                notices.append(str(error))
        frame = visit.render(
            "frame.html",
            toolbar=tab.toolbar(settings, visit),
            body=body,
            notices=notices,
            query=query,
            share=panel,
            is_private=tab.is_private(settings),
        )
        return frame, settings

    def _fall_back(self, tab: Tab, visit: Visit, link: Settings) -> tuple[Settings, str]:
        """As much of the link as works, and at worst the tab's own example."""

        def without(dropped: Container[str]) -> tuple[Settings, str]:
            kept = {name: value for name, value in link.items() if name not in dropped}
            settings = visit.visitor.settings[tab.id] = tab.complete(tab.defaults | kept, visit)
            return settings, self._result(tab, settings, visit)

        singly = [{name} for name in reversed(link) if name not in ("gallery", "picture")]
        for dropped in (*singly, _ABOUT_A_PICTURE, _ABOUT_A_GALLERY):
            with contextlib.suppress(LabError):
                return without(dropped)
        return without(link)

    def _result(self, tab: Tab, settings: Settings, visit: Visit) -> str:
        """Sixty students who tap one preset share one rendering of it."""
        if tab.is_private(settings):
            return tab.result(settings, visit)
        key = tab.id, tuple(settings.items()), visit.room.generation
        with self._lock:
            html = self._results.get(key)
        if html is None:
            html = tab.result(settings, visit)
            with self._lock:
                self._results[key] = html
        return html


def _parse(tab: Tab, changes: Mapping[str, Any], from_link: bool) -> tuple[Settings, list[str]]:
    parsed, notices = {}, []
    if changes.get("tab", tab.id) != tab.id:
        notices.append(f"The link names no tab of this lab ({changes['tab']!r:.40}).")
    for name, field in tab.fields.items():
        if name in changes and (field.in_link or not from_link):
            try:
                parsed[name] = field.parse(changes[name], name)
            except LabError as error:
                notices.append(f"{error} The default is used instead." if from_link else str(error))
    return parsed, notices
