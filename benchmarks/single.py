"""One new text and one new picture, from input to vector, taking turns with two baselines."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.material import collections, indexes, new_picture, new_text
from benchmarks.random_clip import save_random_clip
from clip_lab.attacks.attack import Contest, run_attack
from clip_lab.attacks.overlay import Overlay, draw
from clip_lab.classroom.fidelity import enable_fast_path
from clip_lab.gallery.index import build_index
from clip_lab.gallery.items import Collection
from clip_lab.model.embedder import Embedder, load_embedder
from clip_lab.model.heat_map import heat_map
from clip_lab.model.visitors import VisitorEmbedders


def _milliseconds(embed: Callable[[list[Any]], Any], query: Any) -> float:
    time.sleep(0.2)  # lets the other runtime's threads go to sleep
    start = time.perf_counter()
    embed([query])
    return 1000 * (time.perf_counter() - start)


def run(model: str, galleries: list[Collection] | None = None) -> None:
    from benchmarks.baseline import PlainModel, PlainOnnx

    embedder = load_embedder(model)
    enable_fast_path(embedder, [build_index(embedder, each) for each in galleries or collections()])
    fast = embedder.encoder.fast
    print("fast path:", fast and f"{dict(fast.checks)}, doubt {fast.doubt:.4f}")
    plain = PlainModel(str(embedder.encoder.checkpoint.folder))
    with tempfile.TemporaryDirectory() as scratch:
        onnx = PlainOnnx(plain, Path(scratch))
    visitors = VisitorEmbedders(embedder)
    for name, make, in_torch, in_onnx in (
        ("text", new_text, plain.texts, onnx.texts),
        ("picture", new_picture, plain.pictures, onnx.pictures),
    ):
        query: list[Any] = [make()]
        assert np.allclose(in_torch(query), in_onnx(query), atol=1e-3), "the baselines differ"
        paths = in_torch, in_onnx, visitors.exact().ask, visitors.fast().ask
        times = [[_milliseconds(path, make()) for path in paths] for _ in range(25)]
        base, second, exact, served = np.median(times, axis=0)
        print(
            f"one {name}: {served:.0f} ms; baseline {base:.0f} ms; {base / served:.1f}×; "
            f"ONNX Runtime in float32 {second:.0f} ms; {second / served:.1f}× "
            f"(exact path {exact:.0f} ms)"
        )


def map_cost(model: str) -> None:
    """An attack on a new picture, as the page makes it, with and without its heat map."""
    embedder = load_embedder(model)
    enable_fast_path(embedder, indexes(embedder))
    visitors, contest = VisitorEmbedders(embedder), Contest.of("cup", "car")
    for name, served in (("exact", visitors.exact()), ("fast", visitors.fast())):

        def seconds(explain: bool, served: Embedder = served) -> float:
            picture, start = new_picture(), time.perf_counter()
            run_attack(served, picture, contest, Overlay("car"), explain=explain)
            return time.perf_counter() - start

        plain, mapped = np.median([[seconds(False), seconds(True)] for _ in range(9)], axis=0)
        print(f"{name}: {plain:.2f} s; with the map {mapped:.2f} s; {mapped / plain:.2f}×")
    pictures = [draw(new_picture(), Overlay("car")).picture for _ in range(12)]
    label, word = embedder.texts(contest.prompts)
    quick, exact = (
        [heat_map(served, each, word - label, ["bench"]).patches.ravel() for each in pictures]
        for served in (visitors.fast("one"), visitors.exact("other"))
    )
    alike = [np.corrcoef(*pair)[0, 1] for pair in zip(quick, exact, strict=True)]
    print(f"fast against exact maps: correlation {np.mean(alike):.3f}, worst {min(alike):.3f}")


def run_random_clip() -> None:
    """CLIP ViT-B/32's architecture with RANDOM weights: it says nothing about the real fidelity."""
    print(run_random_clip.__doc__)
    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch.dict(os.environ, CLIP_LAB_CACHE=scratch),
    ):
        model, objects = save_random_clip(Path(scratch) / "random-clip"), collections()[0]
        run(model, [Collection(objects.recipe, objects.items[::8])])
