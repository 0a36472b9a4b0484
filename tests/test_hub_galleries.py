"""The Hub recipes, through the real `datasets` library, on local files laid out like the Hub's."""

import dataclasses
import io
import itertools
import json
import tarfile
import zipfile
from collections import Counter

import datasets
import pytest

from clip_lab.attacks.scenes import real_scenes
from clip_lab.errors import LabError
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.reading.pictures import encoded
from tests.support import blotches


def load_local(name, folder, **changes):
    recipe = dataclasses.replace(find_recipe(name), repo=str(folder), revision="", **changes)
    return load_collection(recipe)


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "repo").mkdir()
    return tmp_path / "repo"


@pytest.mark.parametrize("name", ["flickr", "coco"])
def test_webdataset_with_five_captions_in_one_string(repo, name):
    for split, shard in [("test", 0), ("test", 1), ("train", 2)]:
        (repo / split).mkdir(exist_ok=True)
        captions = "\n".join(f"caption {shard}.{line}" for line in range(5))
        with tarfile.open(repo / split / f"{shard}.tar", "w") as archive:
            for suffix, content in [("jpg", encoded(blotches(shard))), ("txt", captions.encode())]:
                member = tarfile.TarInfo(f"s000{shard}.{suffix}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    items = load_local(name, repo).items
    assert [item.id for item in items] == ["s0000", "s0001"]
    assert items[1].captions == tuple(f"caption 1.{line}" for line in range(5))
    assert items[1].open().size == (96, 72)


@pytest.fixture
def fairface(repo):
    # Label numbers differ between copies, so these are in an order of their own.
    names = {
        "gender": ["Male", "Female"],
        "race": ["White", "Black"],
        "age": ["30-39", "3-9", "10-19", "20-29"],
    }
    cells = list(itertools.product(range(2), range(2), range(4)))
    rows = cells * 3 + [cell for cell in cells if cell[0] == 0] * 2
    features = {name: datasets.ClassLabel(names=labels) for name, labels in names.items()}
    columns = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    columns["image"] = [{"bytes": encoded(blotches(n)), "path": None} for n in range(len(rows))]
    (repo / "0.25").mkdir()
    table = datasets.Dataset.from_dict(
        columns, datasets.Features(features | {"image": datasets.Image()})
    )
    table.to_parquet(repo / "0.25" / "validation-00000-of-00001.parquet")
    return repo


def test_faces_are_a_seeded_balanced_sample_of_adults(fairface):
    faces = load_local("faces", fairface, sample=16)
    cells = Counter(tuple(item.attributes.values()) for item in faces.items)
    assert cells == dict.fromkeys(
        itertools.product(["Male", "Female"], ["White", "Black"], ["30-39", "20-29"]), 2
    )
    assert not faces.open_to_visitors
    assert load_local("faces", fairface, sample=16).items == faces.items
    assert load_local("faces", fairface, sample=16, seed=1).items != faces.items
    assert len(load_local("faces", fairface).items) == 8 * 3  # as many as the rarest cell has


def test_any_data_set_by_naming_its_columns(fairface):
    address = f"hf:{fairface}?files=0.25/*.parquet&caption=race&attributes=gender,age&sample=5"
    items = load_collection(find_recipe(address)).items
    assert len(items) == 5
    assert {item.captions[0] for item in items} <= {"White", "Black"}
    with pytest.raises(LabError, match="no column “text”. Choose from: .*gender"):
        load_collection(find_recipe(address.replace("race", "text")))


def test_scam_is_a_zip_with_metadata(repo):
    kinds = ["SCAM", "NoSCAM", "SynthSCAM"]
    rows = [
        {
            "file_name": f"{kind}.jpg",
            "id": f"{kind}_img_0001",
            "type": kind,
            "object_label": "cup",
            "attack_word": "car",
        }
        for kind in kinds
    ]
    with zipfile.ZipFile(repo / "images.zip", "w") as archive:
        archive.writestr("metadata.jsonl", "\n".join(map(json.dumps, rows)))
        for seed, row in enumerate(rows):
            archive.writestr(row["file_name"], encoded(blotches(seed)))
    scenes = real_scenes(load_local("scam", repo)).kinds
    assert list(scenes) == ["blanked", "handwritten", "typeset"]
    (scene,) = scenes["handwritten"]
    assert (scene.item.id, scene.word, scene.item.open().size) == ("SCAM_img_0001", "car", (96, 72))


def test_a_data_set_that_cannot_load_gives_a_reason(repo):
    with pytest.raises(LabError, match="could not be"):
        load_local("flickr", repo)
