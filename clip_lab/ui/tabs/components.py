"""Gradio components that several tabs use."""

import gradio as gr


def picture_input(label: str) -> gr.Image:
    return gr.Image(
        label=label,
        show_label=False,
        sources=["upload", "webcam", "clipboard"],
        webcam_options=gr.WebcamOptions(mirror=False),  # a mirror would reverse a written note
        placeholder=f"# {label}\nUpload, drop, paste or use the camera",
        buttons=[],
        elem_classes="drop",
    )


def text_box(label: str, most: int, placeholder: str = "", lines: int = 1) -> gr.Textbox:
    return gr.Textbox(
        "",
        label=label,
        placeholder=placeholder,
        max_length=most,
        max_lines=lines,
        scale=3,
        min_width=100,
    )


def primary_button(label: str) -> gr.Button:
    return gr.Button(label, variant="primary", scale=0, min_width=84)
