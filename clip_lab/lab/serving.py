"""`Lab.serve` and `Lab.demo`. Only these import Gradio, which takes seconds."""

import dataclasses
import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from clip_lab.classroom.preparation import prepare_now
from clip_lab.classroom.room import Classroom
from clip_lab.course.checking import check_names
from clip_lab.course.course_file import read_course
from clip_lab.course.outline import Course
from clip_lab.demo import build_demo
from clip_lab.demo.added import checked_tabs
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index
from clip_lab.gallery.recipes import find_recipe
from clip_lab.lab import options
from clip_lab.lab.gallery import Gallery
from clip_lab.lab.served import Served
from clip_lab.model.embedder import Embedder
from clip_lab.model.hardware import on_zero_gpu
from clip_lab.progress import Progress
from clip_lab.web import server


@dataclasses.dataclass(frozen=True)
class Offer:
    """What a lab was asked to show."""

    model: str | None
    load_model: Callable[[], Embedder]
    galleries: Sequence[object]
    tabs: object
    course: str | Path | None = None
    compare: str | None = None


def serve(offer: Offer, port: int | None, share: bool | None) -> Served:
    given = options.current
    if given.places is not None:  # a Space has its own address
        port = share = None
    course, room, blocks = _set_up(offer)
    share = given.share if share is None else share
    server.launch(course, room, blocks, given.fast, given.host, port or given.port, share)
    served = Served(blocks, room)
    if given.places is not None:  # a Space ends with its script
        served.wait()
    return served


def demo(offer: Offer, progress: Progress) -> Any:
    _, room, blocks = _set_up(offer)
    if not options.current.rehearsal:
        prepare_now(room, progress, wanted=None)
    return blocks


def _set_up(offer: Offer) -> tuple[Course, Classroom, Any]:
    given, tabs = options.current, checked_tabs({} if offer.tabs is None else offer.tabs)
    if on_zero_gpu():  # a ZeroGPU Space looks for its GPU function as the page is launched
        importlib.import_module("clip_lab.model.zero_gpu")
    is_staged = given.places is not None  # then deploy has copied the course and the second model
    if given.course and (is_staged or offer.course is None):
        course = given.course
    else:
        check_names(course := read_course(offer.course))
    galleries = [_gallery(each, offer.load_model) for each in offer.galleries] or course.galleries
    names = tuple(each for each in galleries if isinstance(each, str))
    course = dataclasses.replace(course.with_tabs(list(tabs)), model=offer.model, galleries=names)
    compare = given.compare if is_staged else offer.compare or given.compare
    room = Classroom(course, compare, galleries, offer.load_model)
    if given.rehearsal:
        given.rehearsal.galleries += [it for it in offer.galleries if not isinstance(it, Gallery)]
        given.rehearsal.rooms.append(room)
    return course, room, build_demo(course, room, tabs)


def _gallery(given: object, load_model: Callable[[], Embedder]) -> str | Index:
    if isinstance(given, str | Path):
        return find_recipe(options.current.place_of(given)).argument
    if not isinstance(given, Gallery):
        raise LabError("Give a gallery as a Gallery, or by its name or path, such as 'my_photos/'.")
    index = given._as_seen_by(load_model())
    for transform in index.transforms:  # now, and not when the first visitor asks
        transform.pictures.require_row_by_row()
        transform.texts.require_row_by_row()
    return index
