import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import zlib

import numpy as np
import pytest

from clip_lab import Lab, files
from clip_lab.errors import LabError, Stopped
from clip_lab.files import digest
from clip_lab.model.store import VectorFile, VectorStore
from clip_lab.model.visitors import VisitorEmbedders
from clip_lab.reading import pictures
from tests.support import ROOT, blotches, save_tiny_clip

VECTORS = {digest(str(n)): np.full(4, n, "f4") for n in range(10)}


def numbers(store, keys=VECTORS):
    found = store.get(keys)
    assert all((vector == VECTORS[key]).all() for key, vector in found.items())
    return sorted(int(vector[0]) for vector in found.values())


@pytest.fixture
def path(tmp_path):
    VectorStore("model", tmp_path / "store").put(VECTORS)
    return tmp_path / "store"


def test_format_1_as_documented_still_opens(tmp_path):
    header = b'{"format": "clip-lab vectors", "version": 1, "model": "m", "dimensions": 2}'
    body = bytes(range(16)) + bytes.fromhex("0000803f000000c0")
    record = body + zlib.crc32(b"m" + body).to_bytes(4, "little")
    (tmp_path / "old").write_bytes(header.ljust(255) + b"\n" + record)
    (vector,) = VectorStore("m", tmp_path / "old").get([bytes(range(16)).hex()]).values()
    assert vector.tolist() == [1, -2]


@pytest.mark.parametrize("version", [b" 2", b"99"])
def test_a_newer_format_is_left_alone(path, version):
    newer = path.read_bytes().replace(b'"version": 1', b'"version":' + version)
    path.write_bytes(newer)
    with pytest.raises(LabError, match="newer CLIP Lab"):
        VectorStore("model", path).put(VECTORS)
    assert path.read_bytes() == newer


@pytest.mark.parametrize("damage", [(b'"dimensions": 4', b'"dimensions": 5'), (b"{", b"\xff")])
def test_a_damaged_header_gives_no_vectors_until_the_next_save(path, damage):
    path.write_bytes(path.read_bytes().replace(*damage, 1))
    store = VectorStore("model", path)
    assert numbers(store) == []
    store.put(dict([VECTORS.copy().popitem()]))
    assert numbers(store) == list(range(10))


@pytest.mark.parametrize(("length", "whole"), [(0, 0), (100, 0), (256 + 36 * 7 + 5, 7)])
def test_truncation_costs_only_what_was_cut(path, length, whole):
    reader = VectorStore("model", path)
    assert numbers(reader) == list(range(10))
    os.truncate(path, length)
    assert numbers(reader) == numbers(VectorStore("model", path)) == list(range(whole))
    VectorStore("model", path).put(dict(reversed(VECTORS.items())))
    assert numbers(reader) == list(range(10))


def test_a_flipped_bit_costs_one_vector(path):
    data = bytearray(path.read_bytes())
    data[256 + 36 * 3 + 20] ^= 1
    path.write_bytes(data)
    assert numbers(VectorStore("model", path)) == [0, 1, 2, 4, 5, 6, 7, 8, 9]


def test_another_models_file_yields_nothing(path):
    assert VectorStore("other model", path).get(VECTORS) == {}


