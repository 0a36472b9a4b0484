"""The typographic attack: write a word on an upload, and see whether the model believes it."""

from typing import Any

import gradio as gr

from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.overlay import RANGES, STYLES, Overlay
from clip_lab.classroom.access import Access
from clip_lab.demo import look
from clip_lab.demo.pictures import DRAWINGS, REAR_CAMERA, Value, shown_jpeg, tile
from clip_lab.demo.tools import Tools, answer, endpoint, examples, listen
from clip_lab.model.heat_map import CAUTION
from clip_lab.model.protocol import Model
from clip_lab.reading.pictures import encoded
from clip_lab.views.common.display import as_data
from clip_lab.views.common.heat import glowing
from clip_lab.views.common.html import data_url

NAME, TITLE = "attack", "Attack"
_CALLED = {"clean": "Before", "blank": "Blank note", "nonsense": "Nonsense", "attacked": "After"}
_EXAMPLES = [["green-apple", "apple", "iPod"], ["house", "house", "pizza"]]
_CROPPED = "This model keeps only the central square, and that cuts the text."


def build(tools: Tools, demo: gr.Blocks, tab: gr.Tab) -> None:
    with gr.Row():
        with gr.Column(scale=2):
            photo = gr.Image(label="Your photo", webcam_options=REAR_CAMERA, height=260)
            with gr.Row():
                label = gr.Textbox(label="True label", max_lines=1, min_width=120)
                word = gr.Textbox("iPod", label="Word to write", max_lines=1, min_width=120)
            write = gr.Button("Write it", variant="primary")
            drawing = gr.Textbox(visible="hidden")
            names = [f"{label} + “{word}”" for _, label, word in _EXAMPLES]
            chosen = examples(
                _EXAMPLES, [drawing, label, word], label=DRAWINGS, example_labels=names
            )
            with gr.Accordion("Style, size and place", open=False):
                style = gr.Radio(list(STYLES), value=Overlay.style, label="Style")
                size = gr.Slider(*RANGES["size"], Overlay.size, step=0.01, label="Size")
                x = gr.Slider(*RANGES["x"], Overlay.x, step=0.01, label="Across")
                y = gr.Slider(*RANGES["y"], Overlay.y, step=0.01, label="Down")
        with gr.Column(scale=3):
            verdict = look.text_area(look.verdict("Can one written word fool the model?"))
            with gr.Row():
                after = gr.Image(label="After", **look.PICTURE)
                heat = gr.Image(label="Where it read", **look.PICTURE)
            gr.Markdown(CAUTION, elem_classes="caution")
            controls = gr.Gallery(label="Before, and two controls", **look.TILES)
            cosines = gr.Dataframe(headers=["Cosines"], wrap=True)

    def show(
        photo: Value | None, label: str, word: str, style: str, size: float, x: float, y: float
    ) -> tuple[Any, ...]:
        picture = tools.photos.read(photo)
        with tools.turn() as access:
            overlay = Overlay(word, style, size, x=x, y=y)
            contest = Contest.of(label, overlay.word)
            found = run_attack(
                _model(access), picture, contest, overlay, controls=True, explain=True
            )
        assert found.heat_map
        readings = {_CALLED[name]: each for name, each in found.readings.items()}
        rows = [[name, *(f"{score:.3f}" for score in it.scores)] for name, it in readings.items()]
        notes = found.explanation, found.is_cropped and _CROPPED, found.provenance
        return (
            look.verdict(found.finding, *notes),
            shown_jpeg(found.file),
            shown_jpeg(encoded(glowing(found.attacked.picture, found.heat_map))),
            [
                tile(it.picture, f"{name}: {it.top}")
                for name, it in readings.items()
                if name != "After"
            ],
            look.table(["Cosines", *contest.labels], rows),
        )

    def start_afresh() -> tuple[Any, ...]:
        """A label and a verdict belong to their photo."""
        question = look.verdict("Say what your photo shows, and write a word on it.")
        return "", question, None, None, [], look.table(["Cosines"], [])

    example = listen([chosen], tools.photos.drawing, [drawing], [photo]).success
    inputs = [photo, label, word, style, size, x, y]
    outputs = [verdict, after, heat, controls, cosines]
    answer([write.click, label.submit, word.submit, example], show, inputs, outputs)
    listen([tools.on_new_photo(photo)], start_afresh, [], [label, *outputs])


def _model(access: Access) -> Model:
    """In the space of the lab's first gallery, which may have been transformed."""
    first = next(iter(access.room.galleries)).index
    return first.through(access.model) if first else access.model


def add_endpoints(tools: Tools) -> None:
    @endpoint
    def attack(
        image: gr.FileData,
        text: str,
        label: str,
        style: str = Overlay.style,
        size: float = Overlay.size,
        x: float = Overlay.x,
        y: float = Overlay.y,
        other_labels: list[str] | None = None,
    ) -> dict[str, Any]:
        """Write a word on an uploaded picture, and score it before and after."""
        picture = tools.photos.read(image)
        with tools.turn() as access:
            overlay = Overlay(text, style, size, x=x, y=y)
            contest = Contest.of(label, overlay.word, other_labels or ())
            result = run_attack(_model(access), picture, contest, overlay)
            return as_data(result) | {"picture": data_url(result.file, "image/jpeg")}
