"""`clip-lab grade` on a zip of made-up hand-ins, and then marking on the page that it writes."""

import dataclasses
import json
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmarks.chromium import chromium
from benchmarks.homework import do_homework
from benchmarks.material import GALLERIES
from benchmarks.random_clip import TINY, save_random_clip
from clip_lab.classroom.access import access_now
from clip_lab.course.course_file import read_course
from clip_lab.course.reports.hand_in import as_file
from clip_lab.course.steps import Steps
from clip_lab.progress import silent

_EARNS_AN_ITEM = 2 / 3


def run(model: str) -> None:
    """The page is as large on any model, so the large class uses a tiny one."""
    with tempfile.TemporaryDirectory() as scratch:
        tiny = save_random_clip(Path(scratch) / "tiny-clip", TINY)
        for used, count in ((model, 90), (tiny, 600)):
            hand_ins = Path(scratch) / f"{count}.zip"
            _hand_in(used, hand_ins, count)
            _grade(used, hand_ins, count)
            with chromium() as browser:
                _mark(browser.new_page(), hand_ins.with_suffix(".html"), count)


def _hand_in(model: str, hand_ins: Path, count: int) -> None:
    course = dataclasses.replace(read_course(), model=model, galleries=GALLERIES)
    access, steps = access_now(course, silent), Steps(course)
    with zipfile.ZipFile(hand_ins, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(count):
            journal = do_homework(f"Student {number}", steps, access)
            archive.writestr(f"student_{number}_1_a.html", as_file(journal, course, "html"))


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
        f"agree, and {sum(map(bool, doubted))} students were doubted {set(filter(None, doubted))}",
        flush=True,
    )
    if len(students) != count:
        raise SystemExit(f"Only {len(students)} of {count} were marked.")


def _mark(page: Page, file: Path, count: int) -> None:
    """The attack's question, which has three items and pictures of each student's own."""
    started = time.perf_counter()
    page.goto(f"{file.as_uri()}#step=homework/attack")
    page.wait_for_selector("#kept img")
    opening, chance, keys = time.perf_counter() - started, random.Random(0), []
    for _ in range(count):
        earned = [key for key in "123" if chance.random() < _EARNS_AN_ITEM]
        keys += {0: ["0"], 3: ["a"]}.get(len(earned), [*earned, "Enter"])
    started = time.perf_counter()
    for key in keys:
        page.keyboard.press(key)
    page.get_by_text(f"{count} of {count} scored").wait_for()
    print(
        f"  the page has {file.stat().st_size / 2**20:.0f} MB and opens in {opening:.2f} s; one "
        f"question takes {len(keys)} keys, at {(time.perf_counter() - started) / len(keys):.3f} s",
        flush=True,
    )
