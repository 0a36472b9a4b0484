"""Running someone's app: a script that ends in `lab.serve(…)` or `lab.demo(…).launch()`."""

import contextlib
import dataclasses
import os
import runpy
import sys
from pathlib import Path
from unittest import mock

from clip_lab.errors import LabError
from clip_lab.lab import options

ONLY_REHEARSE = "CLIP_LAB_REHEARSE"  # set while `deploy` checks what it has staged


class _Launched(BaseException):
    """It ends the app, whatever that catches."""


def rehearse(app: Path, given: options.Options) -> options.Rehearsal:
    """Run it up to the moment when it would start a server."""
    noted = options.Rehearsal()
    with (
        mock.patch.object(options, "current", dataclasses.replace(given, rehearsal=noted)),
        mock.patch("gradio.Blocks.launch", side_effect=_Launched),
        mock.patch.object(sys, "path", [str(app.parent.resolve()), *sys.path]),
        mock.patch.object(sys, "argv", [str(app)]),
        contextlib.redirect_stdout(sys.stderr),
        contextlib.suppress(_Launched),
    ):
        runpy.run_path(str(app), run_name="__main__")
        noted.rooms.clear()
    if not noted.rooms:
        raise LabError(f"{app.name} must end in lab.serve(…) or lab.demo(…).launch().")
    return noted


def run(app: Path) -> None:
    if os.environ.get(ONLY_REHEARSE):
        rehearse(app, options.current)
    else:
        runpy.run_path(str(app), run_name="__main__")
