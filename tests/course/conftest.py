import dataclasses

import pytest

from clip_lab.classroom.access import access_now
from clip_lab.course.course_file import read_course
from clip_lab.progress import silent
from tests.support import ATTACK


@pytest.fixture
def access(tiny_clip, gallery, course_file):
    """The built-in lessons, on CLIP's architecture and an instructor's own folder."""
    served = {"model": str(tiny_clip), "galleries": (str(gallery),)}
    return access_now(dataclasses.replace(read_course(course_file(ATTACK)), **served), silent)


@pytest.fixture
def course_file(tmp_path):
    def course_file(text):
        (tmp_path / "mine.toml").write_text(text)
        return tmp_path / "mine.toml"

    return course_file
