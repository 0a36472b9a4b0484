"""Inputs from public bug reports. Each has an expect.md that says what is right."""

import runpy
import sys

import datasets
import numpy as np
import pytest

import clip_lab
from clip_lab.cli import main
from tests.support import DATA, needs_data

CASES = DATA / "brought"
CAPTIONS = ["a red circle", "a blue square", "a green triangle", "a yellow cross"]
pytestmark = needs_data


@pytest.fixture
def made(tmp_path, monkeypatch):
    def made(case):
        monkeypatch.setattr(sys, "argv", ["make.py", str(tmp_path / case)])
        runpy.run_path(str(CASES / case / "make.py"))
        return tmp_path / case

    return made


def as_data_set(folder, tmp_path):
    return datasets.Dataset.from_parquet(str(next(folder.iterdir())), cache_dir=str(tmp_path))


def test_caption_records(lab, made, tmp_path):
    folder = made("caption-records")
    for photos in (
        lab.gallery(f"{folder}?caption=sentences"),
        lab.gallery(as_data_set(folder, tmp_path), captions="sentences"),
    ):
        assert [item.captions for item in photos.items] == [(each,) for each in CAPTIONS]


def test_five_captions_in_columns_or_rows(lab, made, tmp_path):
    folder = made("parquet-caption-columns")
    table = as_data_set(folder, tmp_path)
    galleries = [lab.gallery(each) for each in (folder, table, made("shards-row-per-caption"))]
    for photos in [*galleries, lab.gallery(table, captions=table.column_names[1:])]:
        assert [(it.captions[0], len(it.captions)) for it in photos.items] == [
            (caption, 5) for caption in CAPTIONS
        ]


def test_dotted_names(lab, made):
    assert [it.captions[0] for it in lab.gallery(made("tar-dotted-names")).items] == CAPTIONS


def test_classes_and_splits(lab, made):
    assert [it.attributes for it in lab.gallery(made("wds-benchmark-classes")).items] == [
        {"split": split, "class": caption.split()[-1]}
        for split in ("test", "train")
        for caption in CAPTIONS
    ]


def test_white_icons(lab, made):
    items = lab.gallery(made("white-on-transparent")).items
    assert [np.asarray(item.open()).std() > 50 for item in items] == [True] * 4


@pytest.mark.parametrize(
    ("case", "says"),
    [("saved-to-disk", "load_from_disk.*to_parquet"), ("tiff-three-bands", "TIFF.*8-bit RGB")],
)
def test_galleries_that_are_refused(lab, made, case, says):
    with pytest.raises(clip_lab.LabError, match=says):
        lab.gallery(made(case))


@pytest.mark.parametrize(
    ("case", "inside", "says"),
    [
        ("lora-adapter", "adapter", "holds an adapter.*Merge it"),
        ("lora-adapter", "both", "holds an adapter.*Merge it"),
        ("sentence-transformers-folder", "", "Name the sub-folder: 0_CLIPModel"),
        ("trainer-checkpoint", "checkpoint-500", "lacks a tokenizer and preprocessor_config.json"),
        ("trainer-checkpoint", "", "Name the sub-folder: checkpoint-500"),
    ],
)
def test_models_that_are_refused(made, case, inside, says):
    with pytest.raises(clip_lab.LabError, match=says):
        clip_lab.Lab(made(case) / inside)


def test_open_clip():
    with pytest.raises(clip_lab.LabError, match="open_clip's format.*Gallery.from_vectors"):
        clip_lab.Lab(CASES / "open-clip-folder" / "input")


@pytest.mark.parametrize("name", ["absolute", "relative"])
def test_windows_paths(name, capsys):
    assert main(["course", "check", str(CASES / "toml-windows-path/input" / f"{name}.toml")]) == 2
    said = capsys.readouterr().err
    assert all(it in said for it in ("line 3", "backslash", "forward slashes", "single quotes"))
