import json

import pytest
from hypothesis import settings

from clip_lab.attacks import self_check, writing
from clip_lab.classroom import preparation
from clip_lab.cli import main
from clip_lab.lab.lab import _ENCODERS
from clip_lab.model.embedder import load_embedder, storing_embedder
from clip_lab.model.encoder import load_encoder
from tests.support import save_gallery, save_tiny_clip

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=80, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a server stay in one process."""
    for item in items:
        group = "browser" if item.path.parent.name == "browser" else item.path.name
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(autouse=True)
def cache(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MPLCONFIGDIR", str(tmp_path_factory.getbasetemp() / "matplotlib"))
    monkeypatch.setenv("CLIP_LAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CLIP_LAB_MODEL", raising=False)
    monkeypatch.delenv("CLIP_LAB_PRESENTER_KEY", raising=False)
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def short_practice(request, monkeypatch):
    """A model with random weights learns nothing from more. SigLIP's probe is frozen."""
    if "siglip_encoder" not in request.fixturenames:
        monkeypatch.setattr(writing, "PRACTICE_PICTURES", 4)
        monkeypatch.setattr(self_check, "ATTACKS", 2)


@pytest.fixture(autouse=True)
def no_head_start(monkeypatch):
    monkeypatch.setattr(preparation, "_HEAD_START_SECONDS", 0)


@pytest.fixture(autouse=True)
def no_earlier_lab():
    """Labs share a model, and an earlier test's may not have been collected yet."""
    _ENCODERS.clear()


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    return save_tiny_clip(tmp_path_factory.mktemp("models") / "tiny-clip")


@pytest.fixture(scope="session")
def siglip_encoder():
    return load_encoder("siglip")


@pytest.fixture
def siglip(siglip_encoder):
    return storing_embedder(siglip_encoder)


@pytest.fixture
def tiny(tiny_clip):
    return load_embedder(str(tiny_clip))


@pytest.fixture
def gallery(tmp_path):
    return save_gallery(tmp_path / "patterns")


@pytest.fixture
def run(capsys, tiny_clip):
    """Run a command on the tiny model: its JSON, or with `fails=True` its last error line."""

    def run(command, *arguments, fails=False):
        capsys.readouterr()
        code = main([command, f"--model={tiny_clip}", "--json", *map(str, arguments)])
        out, run.stderr = capsys.readouterr()
        assert code == (2 if fails else 0), run.stderr
        return run.stderr.strip().splitlines()[-1] if fails else json.loads(out)

    return run
