"""“Keep this”: a view's outcome as an entry of the journal."""

import contextlib
import datetime
import json
import secrets
from collections.abc import Sequence
from typing import Any

from clip_lab.classroom.access import Access
from clip_lab.classroom.work import UPLOAD
from clip_lab.course.journal import KeptResult
from clip_lab.course.outcome import Outcome
from clip_lab.course.outline import Course
from clip_lab.course.reports.document import commands_for
from clip_lab.course.reports.printed import cleaned
from clip_lab.course.steps import view_of
from clip_lab.errors import LabError
from clip_lab.views.common.display import named_data
from clip_lab.views.common.html import inline

_THUMBNAIL_SIDE = 160  # a map has a hundred of them
Mark = tuple[str, int]  # a query of the student's own, and gold's rank for it


def keep(
    outcome: Outcome, course: Course, access: Access, step: str = "", marks: Sequence[Mark] = ()
) -> KeptResult:
    """`step` is the one that the student is at."""
    result, claim = outcome.result, outcome.claim
    if result is None:
        raise LabError("There is no result here to keep yet.")
    html = outcome.printed(lambda item: inline(item.open(), _THUMBNAIL_SIDE), marks)
    picture = getattr(outcome.settings, "picture", "")
    commands = claim.model and commands_for(
        result,
        access.room.plan,
        access.model.traits.argument,
        "" if picture == UPLOAD else picture,
    )
    entry = KeptResult(
        **claim.model_dump(),
        id=secrets.token_hex(16),
        kept=now(),
        title=outcome.view.title,
        finding=outcome.shown.finding,
        data=_for_a_browser(named_data(result)),
        commands=commands or [],
        html=cleaned(html),
        step=step if _is_asked_for(outcome, course, step) else "",
    )
    entry.checksum = entry.current_checksum()
    return entry


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def _is_asked_for(outcome: Outcome, course: Course, key: str) -> bool:
    """Any result of the same kind will do, such as the recall of one's own pictures."""
    with contextlib.suppress(LabError):
        step = course.step(key)
        if step.keep:
            keys = {view_of(course, step)[0].key, outcome.view.key}
            return len(keys) == 1 or keys == {"mine", "recall/curve"}
    return False


def _for_a_browser(data: dict[str, Any]) -> dict[str, Any]:
    """JSON has no infinity."""
    return json.loads(json.dumps(data), parse_constant=lambda _: None)
