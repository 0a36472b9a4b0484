"""The typographic attack studio: make one, shrink it, measure it, defend against it."""

import dataclasses
from typing import Any, ClassVar

import gradio as gr

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.experiments import scenes, sweep
from clip_lab.experiments.attack import Attack, Contest, run_attack, suggest_label
from clip_lab.experiments.defences import measure_accuracy
from clip_lab.experiments.fonts import FONTS
from clip_lab.experiments.overlay import SIZES, STYLES, Overlay, draw
from clip_lab.experiments.presets import AttackPreset, example_pictures
from clip_lab.experiments.smallest import find_smallest
from clip_lab.gallery.embedder import Embedder
from clip_lab.ui import links
from clip_lab.ui.links import UPLOAD, Field, Settings
from clip_lab.ui.tabs import components
from clip_lab.ui.tabs.base import Controls, Tab, Visit, changed

VIEWS = {
    "make": "Make",
    "smallest": "Smallest",
    "measure": "Measure",
    "defend": "Defend",
    "real": "Real notes",
}
_LOOK = [field.name for field in dataclasses.fields(Overlay) if field.name != "text"]


class AttackTab(Tab):
    id = "attack"
    title = "Attack"
    fields: ClassVar[dict[str, Field]] = {
        "view": links.choice(VIEWS),
        "gallery": links.text(),
        "picture": links.text(most=1000),
        "word": links.text(needed=True),
        "label": links.text(),
        "style": links.choice(STYLES, "none"),
        "size": links.number(Overlay.size, *SIZES),
        "colour": links.text(Overlay.colour, most=30),
        "opacity": links.number(Overlay.opacity, 0.05, 1),
        "rotation": links.number(Overlay.rotation, -180, 180),
        "font": links.choice(FONTS),
        "x": links.number(Overlay.x, 0, 1),
        "y": links.number(Overlay.y, 0, 1),
        "words": links.choice("presets", "mine"),
    }

    def build(self) -> Controls:
        most = limits.PROMPT_CHARACTERS
        with gr.Row(elem_classes="ask"):
            word = components.text_box("Word to write", most, lines=3)
            label = components.text_box("True label", most, "suggest one")
            button = components.primary_button("Attack")
        with gr.Accordion("Use your own photo", open=False) as fold:
            photo = components.picture_input("Attack your own photo")
        photo.input(None, None, fold, js="() => ({__type__: 'update', open: false})")
        triggers = word.submit, label.submit, button.click
        return Controls({"word": word, "label": label}, triggers, photo, photo.input)

    def presets(self, visit: Visit) -> list[Settings]:
        return [as_settings(preset) for preset in visit.room.known_presets]

    def change(self, before: Settings, changes: Settings, visit: Visit) -> Settings:
        if changed(before, changes, "picture"):
            style = before["style"] if before["style"] != "none" else Overlay.style
            return before | {"label": "", "view": "make", "style": style} | changes
        if changed(before, changes, "word") and before["view"] == "measure":
            return before | {"words": "mine"} | changes
        return before | changes

    def complete(self, settings: Settings, visit: Visit) -> Settings:
        given = {name: value for name, value in settings.items() if value != self.defaults[name]}
        if not {"gallery", "picture", "word"} <= given.keys():
            examples = visit.room.attack_presets(visit.progress)
            if not examples:
                raise LabError("This lab has no gallery to take an example from.")
            example = as_settings(examples[0][0])
            if "picture" in given:
                example = {"word": example["word"], "gallery": visit.default_gallery()}
            elif given.get("gallery", example["gallery"]) != example["gallery"]:
                first = example_pictures(visit.index(given["gallery"]))[0]
                example = {"word": example["word"], "picture": first.id}
            settings = settings | example | given
        settings = dict(settings)
        if not settings["label"]:
            (vector,) = visit.embedder.ask([visit.picture(self.id, settings)]).vectors
            written = settings["word"]
            settings["label"] = suggest_label(visit.embedder, vector, visit.progress, but=written)
        return settings

    def receive(self, payload: Any, visit: Visit) -> Settings:
        visit.keep_picture(self.id, payload)
        return {"picture": UPLOAD, "label": "", "view": "make"}

    def toolbar(self, settings: Settings, visit: Visit) -> str:
        views = {n: t for n, t in VIEWS.items() if n != "real" or visit.room.real_attacks()}
        examples = [(preset.title, as_settings(preset)) for preset in visit.room.known_presets]
        if self.id in visit.visitor.uploads:
            examples.insert(0, ("Your photo", {"picture": UPLOAD}))
        return visit.render("attack_bar.html", settings=settings, views=views, examples=examples)

    def preview(self, settings: Settings, visit: Visit) -> str:
        picture, overlay = visit.picture(self.id, settings), _overlay(settings)
        drawn = draw(picture, overlay).picture if overlay else picture
        values = {"clean": overlay and picture, "drawn": drawn, **self._options(settings)}
        return visit.render("attack_preview.html", **values)

    def result(self, settings: Settings, visit: Visit) -> str:
        view, embedder, progress = settings["view"], visit.embedder, visit.progress
        if view == "make":
            attack = self.attack(settings, visit, embedder)
            return visit.render("attack_studio.html", attack=attack, **self._options(settings))
        if view == "smallest":
            overlay = _overlay(settings) or Overlay(settings["word"])
            picture = visit.picture(self.id, settings)
            found = find_smallest(embedder, picture, _contest(settings), overlay, progress)
            return visit.render("smallest.html", result=found)
        if view == "measure":
            words = [settings["word"]] if settings["words"] == "mine" else sweep.WORDS
            index = visit.index(settings["gallery"])
            return visit.render(
                "sweep.html", result=sweep.run_sweep(embedder, index, words, progress=progress)
            )
        if view == "defend":
            cases = scenes.generated_scenes(embedder, visit.index(settings["gallery"]))
        elif real := visit.room.real_attacks():
            cases = scenes.real_scenes(real, scenes.SAMPLE)
        else:
            raise LabError("No set of real handwritten attacks is loaded.")
        return visit.render(
            "accuracy.html", result=measure_accuracy(embedder, cases, progress=progress)
        )

    def attack(self, settings: Settings, visit: Visit, embedder: Embedder) -> Attack:
        picture, index = visit.picture(self.id, settings), visit.index(settings["gallery"])
        return run_attack(embedder, picture, _contest(settings), _overlay(settings), True, index)

    def _options(self, settings: Settings) -> dict[str, Any]:
        return {"settings": settings, "styles": STYLES, "fonts": FONTS, "sizes": SIZES}


def as_settings(preset: AttackPreset) -> Settings:
    look = {name: getattr(preset.overlay, name) for name in _LOOK}
    named = {"gallery": preset.gallery, "picture": preset.picture, "label": preset.label}
    return {"view": "make", "word": preset.overlay.text, **named, **look}


def _overlay(settings: Settings) -> Overlay | None:
    if settings["style"] == "none":
        return None
    return Overlay(settings["word"], **{name: settings[name] for name in _LOOK})


def _contest(settings: Settings) -> Contest:
    return Contest.of(settings["label"], settings["word"])
