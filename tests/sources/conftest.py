import pytest

import clip_lab


@pytest.fixture
def lab(tiny_clip):
    return clip_lab.Lab(tiny_clip)