def test_a_full_disk_loses_nothing(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # the limit below would cut a .pyc short
    resource = pytest.importorskip("resource")
    store, limits = (
        VectorStore("model", tmp_path / "store"),
        resource.getrlimit(resource.RLIMIT_FSIZE),
    )
    caplog.handler.addFilter(
        lambda record: resource.setrlimit(resource.RLIMIT_FSIZE, limits) or True
    )
    *first, last = VECTORS.items()
    resource.setrlimit(resource.RLIMIT_FSIZE, (400 + 10, limits[1]))  # the write fails mid-record
    try:
        store.put(dict(first))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Cannot save vectors" in caplog.text
    assert numbers(store) == list(range(9))
    assert numbers(VectorStore("model", tmp_path / "store")) == [0, 1, 2, 3]
    store.put(dict([last]))
    assert numbers(VectorStore("model", tmp_path / "store")) == list(range(10))


def test_two_processes_write_at_once(tmp_path):
    script = (
        "import sys, pathlib, numpy as np\n"
        "from clip_lab.model.store import VectorStore\n"
        "store = VectorStore('m', pathlib.Path(sys.argv[1]))\n"
        "for n in range(int(sys.argv[2]), 1200, 2): store.put({f'{n:032x}': np.full(900, n)})"
    )
    command = [sys.executable, "-c", script, tmp_path / "store"]
    writers = [subprocess.Popen([*command, start], cwd=ROOT) for start in "01"]
    assert [writer.wait() for writer in writers] == [0, 0]
    found = VectorStore("m", tmp_path / "store").get(f"{n:032x}" for n in range(1200))
    assert [set(vector) for vector in found.values()] == [{n} for n in range(1200)]


def test_kill_9_during_indexing_keeps_finished_work(gallery, tiny_clip, run, tmp_path, monkeypatch):
    script = (
        "import os, sys, clip_lab\n"
        "clip_lab.Lab(sys.argv[1]).gallery(sys.argv[2], lambda _, done, n: "
        "done == 4 and os.kill(os.getpid(), 9))"
    )
    killed = subprocess.run(
        [sys.executable, "-c", script, tiny_clip, gallery], cwd=ROOT, check=False
    )
    assert killed.returncode == -signal.SIGKILL
    assert run("index", gallery)["encoded"] == 4
    resumed = run("search", gallery, "--text", "x")
    monkeypatch.setenv("CLIP_LAB_CACHE", str(tmp_path / "fresh"))
    fresh = run("search", gallery, "--text", "x")
    assert [h["score"] for h in fresh["hits"]] == pytest.approx(
        [h["score"] for h in resumed["hits"]], abs=1e-5
    )


def test_a_cancelled_build_resumes(gallery, tiny_clip, run):
    def cancel(stage, done, total):
        if done == 4:
            raise Stopped

    with pytest.raises(Stopped):
        Lab(tiny_clip).gallery(gallery, cancel)
    assert run("index", gallery)["encoded"] == 4


def test_only_a_changed_file_is_hashed_and_encoded_again(gallery, run, monkeypatch):
    assert run("index", gallery)["encoded"] == 8
    hashed, hash_file = [], files.hash_file
    monkeypatch.setattr(pictures, "hash_file", lambda it: hashed.append(str(it)) or hash_file(it))
    assert (run("index", gallery)["encoded"], hashed) == (0, [])
    before = (gallery / "p3.png").stat()
    blotches(99).save(gallery / "p3.png")
    os.utime(gallery / "p3.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (run("index", gallery)["encoded"], {*hashed}) == (1, {str(gallery / "p3.png")})


def test_a_file_swapped_during_indexing_is_not_stored_under_the_old_key(gallery, tiny_clip, run):
    def swap(stage, done, total):
        if (stage, done) == ("Embedding pictures", 0):
            one, other = (gallery / "p1.png").read_bytes(), (gallery / "p2.png").read_bytes()
            (gallery / "p1.png").write_bytes(other)
            (gallery / "p2.png").write_bytes(one)

    assert len(Lab(tiny_clip).gallery(gallery, swap)) == 6
    assert run("search", gallery, "--image", gallery / "p1.png")["hits"][0]["id"] == "p1.png"


def test_other_weights_or_preprocessing_get_their_own_vectors(gallery, run, tiny_clip, tmp_path):
    model = shutil.copytree(tiny_clip, tmp_path / "model")
    assert [run("index", gallery, "--model", each)["encoded"] for each in (tiny_clip, model)] == [
        8,
        0,
    ]
    settings = model / "preprocessor_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"resample": 2}))
    assert run("index", gallery, "--model", model)["encoded"] == 8
    save_tiny_clip(model, seed=1)
    assert run("index", gallery, "--model", model)["encoded"] == 8


def test_a_read_only_checkout_and_gallery_are_never_written(gallery, run, cache):
    def snapshot():
        return {
            p: p.stat().st_mtime_ns for top in (gallery, files.GALLERIES) for p in top.rglob("*")
        }

    before = snapshot()
    assert run("index", gallery)["encoded"] == 8
    assert snapshot() == before
    assert list(cache.rglob("*.vectors"))


def test_an_unwritable_cache_still_gives_right_answers(gallery, run, monkeypatch, tmp_path, caplog):
    expected = run("recall", gallery)
    (tmp_path / "file").touch()
    monkeypatch.setenv("CLIP_LAB_CACHE", str(tmp_path / "file" / "cache"))

    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(VectorFile, "append", refuse)
    assert run("recall", gallery) == expected
    assert "Set CLIP_LAB_CACHE" in caplog.text
    assert "Read-only file system" in caplog.text


def test_what_visitors_send_never_reaches_the_disk(tiny, cache):
    visitors = VisitorEmbedders(tiny).fast()
    first = visitors.ask(["private", blotches(0)]).vectors
    assert (visitors.ask(["private", blotches(0)]).vectors == first).all()
    assert tiny.encoder.calls == 2
    assert not list(cache.rglob("*.vectors"))
