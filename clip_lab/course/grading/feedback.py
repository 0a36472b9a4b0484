"""A page for each student, and a zip of them under the names that the course hub expects."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import PurePosixPath

from clip_lab.course.grading.hand_ins import HandIn
from clip_lab.course.grading.scores import Graded
from clip_lab.course.html import render
from clip_lab.course.outline import Course

ZIP = "feedback.zip"


def feedback_files(students: Sequence[Graded], course: Course) -> dict[str, bytes]:
    """Flags are left out: they name other students, and are no verdict."""
    pages: dict[str, bytes] = {}
    for graded in students:
        wanted = name = _name_for(graded.student.hand_in)
        for number in range(2, len(students) + 2):
            if name.casefold() not in map(str.casefold, pages):
                break
            name = f"{wanted.removesuffix('.html')}-{number}.html"
        pages[name] = render("feedback.html", graded=graded, course=course).encode(errors="replace")
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in pages.items():
            archive.writestr(name, page)
    return pages | {ZIP: file.getvalue()}


def _name_for(hand_in: HandIn) -> str:
    """Canvas goes by the numbers in the upload's own name, and Moodle by the folder."""
    account, stem = hand_in.account, _plain(PurePosixPath(hand_in.upload).stem)
    if account.hub == "Moodle":
        return f"{_plain(account.prefix)}_assignsubmission_file/feedback.html"
    if account.hub == "Brightspace":
        return f"{_plain(account.prefix)}/feedback.html"
    return f"{stem.removesuffix('.html')}.html" if account else f"{stem}-feedback.html"


def _plain(name: str) -> str:
    return re.sub(r'[\\/:*?"<>|]', "-", name).strip(". ")[:200] or "student"
