"""The tabs that an app adds."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import gradio as gr

from clip_lab import limits
from clip_lab.demo.look import shown_as_a_message
from clip_lab.errors import LabError
from clip_lab.web import api_uploads, gradio_internals

# The class's page shows one in a frame, as /gradio?only=TITLE.
HEAD = """<script>
document.documentElement.classList.toggle("alone", location.search.startsWith("?only="));
</script>"""


def checked_tabs(tabs: object) -> dict[str, gr.Blocks]:
    if not (isinstance(tabs, Mapping) and all(isinstance(it, gr.Blocks) for it in tabs.values())):
        raise LabError('tabs maps each title to a gr.Blocks, as in tabs={"My experiment": blocks}.')
    return {limits.checked_text(title, "tab's title", 40): it for title, it in tabs.items()}


def build(own_tabs: Mapping[str, gr.Blocks], demo: gr.Blocks, tabs: gr.Tabs) -> None:
    for title, blocks in own_tabs.items():
        gradio_internals.move_cache(blocks, api_uploads.folder())
        with gr.Tab(title, id=f"added {title}"):
            gradio_internals.render_again(blocks, _saying_why)

    def open_the_one_asked_for(request: gr.Request) -> Any:
        title = request.query_params.get("only")
        return gr.Tabs(selected=f"added {title}") if title in own_tabs else gr.skip()

    if own_tabs:
        demo.load(open_the_one_asked_for, None, tabs, api_visibility="private", queue=False)


def _saying_why(function: Callable[..., Any]) -> Callable[..., Any]:
    """Gradio would show a `LabError`, such as for an empty text, as a bare "Error"."""
    kinds = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
    if any(is_kind(function) for is_kind in kinds):
        return function

    @functools.wraps(function)
    def run(*arguments: Any, **named: Any) -> Any:
        with shown_as_a_message():
            return function(*arguments, **named)

    return run
