"""Start the page, with the settings that make it safe on a public link."""

import contextlib
import ctypes
import gc
import os
import threading
import time
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.report.views import STYLESHEET
from clip_lab.ui import uploads, visitors
from clip_lab.ui.api import add_api
from clip_lab.ui.classroom import Classroom
from clip_lab.ui.guard import Guard
from clip_lab.ui.page import Page
from clip_lab.ui.page_cache import PageCache

_HERE = Path(__file__).parent


def launch(room: Classroom, host: str | None, port: int | None, share: bool) -> gr.Blocks:
    """Returns as soon as the page is served; the model and the galleries follow."""
    os.environ["GRADIO_TEMP_DIR"] = str(uploads.folder())
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(10**9)  # else a data frame every event
    if port is not None:
        limits.checked_count(port, "The port", 65535)
    page = Page(room)
    add_api(page)
    room.start()
    try:
        page.blocks.queue(max_size=2 * visitors.MOST_REQUESTS).launch(
            server_name=host,
            server_port=port,
            share=share,
            prevent_thread_lock=True,
            theme=_theme(),
            css_paths=[STYLESHEET, _HERE / "page.css"],
            head=f"<script>{(_HERE / 'page.js').read_text('utf-8')}</script>",
            footer_links=[],
            ssr_mode=False,  # it has left embedded frames blank
            run_history=False,
            enable_monitoring=False,
            mcp_server=False,
            max_file_size=limits.FILE_BYTES,
            max_threads=visitors.MOST_REQUESTS + 40,  # some always stay free to say "busy"
            state_session_capacity=visitors.MOST_VISITORS,
            app_kwargs={
                "middleware": [Middleware(Guard), Middleware(PageCache)],
                "routes": [page.thumbnails.route],
            },
        )
    except OSError as error:
        raise LabError(f"The page cannot listen there; try another --port. ({error})") from error
    threading.Thread(target=_tidy_up, args=(page,), name="tidy", daemon=True).start()
    return page.blocks


def _tidy_up(page: Page) -> None:
    page.room.started.wait(60)
    gc.freeze()  # else each full collection walks all of torch while sixty visitors wait
    gc.enable()
    while True:
        uploads.delete_old_uploads()
        page.desk.forget_old_uploads()
        _forget_idle_views(page.blocks.state_holder)
        _return_free_memory()
        time.sleep(20)


def _return_free_memory() -> None:
    """glibc keeps what a hundred threads have freed, a few hundred megabytes, unless asked."""
    with contextlib.suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def _forget_idle_views(sessions: Any) -> None:
    """Gradio keeps each visitor's last views, uploads included, though the lab never reads them."""
    with sessions.lock:
        for session, used in list(sessions.time_last_used.items()):
            if time.time() - used.timestamp() > 30:
                sessions.session_data.pop(session, None)
                del sessions.time_last_used[session]


def _theme() -> gr.themes.Base:
    """System fonts, so that the page asks no other server for anything."""
    ours = {
        "body_background_fill": "var(--paper)",
        "body_text_color": "var(--ink)",
        "body_text_color_subdued": "var(--muted)",
        "background_fill_primary": "var(--paper)",
        "background_fill_secondary": "var(--soft)",
        "block_background_fill": "var(--paper)",
        "block_title_text_color": "var(--muted)",
        "block_label_text_color": "var(--muted)",
        "block_border_color": "var(--line)",
        "border_color_primary": "var(--line)",
        "input_background_fill": "var(--soft)",
        "input_border_color": "var(--line)",
        "input_placeholder_color": "var(--muted)",
        "slider_color": "var(--cool)",
        "button_primary_background_fill": "var(--cool)",
        "button_primary_background_fill_hover": "var(--cool)",
        "button_primary_text_color": "var(--on-cool)",
        "button_secondary_background_fill": "var(--soft)",
        "button_secondary_text_color": "var(--ink)",
    }
    theme = gr.themes.Base(
        primary_hue="indigo",
        neutral_hue="slate",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    )
    both = ours | {f"{name}_dark": value for name, value in ours.items()}
    return theme.set(color_accent="var(--cool)", input_border_width="1px", **both)
