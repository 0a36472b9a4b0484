"""The parts of Gradio that it does not promise to keep where they are.

Nothing else names them. tests/test_internals.py fails when an upgrade moves one.
"""

import os
import re
import time

import gradio as gr
from gradio.context import LocalContext

# What a client needs. The other routes would serve uploads back, or fetch a URL for whoever asks.
API_ROUTES = re.compile(
    r"/gradio_api/(info|openapi\.json|app_id|startup-events|upload|upload_progress|cancel|reset"
    r"|(queue|call|run|api|heartbeat)/.+)/?"
)


def current_request() -> gr.Request:
    """Asking for it as a parameter would put it among an endpoint's optional arguments."""
    return LocalContext.request.get()


def keep_no_statistics() -> None:
    """Else it builds a data frame after every call. Call this before making the blocks."""
    os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(10**9)


def forget_idle_sessions(blocks: gr.Blocks, seconds: float = 30) -> None:
    """Gradio keeps each caller's last arguments and answer, though the lab never reads them."""
    sessions = blocks.state_holder
    with sessions.lock:
        for session, used in list(sessions.time_last_used.items()):
            if time.time() - used.timestamp() >= seconds:
                sessions.session_data.pop(session, None)
                del sessions.time_last_used[session]
