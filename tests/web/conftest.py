import pytest

from tests.web.student import Lab


@pytest.fixture
def lab(tiny_clip, gallery):
    return Lab(tiny_clip, gallery)
