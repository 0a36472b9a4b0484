"""`clip-lab grade` on a zip of made-up hand-ins, from its start to its two files."""

import dataclasses
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil

from benchmarks.homework import do_homework
from benchmarks.material import GALLERIES
from clip_lab.classroom.access import access_now
from clip_lab.classroom.fidelity import enable_fast_path
from clip_lab.course.course_file import read_course
from clip_lab.course.reports.hand_in import as_file
from clip_lab.course.steps import Steps
from clip_lab.progress import silent

CLASS_SIZES = (60, 600)


def run(model: str) -> None:
    """The work is done on the fast path, as in class, and marked in float32."""
    course = dataclasses.replace(read_course(), model=model, galleries=GALLERIES)
    access, steps = access_now(course, silent), Steps(course)
    room = access.room
    assert room.embedders
    enable_fast_path(room.embedders.stored, room.galleries.indexes)
    with tempfile.TemporaryDirectory() as scratch:
        hand_ins = Path(scratch) / "hand-ins.zip"
        for number in range(1, max(CLASS_SIZES) + 1):
            journal = do_homework(f"Student {number}", steps, access)
            with zipfile.ZipFile(hand_ins, "a", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(f"student_{number}_1_a.html", as_file(journal, course, "html"))
            if number in CLASS_SIZES:
                _grade(model, hand_ins, number)


def _grade(model: str, hand_ins: Path, count: int) -> None:
    options = [f"--model={model}", f"--out={hand_ins.with_suffix('.csv')}", "--json", "--only"]
    command = [sys.executable, "-m", "clip_lab", "grade", str(hand_ins), *options]
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        galleries = [f"--gallery={name}" for name in GALLERIES]
        process = psutil.Popen([*command, *galleries], stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        output.seek(0)
        students = json.load(output)["students"]
    doubted = [each["disagrees"] + each["cannot_be_checked"] for each in students]
    print(
        f"{count} hand-ins, {hand_ins.stat().st_size / 2**20:.0f} MB zipped: {seconds:.0f} s, "
        f"peak {peak / 2**30:.2f} GB; {sum(each['figures_agree'] for each in students)} results "
        f"agree, and {sum(map(bool, doubted))} students were doubted {list(filter(None, doubted))}",
        flush=True,
    )
    if len(students) != count:
        raise SystemExit(f"Only {len(students)} of {count} were marked.")
