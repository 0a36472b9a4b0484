"""The parts of Gradio that it does not promise to keep where they are.

Nothing else names them. tests/test_internals.py fails when an upgrade moves one.
"""

import copy
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import Request, Response
from fastapi.dependencies import models as route_models
from gradio.context import LocalContext
from gradio.tunneling import CURRENT_TUNNELS

# What a client needs. The other routes would serve uploads back, or fetch a URL for whoever asks.
API_ROUTES = re.compile(
    r"/gradio_api/(info|openapi\.json|app_id|startup-events|upload|upload_progress|cancel|reset"
    r"|(queue|call|run|api|heartbeat)/.+)/?"
)
# What other components need too: the files in Gradio's cache, but never a URL's.
COMPONENT_ROUTES = re.compile(
    r"/gradio_api/(file=(?!\s*[a-zA-Z][\w+.-]+:).+|(stream|custom_component)/.+|component_server/?)"
)


def current_request() -> gr.Request | None:
    """Asking for it as a parameter would put it among an endpoint's optional arguments."""
    return LocalContext.request.get(None)


def front_page(request: Request) -> Response:
    """What Gradio would show at "/", where the lab has its own page."""
    (show,) = {it.endpoint for it in request.app.routes if getattr(it, "name", "") == "main"}
    return show(Request({**request.scope, "path": "/", "raw_path": b"/"}), None)


def render_again(blocks: gr.Blocks, wrap: Callable[[Any], Any]) -> None:
    """Like `blocks.render()`, which can be done only once, and with each function wrapped."""
    config = blocks.default_config
    own, config.fns = config.fns, {number: copy.copy(it) for number, it in config.fns.items()}
    for each in config.fns.values():
        each.fn = each.fn and wrap(each.fn)
    try:
        blocks.render()
    finally:
        config.fns = own


def move_cache(blocks: gr.Blocks, folder: Path) -> None:
    """A component takes its folder as it is made, which may be before the lab has named one."""
    for block in blocks.blocks.values():
        block.GRADIO_CACHE = str(folder)
    gr.set_static_paths(list(cached_files(blocks)))  # its examples and first values stay behind


def cached_files(blocks: gr.Blocks) -> set[Path]:
    return {Path(name) for block in blocks.blocks.values() for name in block.temp_files}


def close_for_good(blocks: gr.Blocks) -> None:
    """Gradio keeps its tunnel's process, and FastAPI each route's function with all it holds."""
    for tunnel in CURRENT_TUNNELS:
        if tunnel.share_token == blocks.share_token:
            tunnel.kill()
    blocks.close(verbose=False)
    for each in vars(route_models).values():
        if hasattr(each, "cache_clear"):
            each.cache_clear()


def keep_no_statistics() -> None:
    """Else it builds a data frame after every call. Call this before making the blocks."""
    os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(10**9)


def forget_idle_sessions(blocks: gr.Blocks, seconds: float) -> None:
    """Gradio keeps each caller's last arguments and answer."""
    sessions = blocks.state_holder
    with sessions.lock:
        for session, used in list(sessions.time_last_used.items()):
            if time.time() - used.timestamp() >= seconds:
                sessions.session_data.pop(session, None)
                del sessions.time_last_used[session]
