"""Waiting for work that another thread has begun."""

import contextlib
import threading
from collections.abc import Iterator

from clip_lab.errors import NotReady
from clip_lab.model.work_queue import QUEUE


@contextlib.contextmanager
def holding(lock: threading.Lock, seconds: float, doing: str) -> Iterator[None]:
    """Whoever asks first does the work. Others wait `seconds` for it."""
    is_held = lock.acquire(blocking=False)
    try:
        if seconds and not is_held:
            with QUEUE.aside():
                is_held = lock.acquire(timeout=seconds)
        if not is_held:
            raise NotReady(f"Not ready yet ({doing}).")
        yield
    finally:
        if is_held:
            lock.release()
