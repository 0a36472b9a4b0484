"""Fill a folder that the user named, replacing only what an earlier run put there."""

import json
import shutil
from pathlib import Path

from clip_lab.errors import LabError
from clip_lab.files import OUTPUT_LIST, read_cached, write_whole


def hand_over(made: Path, folder: Path) -> None:
    names = sorted(path.relative_to(made).as_posix() for path in made.rglob("*") if path.is_file())
    earlier = set(read_cached(folder / OUTPUT_LIST) or [])
    for name in names:
        if name not in earlier and (folder / name).exists():
            raise LabError(f"{folder / name} exists already. Name a new or empty folder.")
    # Listed first, so that a run that is cut short can be repeated.
    write_whole(folder / OUTPUT_LIST, json.dumps(sorted({*earlier, *names})).encode())
    for name in earlier.difference(names):
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    shutil.copytree(made, folder, dirs_exist_ok=True)
    write_whole(folder / OUTPUT_LIST, json.dumps(names).encode())
