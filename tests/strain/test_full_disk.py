"""The real server, on a disk that takes no upload."""

import io

import httpx
import pytest

from tests.serving import QUICK, Server
from tests.support import blotches

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")


def api_upload(server, size):
    files = {"files": ("photo.jpg", bytes(size))}
    return httpx.post(f"{server.address}gradio_api/upload", files=files, timeout=60)


def page_upload(server):
    blotches(0).save(file := io.BytesIO(), "PNG")
    headers = {"x-owner": "a" * 32, "x-upload": f"handle={'b' * 32}&tab=image&name=mine.png"}
    address = f"{server.address}page/upload"
    return httpx.post(address, content=file.getvalue(), headers=headers, timeout=60)


def test_an_upload_is_refused_with_its_cause_and_leaves_nothing(
    tmp_path, tiny_clip, gallery, monkeypatch
):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # the limit below would cut a .pyc short
    cache = tmp_path / "blocked"
    cache.mkdir()
    blocked = [cache / name for name in ("uploads", "vectors-v1", "hashes-v1", "presenter-keys")]
    for path in blocked:
        path.touch()  # even root cannot write inside a file
    with Server(
        cache, f"--model={tiny_clip}", "--only", f"--gallery={gallery}", script=QUICK
    ) as server:
        refused = api_upload(server, 20 * 2**20)
        assert refused.status_code == 507
        assert "cannot store the upload: its disk is full or read-only" in refused.json()["error"]
        assert page_upload(server).is_success

        (cache / "uploads").unlink()
        resource.prlimit(server._process.pid, resource.RLIMIT_FSIZE, (2**20, 2**20))
        (whole,) = api_upload(server, 1000).json()
        for size in (2**20 + 10, 20 * 2**20):
            refused = api_upload(server, size)
            assert (refused.status_code, "File too large" in refused.text) == (507, True)
            assert [str(it) for it in (cache / "uploads").rglob("*") if it.is_file()] == [whole]
        assert api_upload(server, 2000).status_code == 200
