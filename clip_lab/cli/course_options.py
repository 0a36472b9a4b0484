"""The options that say what a lab offers: a course file, and the flags that go over it."""

import argparse
import dataclasses

from clip_lab.bias.plan import read_plan
from clip_lab.cli import common
from clip_lab.cli.common import Arguments
from clip_lab.course.checking import check_names
from clip_lab.course.course_file import read_course
from clip_lab.course.outline import Course
from clip_lab.errors import LabError
from clip_lab.gallery.items import Collection
from clip_lab.gallery.recipes import built_in_names, find_recipe


def with_course(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument("--course", metavar="FILE", help="a course file; other flags go over it")
    parser.add_argument(
        "--gallery", action="append", default=[], metavar="GALLERY", help="add one; it comes first"
    )
    parser.add_argument("--only", action="store_true", help="leave out all other galleries")
    parser.add_argument("--prompts", metavar="FILE", help="your own probe prompts and rule")
    return parser


def checked_course(path: str | None) -> Course:

    course = read_course(path)
    check_names(course)
    return course


def course_of(arguments: Arguments) -> Course:
    if arguments.only and not arguments.gallery:
        raise LabError("--only needs at least one --gallery.")
    course = checked_course(arguments.course)
    galleries = [*arguments.gallery, *(() if arguments.only else course.galleries)]
    return dataclasses.replace(
        course,
        model=arguments.model or course.model,
        galleries=tuple(dict.fromkeys(galleries)),
        plan=read_plan(arguments.prompts) if arguments.prompts else course.plan,
    )


def is_named(gallery: str, arguments: Arguments, course: Course) -> bool:
    return gallery in arguments.gallery or "galleries" in course.source.values


def collections_of(
    arguments: Arguments, course: Course, for_space: bool = False
) -> list[Collection]:
    """A gallery that the user named must load; a built-in one may be left out.

    A Space installs the stamps itself, so without them here their gallery goes along empty.
    """
    collections = []
    for name in course.galleries:
        try:
            collections.append(common.open_collection(name))
        except LabError as error:
            if for_space and name in built_in_names() and find_recipe(name).source == "stamps":
                collections.append(Collection(find_recipe(name), []))
            elif is_named(name, arguments, course):
                raise
            else:
                common.warn(f"Left out {name}: {error}")
    return collections
