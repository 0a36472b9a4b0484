import pytest

from clip_lab.classroom import preparation
from tests.web.student import Lab


@pytest.fixture(autouse=True)
def no_head_start(monkeypatch):
    monkeypatch.setattr(preparation, "_HEAD_START_SECONDS", 0)


@pytest.fixture
def lab(tiny_clip, gallery):
    return Lab(tiny_clip, gallery)
