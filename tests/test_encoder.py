import contextlib
import os
import shutil
import sys
import types

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from clip_lab import Lab
from clip_lab.errors import LabError
from clip_lab.model import checkpoints, hardware
from clip_lab.model.embedder import load_embedder
from clip_lab.model.encoder import load_encoder
from clip_lab.model.visitors import VisitorEmbedders
from tests.support import blotches, save_gallery

TEXTS = ["a dog", "a much longer caption, to force some padding", "word " * 200]


def assert_matches_transformers(embedder, padding):
    folder, picture = embedder.encoder.checkpoint.folder, blotches(0, (300, 200))
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    longest = model.config.text_config.max_position_embeddings
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(
        TEXTS, padding=padding, truncation=True, max_length=longest, return_tensors="pt"
    )
    processor = transformers.AutoImageProcessor.from_pretrained(folder, backend="pil")
    with torch.no_grad():
        logits = model(**tokens, **processor(images=picture, return_tensors="pt")).logits_per_image[
            0
        ]
    expected = logits.softmax(0) if model.config.model_type == "clip" else logits.sigmoid()
    towers, vector = embedder.encoder.towers, embedder.ask([picture]).vectors[0]
    for texts in (
        VisitorEmbedders(embedder).fast().ask(TEXTS).vectors,
        embedder.texts(TEXTS),
    ):  # singly; batched
        cosines = texts @ vector
        assert cosines * towers.logit_scale + towers.logit_bias == pytest.approx(logits, abs=2e-3)
        assert embedder.traits.probabilities(cosines) == pytest.approx(expected, rel=5e-3)


def test_clip_matches_transformers(tiny):
    assert_matches_transformers(tiny, padding=True)


def test_siglip_matches_transformers(siglip):
    assert_matches_transformers(siglip, padding="max_length")


@pytest.mark.skipif(
    not os.environ.get("CLIP_LAB_TEST_SIGLIP2"), reason="set CLIP_LAB_TEST_SIGLIP2=1"
)
def test_siglip2_matches_transformers():
    embedder = load_embedder("siglip2")
    assert_matches_transformers(embedder, padding="max_length")
    assert np.allclose(*embedder.ask(["A Dog", "a dog"]).vectors, atol=1e-6)


def test_real_clip_weights():
    try:
        lab = Lab("clip")
    except LabError as error:
        pytest.skip(f"CLIP is out of reach: {error}")
    assert_matches_transformers(load_embedder("clip"), padding=True)
    assert "pizza" in [hit.id for hit in lab.gallery("emoji").search("a pizza", k=3).hits]


def test_weights_in_pytorch_model_bin_load(tiny, tiny_clip, tmp_path):
    folder = shutil.copytree(
        tiny_clip, tmp_path / "old", ignore=shutil.ignore_patterns("*.safetensors")
    )
    torch.save(
        transformers.AutoModel.from_pretrained(tiny_clip).state_dict(), folder / "pytorch_model.bin"
    )
    assert load_embedder(str(folder)).texts(TEXTS) == pytest.approx(tiny.texts(TEXTS), abs=1e-6)


@pytest.mark.parametrize("size", [(1, 1), (3, 3), (8000, 1), (1, 8000)])
def test_odd_sizes_reach_both_families(tiny, siglip, size):
    for embedder in (tiny, siglip):
        received = embedder.encoder.towers.as_received(Image.new("RGB", size, "red"))
        assert received.getcolors() == [(received.width * received.height, (255, 0, 0))]


def test_clip_crops_and_siglip_squashes(tiny, siglip):
    assert tiny.encoder.towers.visible_box(300, 100) == (100, 0, 200, 100)
    assert siglip.encoder.towers.visible_box(300, 100) == (0, 0, 300, 100)


def test_truncated_and_unknown_text_is_noticed(siglip, tiny):
    for traits, limit in ((siglip.traits, 64), (tiny.traits, 77)):
        assert [traits.truncated_at(text) for text in TEXTS] == [None, None, limit]
        assert [traits.is_mostly_unknown(t) for t in ("ein Bär!", "猫と犬", "?")] == [
            False,
            True,
            False,
        ]


@pytest.fixture
def hub_with(monkeypatch, tiny_clip):
    def serve(*names):
        def snapshot(repo, revision):
            if repo not in [checkpoints.NAMED[name] for name in names]:
                raise LabError(f"{repo} could not be downloaded (403).")
            return tiny_clip

        monkeypatch.setattr(checkpoints, "_snapshot", snapshot)

    return serve


def test_clip_is_the_default(hub_with):
    hub_with("clip", "siglip")
    encoder = load_encoder(None)
    assert (encoder.checkpoint.name, encoder.notice) == ("openai/clip-vit-base-patch32", "")


def test_only_an_unnamed_model_falls_back_and_every_result_says_so(hub_with, gallery):
    hub_with("siglip")
    assert "CLIP could not be loaded" in str(Lab().gallery(gallery).recall())
    with pytest.raises(LabError, match="clip-vit-base-patch32 could not be downloaded"):
        Lab("clip")
    hub_with()
    with pytest.raises(LabError, match="No model could be loaded.*--model"):
        Lab()


def test_models_that_cannot_work_say_why(tiny_clip, tmp_path):
    folder = shutil.copytree(tiny_clip, tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(LabError, match="model cannot be loaded"):
        _ = load_encoder(str(folder)).towers
    (folder / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(LabError, match="is a “bert” model"):
        Lab(folder)


@pytest.mark.parametrize(
    ("has_cuda", "has_mps", "device"), [(1, 1, "cuda"), (0, 1, "cpu"), (0, 0, "cpu")]
)
def test_an_accelerator_is_used_when_present(monkeypatch, has_cuda, has_mps, device):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: has_mps)
    assert hardware.best_device() == device
    monkeypatch.setenv("CLIP_LAB_DEVICE", "mps")
    with contextlib.nullcontext() if has_mps else pytest.raises(LabError, match="no device here"):
        assert hardware.best_device() == "mps"


def test_cores_follow_the_quota(tmp_path, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    for quota, cores in [("max 100000", 64), ("150000 100000", 2)]:
        (tmp_path / "cpu.max").write_text(quota)
        assert hardware.usable_cores(tmp_path) == cores
    monkeypatch.setenv("CPU_CORES", "1")
    assert hardware.usable_cores(tmp_path) == 1


def test_zero_gpu_takes_bulk_work_only(monkeypatch, tiny_clip, tmp_path):
    batches = []

    def lend_gpu(function):
        def call(checkpoint, side, inputs):
            batches.append((side, len(inputs)))
            return function(checkpoint, side, inputs)

        return call

    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    monkeypatch.setitem(sys.modules, "spaces", types.SimpleNamespace(GPU=lambda duration: lend_gpu))
    monkeypatch.setattr("clip_lab.model.zero_gpu._towers", lambda _: lab._embedder.encoder.towers)
    lab = Lab(tiny_clip)
    lab.gallery(save_gallery(tmp_path / "twenty", 20)).search("one query")
    VisitorEmbedders(lab._embedder).fast().texts([f"a visitor's prompt {n}" for n in range(40)])
    assert batches == [("picture", 20), ("text", 40)]
