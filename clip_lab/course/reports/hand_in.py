"""A journal as files: the hand-in, which carries its data inside, and CSV and JSON beside it."""

import json
import re
from typing import Any

from markupsafe import Markup

from clip_lab import limits
from clip_lab.course.html import render
from clip_lab.course.journal import DATA_TAG, RESULT_ENDS, RESULT_STARTS, Journal
from clip_lab.course.marking import lessons_walked, mark_steps
from clip_lab.course.outline import Course
from clip_lab.course.reports.spreadsheets import as_csv
from clip_lab.course.visible_page import SEAL, checksum_of
from clip_lab.errors import LabError
from clip_lab.version import __version__

KINDS = ("html", "csv", "json")
_REPORT_PARTS = ("recall", "misses", "probe", "attack")


def file_name(journal: Journal, kind: str) -> str:
    words = re.findall(r"[^\s_/\\:*?\"<>|.%#-]+", journal.name[:60])
    return f"{'-'.join([*words, 'clip-lab'])}.{kind}"


def as_file(journal: Journal, course: Course, kind: str) -> bytes:
    """The entries' markup must have been cleaned."""
    if kind == "csv":
        return as_csv(_table(journal, course))
    if kind == "json":
        data = {"version": 1, **_report(journal, course), "journal": journal.model_dump()}
        file = json.dumps(data, ensure_ascii=False).encode(errors="replace")
    else:
        file = _page(journal, course).encode(errors="replace")
    if len(file) > limits.JOURNAL_BYTES:
        most = limits.JOURNAL_BYTES // 2**20
        raise LabError(f"That would be over {most} MB. Remove an entry with many pictures.")
    return file


def _page(journal: Journal, course: Course) -> str:
    lessons = lessons_walked(course, [journal])
    known = {step.key for lesson in lessons for step in lesson.steps if step.tasks}
    page = render(
        "hand_in.html",
        journal=journal,
        course=course,
        lessons=lessons,
        marked=mark_steps(journal, lessons),
        others=[answer for key, answer in journal.answers.items() if key not in known],
        results=[Markup(RESULT_STARTS + entry.html + RESULT_ENDS) for entry in journal.entries],
        version=__version__,
    )
    without_markup = journal.model_dump(exclude={"entries": {"__all__": {"html"}}})
    data = {SEAL: checksum_of(page), "journal": without_markup}
    script = json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")
    body, _, end = page.rpartition("</body>")
    return f"{body}{DATA_TAG}{script}</script>\n</body>{end}"


def _report(journal: Journal, course: Course) -> dict[str, Any]:
    """The keys of a version 1 report, each from the last entry of its kind."""
    parts = {name: data for entry in journal.entries for name, data in entry.data.items()}
    commands = [command for entry in journal.entries for command in entry.commands]
    appendix = {"clip_lab": __version__, "rule": course.plan.rule, "commands": commands}
    return {name: parts[name] for name in _REPORT_PARTS if name in parts} | {"appendix": appendix}


def _table(journal: Journal, course: Course) -> dict[str, Any]:
    journal = journal.model_copy(deep=True)
    for entry in journal.entries:
        if isinstance(attack := entry.data.get("attack"), dict):
            attack.pop("explanation", None)  # hundreds of rows that nobody reads
    shown = {"question", "prediction", "reveal", "tries", "solved", "write", "text"}
    entries = {
        f"entry {number}": entry.model_dump(include={"title", "finding", "note", "figures", "data"})
        for number, entry in enumerate(journal.entries, 1)
    }
    answers = {key: answer.model_dump(include=shown) for key, answer in journal.answers.items()}
    student = {"name": journal.name, "saved": journal.saved}
    return {"student": student, **_report(journal, course), "answers": answers, **entries}
