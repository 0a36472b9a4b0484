"""The settings that make Gradio safe on a public link."""

import contextlib
import functools
import os
from collections.abc import AsyncIterator
from typing import Any

import gradio as gr
from fastapi.middleware import Middleware

from clip_lab import limits
from clip_lab.classroom.room import Classroom
from clip_lab.course.outline import Course
from clip_lab.demo import added, look
from clip_lab.demo.tools import THROUGH_GRADIO
from clip_lab.web import api_uploads, gradio_internals
from clip_lab.web.guard import Guard
from clip_lab.web.tidying import tidying


def prepare_gradio() -> None:
    """Before any of the lab's components is made."""
    os.environ["GRADIO_TEMP_DIR"] = str(api_uploads.folder())
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    gradio_internals.keep_no_statistics()


def with_safe_launch(demo: gr.Blocks, course: Course, room: Classroom) -> gr.Blocks:
    """Gradio takes all this only in `launch`, which is the caller's to call."""
    launch = demo.queue(max_size=2 * THROUGH_GRADIO.everyone).launch
    defaults = {
        "theme": look.theme(course),
        "head": added.HEAD,
        "footer_links": ["api"],
        "ssr_mode": False,  # it would put a Node server in front of the page
        "run_history": False,
        "enable_monitoring": False,
        "mcp_server": False,
        "max_file_size": limits.FILE_BYTES,
        "max_threads": THROUGH_GRADIO.everyone + 40,  # some always stay free to say "busy"
        "state_session_capacity": limits.CLASS_MEMBERS,
    }

    @contextlib.asynccontextmanager
    async def lifespan(app: Any) -> AsyncIterator[None]:
        with tidying(room, demo):
            yield

    @functools.wraps(launch)
    def safe_launch(*arguments: Any, app_kwargs: Any = None, **options: Any) -> Any:
        app = {"lifespan": lifespan, **(app_kwargs or {})}
        guard = Middleware(Guard, has_added_tabs=bool(course.tabs))
        app["middleware"] = [guard, *app.get("middleware", ())]
        return launch(*arguments, app_kwargs=app, **defaults | options)

    demo.launch = safe_launch
    return demo
