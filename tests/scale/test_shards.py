from unittest.mock import Mock

import datasets
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import clip_lab
from clip_lab import limits
from clip_lab.errors import PictureError
from clip_lab.gallery import parquet_samples, shards
from tests.scale.shard_files import samples, save_parquet, save_tar


@pytest.fixture
def lab(tiny_clip):
    return clip_lab.Lab(tiny_clip)


@pytest.mark.parametrize(("save", "kind"), [(save_tar, "tar"), (save_parquet, "parquet")])
def test_shards_are_read_in_place_and_only_once(lab, tmp_path, monkeypatch, save, kind):
    folder, rows = tmp_path / "shards", samples(0, 10)
    for number in range(2):
        save(folder / f"0000{number}.{kind}", rows[5 * number : 5 * number + 5])
    files = sorted(folder.iterdir())
    photos = lab.gallery(folder)
    assert [(it.id, it.captions, it.attributes) for it in photos.items] == [
        (row["key"], (row["caption"],), {"region": row["region"]}) for row in rows
    ]
    assert np.array_equal(photos.vectors, lab.embed_images([row["jpg"] for row in rows]))
    assert photos.search("pattern 7").gold.id == photos.items[-3].id == "000000007"
    assert len(photos.probe("region").rows) == 30
    assert (sorted(folder.iterdir()), len(lab.gallery(folder / f"00001.{kind}"))) == (files, 5)

    save(folder / f"00001.{kind}", samples(20, 6))
    with pytest.raises(PictureError, match="changed after the gallery was opened"):
        photos.items[5].open()
    read, listing = [], shards._listing
    monkeypatch.setattr(shards, "_listing", lambda *it: read.append(it[2].name) or listing(*it))
    assert (len(lab.gallery(folder)), read) == (11, [f"00001.{kind}"])


def test_failed_downloads_and_damage_cost_only_themselves(run, tmp_path):
    folder, rows = tmp_path / "shards", samples(0, 4)
    rows[1] |= {"jpg": None, "status": "failed_to_download"}
    rows[2] |= {"jpg": b"<html>404</html>"}
    save_parquet(folder / "a.parquet", rows)
    again = [
        row | {"jpg": other["jpg"]} for row, other in zip(samples(0, 6), samples(9, 6), strict=True)
    ]
    cut = save_tar(folder / "b.tar", again)  # which counts from 0 again
    cut.write_bytes(cut.read_bytes()[: cut.read_bytes().index(b"000000003.jpg") + 700])
    (folder / "c.tar").write_bytes(b"not a tar")
    save_parquet(folder / "d.parquet", [{"url": "a"}])
    index = run("index", folder)
    reasons = {each["id"]: each["reason"] for each in index["skipped"]}
    assert index["gallery_size"] == 2 + 3
    assert index["notes"] == ["1 samples have no picture, as after a download that failed."]
    assert reasons.pop("b.tar").endswith("3 of its pictures are used.")
    assert reasons.pop("c.tar").startswith("It is damaged")
    assert reasons.pop("d.parquet").startswith("It has no column with one picture")
    assert ["is not a picture" in each for each in reasons.values()] == [True]
    assert len({hit["id"] for hit in run("search", folder, "--text=a")["hits"]}) == 5
    assert "no column with one picture" in run("index", folder / "d.parquet", fails=True)


def test_a_parquet_from_datasets_with_a_recipe_and_a_deployment(lab, run, tmp_path):
    rows = [
        {"photo": {"bytes": it["jpg"]}, "says": [it["caption"]], "side": it["region"]}
        for it in samples(0, 9)
    ]
    dataset = datasets.Dataset.from_list(rows).class_encode_column("side")
    dataset.cast_column("photo", datasets.Image()).to_parquet(tmp_path / "train.parquet")
    recipe = tmp_path / "some.toml"
    recipe.write_text('path = "train.parquet"\ncaption = "says"\nbalance = ["side"]\nsample = 4')
    items = lab.gallery(recipe).items
    assert sorted(item.attributes["side"] for item in items) == ["n", "n", "s", "s"]
    assert [item.captions for item in items] == [(f"pattern {item.id[-1]}",) for item in items]
    run("deploy", "a/b", "--only", "--gallery", recipe, "--quick", "--dry-run", tmp_path / "space")
    assert len(list((tmp_path / "space" / "galleries" / "own").rglob("*.jpg"))) == 4


def test_a_folder_of_pictures_with_an_archive_in_it_stays_one(lab, gallery):
    (gallery / "backup.tar").write_bytes(b"")
    assert len(lab.gallery(gallery)) == 8


def test_one_large_row_group_is_read_once_and_not_held(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_samples, "_MOST_IN_MEMORY", 1000)
    rows, path = samples(0, 40), tmp_path / "one" / "0.parquet"
    path.parent.mkdir()
    pq.write_table(pa.Table.from_pylist(rows), path)
    opened = Mock(wraps=parquet_samples._streamed)
    monkeypatch.setattr(parquet_samples, "_streamed", opened)
    for at in (39, 0, 17):
        assert parquet_samples.parquet_picture(path, "jpg", 0, at) == rows[at]["jpg"]
    assert opened.call_count == 1
    assert parquet_samples._row_group(path, path.stat().st_mtime_ns, "jpg", 0)._file._rolled


@pytest.mark.parametrize(
    "save, kind, limit, cause",
    [
        (save_tar, "tar", limits.TableSize(10, 10**6, 10**6), "over 10 files"),
        (save_parquet, "parquet", limits.TableSize(4, 10**6, 10**6), "over 4 samples"),
        (save_tar, "tar", limits.TableSize(100, 100, 300), "MB of text"),
        (save_parquet, "parquet", limits.TableSize(100, 100, -(10**6)), "unpacks to"),
    ],
)
def test_a_shard_beyond_the_limits_says_so(run, tmp_path, monkeypatch, save, kind, limit, cause):
    monkeypatch.setattr(limits, "SHARD", limit)
    folder = save(tmp_path / "shards" / f"0.{kind}", samples(0, 6)).parent
    is_unread = "files" in cause or "unpacks" in cause
    assert cause in str(run("index", folder, fails=is_unread))
