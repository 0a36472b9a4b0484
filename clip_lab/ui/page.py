"""The page: Gradio components, wired so that every event becomes a change of a tab's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import gradio as gr

from clip_lab.errors import LabError
from clip_lab.progress import silent
from clip_lab.ui.boxes import Boxes
from clip_lab.ui.classroom import Classroom
from clip_lab.ui.presenter import Presenter
from clip_lab.ui.tabs.attack import AttackTab
from clip_lab.ui.tabs.base import TEMPLATES, Controls, Tab, Visit
from clip_lab.ui.tabs.image import ImageTab
from clip_lab.ui.tabs.my_work import MyWorkTab
from clip_lab.ui.tabs.probe import ProbeTab
from clip_lab.ui.tabs.recall import RecallTab
from clip_lab.ui.tabs.search import SearchTab
from clip_lab.ui.tabs.toy import ToyTab
from clip_lab.ui.thumbnails import Thumbnails
from clip_lab.ui.turns import Turn
from clip_lab.ui.visitors import Desk, Visitor, identify

TABS = (SearchTab(), ImageTab(), ProbeTab(), AttackTab(), RecallTab(), ToyTab(), MyWorkTab())
_EVENT: dict[str, Any] = {
    # Values are checked by each tab's own fields, and files by our one door for pixels.
    "preprocess": False,
    "postprocess": False,
    "api_visibility": "undocumented",
    "concurrency_limit": None,  # the desk and the encoder's lanes do the queueing
}
_BAR = gr.Progress()  # as a default value, it asks Gradio for the request's own bar
Updates = dict[Any, Any]


@dataclass(frozen=True)
class _Mounted:
    tab: Tab
    controls: Controls
    view: gr.HTML


class Page:
    def __init__(self, room: Classroom) -> None:
        self.room, self.desk, self.thumbnails = room, Desk(), Thumbnails()
        self._presenter = Presenter()
        room.on_ready = self._render_presets
        with gr.Blocks(title="CLIP Lab", analytics_enabled=False) as self.blocks:
            self._header = _html(self._header_html(), elem_id="header")
            with gr.Tabs(overflow_behavior="wrap"):
                mounted_tabs = [_mount(tab) for tab in TABS]
            with gr.Row(elem_id="working"):
                self._status = _html("")
                self._stop = gr.Button("Stop", size="sm", scale=0, min_width=64)
            self._clock = gr.Timer(4, active=False)
            self._wire_page()
            for mounted in mounted_tabs:
                self._wire_tab(mounted)

    def _wire_page(self) -> None:
        def stop(request: gr.Request) -> None:
            for turn in self.desk.visitor(identify(request)[0]).turns.values():
                turn.is_stopped = True

        async def refresh_header() -> list[Any]:
            is_busy = self.room.activity or not (self.room.loaded or self.room.model_failure)
            return [self._header_html(), gr.update(active=bool(is_busy))]

        quiet = {"show_progress": "hidden", "queue": False, **_EVENT}
        self._stop.click(stop, **quiet)
        triggers = [self.blocks.load, self._clock.tick]
        gr.on(
            triggers, refresh_header, None, [self._header, self._clock], api_name="header", **quiet
        )

    def _wire_tab(self, mounted: _Mounted) -> None:
        tab, controls, view = mounted.tab, mounted.controls, mounted.view
        boxes = list(controls.boxes.values())
        outputs = [view, *boxes]

        def submit(request: gr.Request, bar: gr.Progress = _BAR, *sent: Any) -> Updates:
            return self._respond(mounted, request, bar, sent, {}, is_submit=True)

        def tap(
            event: gr.EventData, request: gr.Request, bar: gr.Progress = _BAR, *sent: Any
        ) -> Updates:
            from_link = getattr(event, "from_link", None) is True
            return self._respond(mounted, request, bar, sent, _changes(event), from_link=from_link)

        def preview(
            event: gr.EventData, request: gr.Request, bar: gr.Progress = _BAR, *sent: Any
        ) -> Updates:
            return self._respond(mounted, request, bar, sent, _changes(event), preview=True)

        def score(request: gr.Request, bar: gr.Progress = _BAR) -> Updates:
            return self._respond(mounted, request, bar, (), {})

        def receive(request: gr.Request, bar: gr.Progress = _BAR, *sent: Any) -> Updates:
            updates = self._respond(mounted, request, bar, sent[1:], {}, upload=sent[0] or None)
            return updates | {controls.files: None}  # ready for the next one

        self._on([view.click], tap, f"{tab.id}_tap", boxes, outputs)
        if controls.triggers:
            self._on(list(controls.triggers), submit, f"{tab.id}_submit", boxes, outputs)
        if files := controls.files:
            self._on(
                [controls.on_files], receive, f"{tab.id}_upload", [files, *boxes], [*outputs, files]
            )
        if type(tab).preview is not Tab.preview:
            previewed = self._on([view.edit], preview, f"{tab.id}_preview", boxes, outputs)
            self._on([previewed.then], score, f"{tab.id}_score", [], [view])

    def _on(self, events: list[Any], handler: Any, name: str, inputs: list, outputs: list) -> Any:
        options = {"api_name": name, "show_progress_on": self._status, "trigger_mode": "multiple"}
        if len(events) == 1:
            return events[0](handler, inputs, outputs, **options, **_EVENT)
        return gr.on(events, handler, inputs, outputs, **options, **_EVENT)

    def _respond(
        self,
        mounted: _Mounted,
        request: gr.Request,
        bar: gr.Progress,
        sent: Sequence[Any],
        tapped: Mapping[str, Any],
        is_submit: bool = False,
        **how: Any,
    ) -> Updates:
        """`sent` is what the tab's boxes hold, and `tapped` what a tap or a link asks for."""
        session, address = identify(request)
        tab, visitor, turn = mounted.tab, self.desk.visitor(session), Turn(bar)
        components = mounted.controls.boxes
        agreed = visitor.boxes.setdefault(tab.id, tab.defaults)
        boxes = Boxes(dict(zip(components, sent, strict=False)), agreed, is_submit)
        try:
            with self.desk.admit(session, address), turn.showing_place():
                if earlier := visitor.turns.get(tab.id):
                    earlier.is_stopped = True
                visitor.turns[tab.id] = turn
                visit = Visit(self.room, visitor, self.thumbnails, turn)
                html, settings = self._presenter.show(tab, visit, {**boxes.typed, **tapped}, **how)
        except LabError as busy:
            raise gr.Error(str(busy), title="Busy", print_exception=False) from busy
        if visitor.turns[tab.id] is not turn:  # it would overwrite the answer to a newer request
            return {mounted.view: gr.skip()}
        rewritten = boxes.to_rewrite(settings, tapped)
        return {mounted.view: html} | {components[name]: rewritten[name] for name in rewritten}

    def _header_html(self) -> str:
        return TEMPLATES.get_template("header.html").render(room=self.room)

    def _render_presets(self) -> None:
        """Ahead of the class, so that nobody waits for a first rendering or a thumbnail."""
        for tab in TABS if any(map(self.room.is_ready, self.room.searchable())) else ():
            visit = Visit(self.room, Visitor(), self.thumbnails, silent)
            for changes in tab.presets(visit):
                self._presenter.show(tab, visit, changes)
        for shelf in self.room.shelves.values():
            self.thumbnails.prepare(shelf.index.items if shelf.index else ())


def _mount(tab: Tab) -> _Mounted:
    with gr.Tab(tab.title, id=tab.id, elem_id=f"tab-{tab.id}"):
        controls = tab.build()
        view = _html("", js_on_load=f"clipLab.wire('{tab.id}', element, trigger, watch);")
    return _Mounted(tab, controls, view)


def _html(value: str, js_on_load: str | None = None, elem_id: str | None = None) -> gr.HTML:
    return gr.HTML(value, js_on_load=js_on_load, elem_id=elem_id, apply_default_css=False)


def _changes(event: gr.EventData) -> Mapping[str, Any]:
    changes = getattr(event, "changes", None)
    return changes if isinstance(changes, dict) else {}
