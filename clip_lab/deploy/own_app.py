"""The script that a Space runs, and the `app.py` that starts it there."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from clip_lab.errors import LabError
from clip_lab.files import PROJECT, write_whole

MARK = "Written by `clip-lab deploy`."
SCRIPT = "lab_app.py"
_START = '''"""Starts {script} on the files that were staged for it. {mark}"""

import os
from pathlib import Path

from clip_lab.cli import run_staged

if __name__ == "__main__":
    os.chdir(Path(__file__).parent)
    run_staged({script!r}, {arguments!r}, {places!r})
'''


@dataclass(frozen=True)
class App:
    script: Path
    included: Sequence[Path]
    # What it names, each under the key by which it will ask for that on the Space.
    models: Mapping[str, str]
    galleries: Mapping[str, str]
    served: Sequence[str]  # the galleries that it serves by name


def lab_app() -> Path:
    """The lab's own. In a staged Space, `app.py` only starts it."""
    return PROJECT / SCRIPT if (PROJECT / SCRIPT).is_file() else PROJECT / "app.py"


def stage_app(app: App, folder: Path, arguments: list[str], places: dict[str, str]) -> list[str]:
    """Last, so that no file of the lab's is overwritten. Returns what becomes public."""
    start = _START.format(script=SCRIPT, mark=MARK, arguments=arguments, places=places)
    write_whole(folder / "app.py", start.encode())
    write_whole(folder / SCRIPT, app.script.read_bytes())
    for file in app.included:
        place = Path(os.path.relpath(file))
        target, content = folder / place, file.read_bytes()
        if ".." in place.parts:
            raise LabError(f"{file} is outside this folder, so the Space would not find it there.")
        if str(place) in ("requirements.txt", "packages.txt"):
            content = target.read_bytes() + content
        elif target.exists():
            raise LabError(f"The Space has a {place} of its own. Give yours another name.")
        write_whole(target, content)
    return [f"{app.script.name}, with its comments", *map(str, app.included)]
