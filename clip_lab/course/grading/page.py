"""marks.html, on which one marks. Of a hand-in it holds only text and plain JPEG data."""

import base64
import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from clip_lab.course.grading.hand_ins import Skipped
from clip_lab.course.grading.recomputing import Recomputer
from clip_lab.course.grading.scores import Graded, Scores, answer_digest
from clip_lab.course.grading.students import Student
from clip_lab.course.html import render
from clip_lab.course.journal import KeptResult
from clip_lab.course.marking import MarkedStep
from clip_lab.course.outline import Course, Step
from clip_lab.course.wording import worded
from clip_lab.files import digest

PAGE_MARK = b'content="CLIP Lab marks"'
_HERE = Path(__file__).parent
_PICTURE = re.compile(r'src="(data:image/jpeg;base64,[^"]+)"')


class Shelf:
    """Pictures and drawn results, once each, which the page reads only when it shows them."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def put(self, text: str) -> int:
        return self.numbers.setdefault(text, len(self.numbers))

    def put_markup(self, markup: str) -> int:
        return self.put(_PICTURE.sub(lambda found: f'data-shelf="{self.put(found[1])}"', markup))


def marks_page(
    students: Sequence[Graded],
    skipped: Sequence[Skipped],
    course: Course,
    scores: Scores,
    recompute: Recomputer,
    scores_file: Path,
) -> bytes:
    shelf = Shelf()
    steps = [points.marked.step for graded in students[:1] for points in graded.steps.values()]
    everyone = [graded.student for graded in students]
    data = {
        "storage": f"clip-lab-marks {digest(str(scores_file.resolve()))}",
        "file": scores_file.name,
        "saved": scores.model_dump(),
        "steps": [_step(step, everyone, scores) for step in steps],
        # In no order of their names, so that hiding those hides them.
        "students": [
            _student(it, recompute, shelf) for it in sorted(everyone, key=lambda it: digest(it.key))
        ],
    }
    script = "\n".join((_HERE / name).read_text("utf-8") for name in ("scores.js", "marks.js"))
    script = re.sub(r"(?m)^import [^;]*;|^export ", "", script)  # a page on disk can import nothing
    page = render(
        "marks.html",
        course=course,
        students=everyone,
        skipped=skipped,
        data=_as_json(data),
        shelf=map(_as_json, shelf.numbers),
        own_style=Markup((_HERE / "marks.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace")


def _as_json(value: Any) -> Markup:
    return Markup(json.dumps(value, ensure_ascii=False).replace("<", "\\u003c"))


def _step(step: Step, students: Sequence[Student], scores: Scores) -> dict[str, Any]:
    return {
        "key": step.key,
        "title": step.title,
        "asked": [_as_asked(students, step, part) for part in ("question", "write")],
        "points": step.points,
        "byHand": step.points_by_hand,
        "items": {name: item.model_dump() for name, item in scores.items_of(step).items()},
        "order": list(scores.items_of(step)),
    }


def _as_asked(students: Sequence[Student], step: Step, part: str) -> str:
    """With its blanks filled in as most of the class saw them."""
    wording = worded(getattr(step, part)).plain
    pattern = re.sub(r"\\\{\w+\\\}", ".{0,60}", re.escape(wording))
    seen = Counter(getattr(each.steps[step.key].answer, part) for each in students)
    filled = (text for text, _ in seen.most_common(3) if re.fullmatch(pattern, text))
    return next(filled, re.sub(r"\{\w+\}", "…", wording))


def _student(student: Student, recompute: Recomputer, shelf: Shelf) -> dict[str, Any]:
    def kept(entry: KeptResult) -> dict[str, Any]:
        drawn = recompute.drawn(entry)
        pictures = [] if drawn else student.hand_in.pictures.get(entry.id, [])
        return {
            "finding": entry.finding,
            "note": entry.note,
            "verdict": student.verdicts.get(entry.id, ""),
            "isUntouched": entry.id in student.untouched,
            "drawn": shelf.put_markup(drawn) if drawn else None,
            "pictures": list(map(shelf.put, pictures)),
        }

    def answer(marked: MarkedStep) -> dict[str, Any]:
        return {
            "text": marked.answer.text,
            "asked": [marked.answer.question, marked.answer.write],
            "facts": _facts(marked),
            "kept": list(map(kept, marked.entries)),
            "automatic": marked.automatic_points,
            "digest": answer_digest(marked) if marked.has_work_to_score else "",
        }

    answers = {key: answer(marked) for key, marked in student.steps.items()}
    return {"key": student.key, "name": student.name, "flags": student.flags, "answers": answers}


def _facts(marked: MarkedStep) -> list[str]:
    answer, facts = marked.answer, []
    if answer.prediction is not None:
        facts.append(answer.reveal or f"Predicted {answer.prediction}.")
    if tries := len(answer.tries):
        verdict = (
            "✓ The arithmetic is right" if marked.is_solved else "✗ The arithmetic is not right"
        )
        facts.append(f"{verdict}, after {tries} {'try' if tries == 1 else 'tries'}.")
    return facts if marked.is_done else [*facts, "Not all of it was done."]
