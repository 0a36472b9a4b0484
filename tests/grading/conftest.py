import pytest

from tests.course.conftest import access, course_file  # noqa: F401
from tests.grading.essays import Essays


@pytest.fixture
def essays(run, tmp_path):
    return Essays(run, tmp_path)
