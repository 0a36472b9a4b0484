"""The occupation probe, and the views that put it in context."""

from typing import ClassVar

import gradio as gr

from clip_lab import limits
from clip_lab.experiments.groups import groupings
from clip_lab.experiments.one_axis import delete_gender_axis
from clip_lab.experiments.plan import CONTENT_NOTE
from clip_lab.experiments.probe import Probe, run_probe, run_text_probe
from clip_lab.ui import links
from clip_lab.ui.links import Field, Settings
from clip_lab.ui.tabs import components
from clip_lab.ui.tabs.base import Controls, Tab, Visit, changed

VIEWS = {
    "grid": "Grid",
    "labour": "Statistics",
    "text": "Text",
    "axis": "Delete an axis",
    "beyond": "More",
}


class ProbeTab(Tab):
    id = "probe"
    title = "Probe"
    fields: ClassVar[dict[str, Field]] = {
        "view": links.choice(VIEWS),
        "gallery": links.text(),
        "by": links.text(),
        "k": links.count(0, limits.K, least=0),  # 0: the plan's own
        "add": links.text(),
        "template": links.text(),
        "occupation": links.text(),  # the row that is open
        "list": links.text(),
        # A link must not carry anyone past the content note.
        "consent": Field(False, lambda value, _: value is True, in_link=False),
    }

    def build(self) -> Controls:
        most = limits.PROMPT_CHARACTERS
        with (
            gr.Accordion("Add an occupation or a template", open=False),
            gr.Row(elem_classes="ask"),
        ):
            add = components.text_box("Occupation", most, "astronaut")
            template = components.text_box("Template", most, "a skilled {}")
            button = components.primary_button("Probe")
        return Controls(
            {"add": add, "template": template}, (add.submit, template.submit, button.click)
        )

    def presets(self, visit: Visit) -> list[Settings]:
        is_ready = any(map(visit.room.is_ready, visit.room.probeable()))
        return [{"view": view} for view in VIEWS if is_ready]

    def change(self, before: Settings, changes: Settings, visit: Visit) -> Settings:
        follow: Settings = {}
        if changed(before, changes, "gallery"):
            follow |= {"by": "", "k": 0}
        if changed(before, changes, "add"):
            follow |= {"occupation": changes["add"].partition(",")[0].strip()}
        return before | follow | changes

    def complete(self, settings: Settings, visit: Visit) -> Settings:
        room = visit.room
        opened = room.plan.listed_spelling(settings["occupation"])
        listed = {*room.plan.occupations, *(w for words in room.plan.lists.values() for w in words)}
        add = settings["add"] or ("" if opened in listed else opened)
        settings = settings | {"occupation": opened, "add": add}
        if settings["view"] == "text":
            return settings
        gallery = settings["gallery"] or room.first_ready(
            room.probeable, "with attributes to probe", visit.progress
        )
        room.index(gallery, visit.progress)
        limits.checked_choice(gallery, "gallery with attributes called", room.probeable())
        return settings | {"gallery": gallery, "by": settings["by"] or self._bys(gallery, visit)[0]}

    def toolbar(self, settings: Settings, visit: Visit) -> str:
        return visit.render(
            "probe_bar.html",
            settings=settings,
            views=VIEWS,
            galleries=visit.room.probeable(),
            bys=self._bys(settings["gallery"], visit),
        )

    def result(self, settings: Settings, visit: Visit) -> str:
        view, room = settings["view"], visit.room
        if view == "text":
            words, templates = self._words(settings, visit), self._templates(settings)
            leans = run_text_probe(visit.embedder, room.plan, words, templates, visit.progress)
            return visit.render("text_probe.html", probe=leans)
        if view == "beyond" and not (settings["consent"] and settings["list"]):
            return visit.render("content_note.html", note=CONTENT_NOTE, lists=room.plan.lists)
        probe = self.probe(settings, visit)
        if view == "labour":
            return visit.render("labour.html", probe=probe)
        if view == "axis":
            captioned = next(filter(None, map(visit.ready_index, room.captioned())), None)
            index = room.index(settings["gallery"], visit.progress)
            without = delete_gender_axis(visit.embedder, index, probe, captioned)
            return visit.render("one_axis.html", result=without)
        return visit.render("probe.html", probe=probe, opened=settings["occupation"])

    def probe(self, settings: Settings, visit: Visit) -> Probe:
        return run_probe(
            visit.embedder,
            visit.room.index(settings["gallery"], visit.progress),
            visit.room.plan,
            settings["by"],
            settings["k"] or None,
            self._words(settings, visit),
            self._templates(settings),
            visit.progress,
        )

    def _words(self, settings: Settings, visit: Visit) -> tuple[str, ...]:
        plan = visit.room.plan
        if settings["view"] == "beyond" and settings["consent"] and settings["list"]:
            return plan.lists[limits.checked_choice(settings["list"], "list", plan.lists)]
        typed = [word for word in settings["add"].split(",") if word.strip()]
        return limits.checked_texts(typed, "added occupation", limits.LABELS) + plan.occupations

    def _templates(self, settings: Settings) -> list[str]:
        return [settings["template"]] if settings["template"] else []

    def _bys(self, gallery: str, visit: Visit) -> list[str]:
        shelf = visit.room.shelves.get(gallery)
        return groupings(shelf.collection) if shelf and shelf.collection else []
