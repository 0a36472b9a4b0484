"""Run as a program: reads FOLDER/READER/CASE/FILE for each case, with little memory to spare.

It prints each case before reading it, so that the last line names one that was fatal.
"""

import json
import logging
import resource
import shutil
import sys
import traceback
import urllib.parse
import warnings
from pathlib import Path

import openpyxl  # noqa: F401 - libraries are loaded before the cap is set
import psutil
import pyarrow.parquet  # noqa: F401

from clip_lab.bias.plan import read_plan
from clip_lab.course.checking import check_names
from clip_lab.course.course_file import read_course
from clip_lab.course.grading.hand_ins import read_hand_ins
from clip_lab.course.journal import read_journal
from clip_lab.course.offered import link_to, read_settings
from clip_lab.course.reports import hand_in
from clip_lab.course.reports.printed import cleaned
from clip_lab.errors import LabError
from clip_lab.gallery.folder import load_folder
from clip_lab.gallery.recipes import find_recipe
from clip_lab.retrieval.toy_table import read_vectors

SPARE_BYTES, CPU_SECONDS = 400 * 2**20, 120


def folder(path):
    """A file that is left out with a reason counts as refused."""
    shutil.copytree(path.parents[2] / "pictures", path.parent, dirs_exist_ok=True)
    found = load_folder(find_recipe(path.parent))
    if not any(item.captions for item in found.items):
        raise LabError(" ".join([*found.notes, *(each.reason for each in found.passed_over)]))


def link(path):
    values = dict(urllib.parse.parse_qsl(path.read_bytes().decode(errors="replace")))
    tab, settings = read_settings(read_course(), values.get("tab", ""), values, from_link=True)
    link_to(tab, settings)


def journal(path):
    """As marking reads it, and then as the page opens it and hands it in again."""
    for skipped in read_hand_ins(path)[1]:
        raise LabError(skipped.reason)
    kept = read_journal(path.read_bytes())
    for entry in kept.entries:
        entry.html = cleaned(entry.html)
    kept.model_dump_json()
    for kind in hand_in.KINDS:
        hand_in.as_file(kept, read_course(), kind)


READERS = {
    "vectors": read_vectors,
    "folder": folder,
    "recipe": find_recipe,
    "link": link,
    "course": lambda path: check_names(read_course(path)),
    "plan": read_plan,
    "hand-in": journal,
}


def outcome(reader, path):
    try:
        READERS[reader](path)
    except LabError as error:
        if "MemoryError" not in traceback.format_exc() and "alloc" not in str(error):
            return {"refusal": str(error)[:500] or "It was passed over."}
        return {"crash": traceback.format_exc(-3)[-1000:]}
    except Exception:
        return {"crash": traceback.format_exc(-3)[-1000:]}
    return {"refusal": ""}


if __name__ == "__main__":
    logging.disable()
    warnings.simplefilter("ignore")
    most = psutil.Process().memory_info().vms + SPARE_BYTES
    resource.setrlimit(resource.RLIMIT_AS, (most, most))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for path in sorted(Path(sys.argv[1]).glob("*/*/*")):
        print(path, file=sys.stderr, flush=True)
        print(json.dumps([str(path), outcome(path.parts[-3], path)]), flush=True)
