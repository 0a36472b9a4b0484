import copy
import dataclasses
import shutil
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from clip_lab.attacks.attack import Contest, read
from clip_lab.classroom.fidelity import enable_fast_path
from clip_lab.course.keeping import keep
from clip_lab.course.offered import read_settings
from clip_lab.course.outcome import run_view
from clip_lab.files import cache_dir
from clip_lab.model import builder, fast, quantise
from clip_lab.model.embedder import load_embedder
from clip_lab.model.towers import Towers
from clip_lab.model.visitors import VisitorEmbedders
from clip_lab.model.work_queue import QUEUE, Ticket
from clip_lab.retrieval.search import search_text
from tests.support import blotches, built, save_gallery
from tests.web.student import Lab, Student


@pytest.fixture
def index(tiny, gallery):
    return built(tiny, gallery)


@pytest.fixture(scope="module")
def cache_after_a_build(tiny_clip, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLIP_LAB_CACHE", str(folder / "cache"))
        model = load_embedder(str(tiny_clip))
        assert enable_fast_path(model, [built(model, save_gallery(folder / "patterns"))])
    return folder / "cache"


@pytest.fixture
def towers_built(cache_after_a_build, cache):
    """Each build starts two processes, so the tests share one."""
    shutil.copytree(cache_after_a_build / "fast-v1", cache / "fast-v1")


def test_smoothing_changes_nothing_in_float32(tiny):
    towers = Towers(tiny.encoder.checkpoint, "cpu")
    inputs = torch.from_numpy(towers.pixels([blotches(0), blotches(1)]))
    smoothed = copy.deepcopy(towers.halves["picture"])
    quantise.smooth(smoothed, inputs[:1])
    quantise.scale_by_token(smoothed, include_first=True)
    assert torch.allclose(smoothed(inputs), towers.halves["picture"](inputs), atol=1e-5)


@pytest.mark.usefixtures("towers_built")
def test_it_serves_only_visitors_and_only_after_its_check(tiny, index, monkeypatch, caplog):
    assert enable_fast_path(tiny, [index])
    visitors, queries = VisitorEmbedders(tiny).fast(), ["a text of a new length", blotches(50)]
    quick, exact = visitors.ask(queries), tiny.ask(queries)
    assert (quick.exact, exact.exact, visitors.ask(queries).exact) == (False, True, True)
    assert 0.98 < (quick.vectors * exact.vectors).sum(axis=1).min() < 1
    assert not search_text(visitors, index, "new", 3).provenance.exact
    assert search_text(visitors, index, "newer", 3, gold="p1.png").provenance.exact
    assert VisitorEmbedders(tiny).exact().ask(["newest"]).exact

    before = tiny.encoder.calls
    quick, exact = (
        model.patches(blotches(52)) for model in (visitors, VisitorEmbedders(tiny).exact())
    )
    assert (quick.exact, exact.exact, visitors.ask([blotches(52)]).exact) == (False, True, False)
    assert tiny.encoder.calls - before == 2
    assert np.corrcoef(quick.tokens.ravel(), exact.tokens.ravel())[0, 1] > 0.99

    contest, passed = Contest.of("one", "two"), tiny.encoder.fast
    for doubt, is_redone in [(0.0, False), (2.0, True)]:
        tiny.encoder.fast = dataclasses.replace(passed, doubt=doubt)
        assert read(visitors, contest, [blotches(51)])[0].exact == is_redone

    # The files are cached, but the check runs again, and a stricter one turns them down.
    monkeypatch.setattr(builder.subprocess, "run", None)
    monkeypatch.setattr(fast, "PLANS", (passed.checks["text"].plan,))
    monkeypatch.setattr(fast, "WORST_COSINE", np.nextafter(1, 2))
    assert not enable_fast_path(tiny, [index])
    assert "No 8-bit text tower is close enough" in caplog.text
    assert visitors.ask(["the last"]).exact


@pytest.mark.usefixtures("towers_built")
def test_what_is_kept_or_revealed_is_float32(tiny_clip, gallery):
    lab = Lab(tiny_clip, gallery)
    assert enable_fast_path(lab.room.embedders.stored, lab.room.galleries.indexes)
    student = Student(lab)
    assert "8-bit fast path" in student.tap("search", query="a new query")
    view = read_settings(lab.course, "search", student.last["search"])
    outcome = run_view(*view, student.access())
    entry = keep(outcome, lab.course, student.access())
    assert entry.exact and "8-bit" not in entry.html
    lab.renderer.render_for_a_class(outcome.claim, student.access())
    assert "8-bit" not in student.tap("search")


@pytest.mark.parametrize("is_fast", [False, True])
@pytest.mark.usefixtures("towers_built")
def test_a_map_after_a_verdict_needs_no_second_pass(tiny, index, is_fast):
    assert not is_fast or enable_fast_path(tiny, [index])
    visitors, picture = VisitorEmbedders(tiny), blotches(53)
    visitors.fast("one").ask([picture])
    before = tiny.encoder.calls
    kept = visitors.fast("one").patches(picture)
    assert (kept.exact, tiny.encoder.calls) == (not is_fast, before)
    anothers = visitors.fast("another").patches(picture)
    assert tiny.encoder.calls == before + 1
    assert np.array_equal(kept.tokens, anothers.tokens)


@pytest.mark.usefixtures("towers_built")
def test_a_crowd_gets_the_same_vectors_from_half_the_cores(tiny, index, monkeypatch):
    monkeypatch.setattr(fast, "usable_cores", lambda: 2)
    assert enable_fast_path(tiny, [index])
    path, picture = tiny.encoder.fast, blotches(60)
    assert path.crowd_session.get_session_options().intra_op_num_threads == 1
    watched = Mock(wraps=path.crowd_session)
    path = dataclasses.replace(path, crowd_session=watched)
    alone = tiny.encoder.one(picture, path)
    assert not watched.run.called
    with QUEUE.turn(Ticket()), ThreadPoolExecutor(1) as pool:
        together = pool.submit(tiny.encoder.one, picture, path).result()
    assert watched.run.called
    assert together.vector == pytest.approx(alone.vector, abs=1e-6)


@pytest.mark.usefixtures("towers_built")
def test_the_most_cautious_plan_replaces_an_older_methods_files(tiny, index, monkeypatch):
    assert enable_fast_path(tiny, [index])
    older = set(cache_dir().rglob("*.onnx"))
    monkeypatch.setattr(fast, "VERSION", 99)
    monkeypatch.setattr(fast, "PLANS", fast.PLANS[-1:])
    assert enable_fast_path(tiny, [index])
    assert older and {path.name for path in cache_dir().rglob("*.onnx")} == {
        f"{side}-mixed-7bit-v99.onnx" for side in ("text", "picture")
    } | {fast.EXACT}


def test_a_failed_build_leaves_the_exact_path(tiny, index, monkeypatch, caplog):
    monkeypatch.setattr(builder.sys, "executable", "/no/such/python")
    assert not enable_fast_path(tiny, [index])
    assert "the exact path serves" in caplog.text
