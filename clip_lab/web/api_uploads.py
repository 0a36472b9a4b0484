"""Files sent to Gradio, which puts them on disk. They are deleted as they are read."""

import contextlib
import os
import time
from collections.abc import Container
from pathlib import Path
from typing import Any

from clip_lab.errors import LabError, PictureError
from clip_lab.files import cache_dir
from clip_lab.model.caches import Memory
from clip_lab.reading.pictures import Picture, open_picture

KEEP_SECONDS = 10 * 60
MOST_BYTES = 4 * 2**30
NOT_HERE = "That file was not uploaded here, or has been deleted. Upload it again."


def folder() -> Path:
    return cache_dir() / "uploads"


class ApiUploads:
    """A caller may name one upload in several calls, so its pixels stay a while, in memory."""

    def __init__(self) -> None:
        self.memory = Memory(256 * 2**20, KEEP_SECONDS, lambda each: 4 * each.width * each.height)

    def picture(self, payload: Any) -> Picture:
        path = _uploaded_path(payload)
        try:
            picture = self.memory.get("", path) or open_picture(path)
            self.memory.put("", path, picture)
        except PictureError as error:
            # Equal files get the same path, so another call may just have read and deleted it.
            if not (picture := self.memory.get("", path)):
                raise (error if path.exists() else LabError(NOT_HERE)) from None
        finally:
            with contextlib.suppress(OSError):
                path.unlink()
        return picture


def _uploaded_path(payload: Any) -> Path:
    name = payload.get("path") if isinstance(payload, dict) else None
    if not isinstance(name, str) or "\0" in name:
        raise LabError("No file was uploaded.")
    path = Path(name).resolve()
    if not path.is_relative_to(folder()):
        raise LabError(NOT_HERE)
    return path


def delete_partial_uploads() -> None:
    """Gradio writes each at the top of the folder, and moves it further in once it is whole."""
    with contextlib.suppress(OSError):
        for path in filter(Path.is_file, list(folder().iterdir())):
            with contextlib.suppress(OSError):
                os.truncate(path, 0)  # Gradio leaves it open, which would keep its space taken
                path.unlink()


def delete_old_uploads(spared: Container[Path] = ()) -> None:
    """Those that no call has named, also from an earlier run, and any that would fill the disk."""
    files = []
    for path in folder().rglob("*"):
        with contextlib.suppress(OSError):
            files += [] if path in spared else [(path.stat(), path)]
    kept = 0
    for stat, path in sorted(files, key=lambda each: -each[0].st_mtime):
        kept += stat.st_size
        if time.time() - stat.st_mtime > KEEP_SECONDS or kept > MOST_BYTES:
            with contextlib.suppress(OSError):  # a folder that is not empty yet
                (os.rmdir if path.is_dir() else os.unlink)(path)
