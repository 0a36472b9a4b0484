"""The folder where uploads land. They are read at once, never served, and soon deleted."""

import contextlib
import os
import time
from pathlib import Path
from typing import Any

from clip_lab.errors import LabError
from clip_lab.files import cache_dir

KEEP_SECONDS = 10 * 60
MOST_BYTES = 4 * 2**30


def folder() -> Path:
    return cache_dir() / "uploads"


def uploaded_file(payload: Any) -> Path:
    """The file that a request refers to, provided that it really is an upload."""
    name = payload.get("path") if isinstance(payload, dict) else None
    if not isinstance(name, str) or "\0" in name:
        raise LabError("No file was uploaded.")
    path = Path(name).resolve()
    if not (path.is_relative_to(folder()) and path.is_file()):
        raise LabError("That file was not uploaded here, or has been deleted. Upload it again.")
    return path


def delete_old_uploads() -> None:
    """Also those of an earlier run, and the oldest if they threaten to fill the disk."""
    files = []
    for path in folder().rglob("*"):
        with contextlib.suppress(OSError):
            files.append((path.stat(), path))
    kept = 0
    for stat, path in sorted(files, key=lambda each: -each[0].st_mtime):
        kept += stat.st_size
        if time.time() - stat.st_mtime > KEEP_SECONDS or kept > MOST_BYTES:
            with contextlib.suppress(OSError):  # a folder that is not empty yet
                (os.rmdir if path.is_dir() else os.unlink)(path)
