"""The process that builds an 8-bit tower. It ends with its parent, however that ends."""

import contextlib
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from clip_lab.files import PACKAGE
from clip_lab.model.work_queue import require_wanted


def run_builder(scratch: Path, arguments: Sequence[str]) -> None:
    """Wait for `quantise.build(*arguments)`, whose temporary files all go into `scratch`."""
    watched, held = os.pipe()  # the system closes `held` even if this process is killed
    builder, errors = None, None
    try:
        builder = subprocess.Popen(
            [sys.executable, "-m", "clip_lab.model.builder", str(scratch), *arguments],
            cwd=PACKAGE.parent,
            env=os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)),
            stdin=watched,
            process_group=0,  # a signal to our whole group would end it before it has tidied up
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        while errors is None:
            require_wanted()
            with contextlib.suppress(subprocess.TimeoutExpired):
                _, errors = builder.communicate(timeout=0.5)
    finally:
        os.close(watched)
        os.close(held)
        if builder and errors is None:
            builder.communicate()
    if builder.returncode:
        last_line = errors.strip().rpartition("\n")[2]
        raise RuntimeError(last_line or f"its builder ended with status {builder.returncode}")


def _end_with_parent(scratch: Path) -> None:
    # On Windows, a read that waits on stdin itself can block the loading of libraries.
    watched = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(watched, 1)
        for _ in range(3):  # the build goes on meanwhile, and may add a file
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    _end_with_parent(Path(sys.argv[1]))
    if hasattr(os, "nice"):
        os.nice(19)  # visitors come first

    from clip_lab.model.quantise import build  # only now, since torch takes seconds to import

    build(*sys.argv[2:])
