"""The lecture's worked example. It works even when no model does."""

from typing import Any, ClassVar

import gradio as gr

from clip_lab.errors import LabError
from clip_lab.experiments import toy
from clip_lab.experiments.toy_table import read_space
from clip_lab.ui import links, uploads
from clip_lab.ui.links import Field, Settings
from clip_lab.ui.tabs.base import Controls, Tab, Visit, changed

_WOMAN_ANGLE = round(toy.LECTURE.points[3].angle, 3)


class ToyTab(Tab):
    id = "toy"
    title = "Worked example"
    fields: ClassVar[dict[str, Field]] = {
        "angle": links.number(_WOMAN_ANGLE, -180, 180),
        "gold": links.text(),
        "own": Field(False, lambda value, _: value is True, in_link=False),
    }

    def build(self) -> Controls:
        with gr.Row(elem_classes="ask"):
            angle = gr.Slider(
                -180,
                180,
                _WOMAN_ANGLE,
                step=0.5,
                label="Query angle",
                scale=3,
                buttons=[],
            )
            table = gr.UploadButton("Load a CSV", scale=0, min_width=110)
        return Controls({"angle": angle}, (angle.input,), table, table.upload)

    def presets(self, visit: Visit) -> list[Settings]:
        return [{}]

    def change(self, before: Settings, changes: Settings, visit: Visit) -> Settings:
        return before | ({"gold": ""} if changed(before, changes, "own") else {}) | changes

    def complete(self, settings: Settings, visit: Visit) -> Settings:
        is_own = settings["own"] and visit.visitor.vectors is not None
        return settings | {"own": is_own, "gold": settings["gold"] or ("" if is_own else "ceo")}

    def receive(self, payload: Any, visit: Visit) -> Settings:
        visit.visitor.vectors = read_space(uploads.uploaded_file(payload))
        return {"own": True, "gold": ""}

    def is_private(self, settings: Settings) -> bool:
        return settings["own"]

    def result(self, settings: Settings, visit: Visit) -> str:
        space = (visit.visitor.vectors if settings["own"] else None) or toy.LECTURE
        turn = toy.turn_query(space, settings["angle"], settings["gold"]) if space.is_flat else None
        try:
            leans, no_table = toy.occupation_table(space), ""
        except LabError as error:
            leans, no_table = [], str(error)
        return visit.render(
            "toy.html", settings=settings, space=space, turn=turn, leans=leans, no_table=no_table
        )
