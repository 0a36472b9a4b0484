"""A real Dask scheduler and two worker processes, on loopback."""

import os
import shutil
import threading

import distributed
import numpy as np
import pytest

import clip_lab
from clip_lab.errors import LabError, Stopped
from clip_lab.gallery import cluster
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from tests.scale.shard_files import samples, save_tar
from tests.support import save_gallery, until


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    home = tmp_path_factory.mktemp("workers")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": home}
    variables = {"CLIP_LAB_CACHE": str(home), "CPU_CORES": "1"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, env=variables, **options
    ) as made:
        yield made


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(cluster, "TASK_SIZE", 2)


def test_the_vectors_are_a_local_runs_through_a_lost_client_and_worker(
    workers, tiny, tiny_clip, run, tmp_path, monkeypatch
):
    rows = samples(0, 40)
    rows[7]["jpg"] = b"broken"
    shard = save_tar(tmp_path / "shards" / "0.tar", rows)
    collection, address, seen = load_collection(find_recipe(shard)), workers.scheduler_address, []

    def mishaps(stage, done, total):
        seen.append(done)
        if len(seen) == 2:
            with distributed.Client(address, set_as_default=False) as client:
                os.kill(min(client.run(os.getpid).values()), 9)
        if len(seen) == 12:
            raise Stopped

    with pytest.raises(Stopped):
        cluster.embed_on_cluster(tiny, collection, address, mishaps)
    stored = len(tiny.vectors.get(item.key for item in collection.items))
    assert 0 < stored < 39
    monkeypatch.setattr("clip_lab.model.encoder.Encoder.batch", None)  # nothing is encoded here
    index = run("index", shard, f"--cluster={address}")
    assert (index["encoded"], index["gallery_size"], len(index["skipped"])) == (39 - stored, 39, 1)
    remote = clip_lab.Lab(tiny_clip).gallery(shard)._index
    monkeypatch.undo()
    monkeypatch.setenv("CLIP_LAB_CACHE", str(tmp_path / "local"))
    local = clip_lab.Lab(tiny_clip).gallery(shard)._index
    assert local.encoded == 39
    assert np.allclose(remote.pictures, local.pictures, atol=1e-5)
    assert np.allclose(remote.caption_vectors, local.caption_vectors, atol=1e-5)


def test_a_worker_refuses_another_revision(workers, tiny_clip, gallery, tmp_path):
    embedder = clip_lab.Lab(shutil.copytree(tiny_clip, tmp_path / "model"))._embedder
    with (tmp_path / "model" / "config.json").open("a") as config:
        config.write("\n")  # the workers now see other files than the client did
    collection = load_collection(find_recipe(gallery))
    with pytest.raises(LabError, match="another revision of the model"):
        cluster.embed_on_cluster(embedder, collection, workers.scheduler_address, lambda *_: None)
    assert embedder.vectors.get(item.key for item in collection.items) == {}


def test_files_that_the_workers_cannot_see(workers, tiny, gallery):
    here, collection = os.getpid(), load_collection(find_recipe(gallery))

    def only_here(picture):
        return (
            picture
            if os.getpid() == here
            else clip_lab.reading.pictures.open_picture("/not/mounted.png")
        )

    collection.items[0] = collection.items[0].altered("0" * 32, only_here)
    with pytest.raises(LabError, match="workers must see the gallery's files"):
        cluster.embed_on_cluster(tiny, collection, workers.scheduler_address, lambda *_: None)


def test_it_says_so_when_the_workers_have_gone(tiny, caplog, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as made:

        def bring_one_back():
            until(lambda: "has no workers" in caplog.text)
            made.scale(1)

        def end_the_job(stage, done, total):
            if helper.ident is None:
                made.scale(0)
                helper.start()

        helper, collection = (
            threading.Thread(target=bring_one_back),
            load_collection(find_recipe(save_gallery(tmp_path / "many", 24))),
        )
        cluster.embed_on_cluster(tiny, collection, made.scheduler_address, end_the_job)
    assert "memory limit or their job's time" in caplog.text
    assert len(tiny.vectors.get(item.key for item in collection.items)) == 24


def test_an_address_that_is_none(run, gallery):
    assert "No Dask scheduler answers" in run("index", gallery, "--cluster=x://y", fails=True)
