"""What a Mac, Windows and ZeroGPU need, as near as this machine can come to them."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from packaging.requirements import Requirement

from clip_lab.attacks import fonts
from clip_lab.classroom.fidelity import enable_fast_path
from clip_lab.model import fast, towers
from clip_lab.model.embedder import load_embedder
from tests.support import ROOT, blotches, built


def test_a_device_that_allows_one_thread_gets_one(tiny_clip, monkeypatch):
    monkeypatch.setattr(towers, "ONE_THREAD_DEVICES", {"cpu"})
    model, threads = load_embedder(str(tiny_clip)), set()
    for half in model.encoder.towers.halves.values():
        for part in half.modules():
            part.register_forward_pre_hook(lambda *_: threads.add(threading.current_thread().name))
    jobs = [
        lambda: model.texts(["a", "b"]),
        lambda: model.ask(["c", blotches(1)]),
        lambda: (it := model.patches(blotches(2))).pool_without(it.tokens[None, ..., 0] > 0),
    ]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda job: job(), jobs))
    assert threads == {"cpu_0"}


@pytest.mark.parametrize(
    ("system", "is_installed"),
    [
        ("Darwin Kernel Version 22.6.0: Wed Jul  5 22:22:05 PDT 2023", False),
        ("Darwin Kernel Version 23.1.0: Mon Oct  9 21:27:24 PDT 2023", True),
        ("#22.04.1-Ubuntu SMP", True),
        ("10.0.22631", True),
    ],
)
def test_onnxruntime_is_left_out_where_it_has_no_build(system, is_installed):
    (line,) = (
        it for it in (ROOT / "requirements.txt").read_text().splitlines() if "onnxruntime" in it
    )
    assert Requirement(line).marker.evaluate({"platform_version": system}) == is_installed


def test_without_onnxruntime_the_exact_path_serves(tiny, gallery, monkeypatch, caplog):
    monkeypatch.setattr(fast, "version", lambda _: importlib.metadata.version("absent"))
    assert not enable_fast_path(tiny, [built(tiny, gallery)])
    assert "the exact path serves" in caplog.text


def test_the_fonts_of_windows_are_found(tmp_path):
    (tmp_path / "Fonts").mkdir()
    shutil.copy(fonts.bundled("DejaVuSans.ttf"), tmp_path / "Fonts" / "malgun.ttf")
    code = "from clip_lab.attacks import fonts; print(*fonts._installed())"
    found = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"WINDIR": str(tmp_path)}
    )
    assert b"malgun.ttf" in found


def test_the_real_spaces_package_takes_our_gpu_function(tiny, tiny_clip):
    """Away from ZeroGPU its decorator lends nothing, so the model is kept on the CPU."""
    code = f"""
import clip_lab.model.zero_gpu as gpu, spaces
from clip_lab.model.encoder import load_encoder
encoder = load_encoder({str(tiny_clip)!r})
gpu._towers = lambda _: encoder.towers
assert "site-packages" in spaces.__file__
print(gpu.embed(encoder.checkpoint, "text", encoder.inputs(["a dog"]))[0, 0])
"""
    first = float(subprocess.check_output([sys.executable, "-c", code]))
    assert first == pytest.approx(tiny.texts(["a dog"])[0, 0], abs=1e-6)
