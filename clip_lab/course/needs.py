"""What a step can need of the galleries. A lab that lacks it leaves the step out."""

import dataclasses
from collections.abc import Callable

from clip_lab.classroom.room import Classroom
from clip_lab.course.outline import Course, Step
from clip_lab.gallery.labels import is_gender, is_personal


def _has_column(room: Classroom, is_wanted: Callable[[str], bool]) -> bool:
    probed = (room.galleries[name].collection for name in room.galleries.probeable())
    return any(is_wanted(column) for each in probed if each for column in each.columns)


def _has_example(room: Classroom) -> bool:
    first = room.examples.known[:1]
    is_final = bool(first) and room.settled.is_set()
    return first[0].is_label_sure if is_final else bool(room.galleries.searchable())


# Its name in a course file -> what it is, and whether the lab has it.
NEEDS: dict[str, tuple[str, Callable[[Classroom], object]]] = {
    "pictures": ("a gallery to search", lambda room: room.galleries.searchable()),
    "captions": ("a gallery with captions", lambda room: room.galleries.captioned()),
    "people": (
        "pictures of people, with their groups",
        lambda room: _has_column(room, is_personal),
    ),
    "gender": ("pictures labelled by gender", lambda room: _has_column(room, is_gender)),
    "example": ("an example attack with a true label", _has_example),
}


def lacking(step: Step, room: Classroom) -> str:
    """What it needs and this lab lacks. While a gallery may yet bring that, nothing."""
    is_known = not any(each.is_pending and not each.collection for each in room.galleries)
    if not (step.needs and is_known):
        return ""
    what, is_there = NEEDS[step.needs]
    return "" if is_there(room) else what


def fitted(course: Course, room: Classroom) -> Course:
    lessons = [
        dataclasses.replace(lesson, steps=tuple(it for it in lesson.steps if not lacking(it, room)))
        for lesson in course.lessons
    ]
    return dataclasses.replace(course, lessons=tuple(each for each in lessons if each.steps))
