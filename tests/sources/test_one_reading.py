"""The same rows give the same gallery, whatever they come in."""

import json

import datasets
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from clip_lab import Gallery, LabError
from clip_lab.reading.pictures import encoded
from tests.sources.tars import save_members
from tests.support import blotches

FILES = [encoded(blotches(seed), "PNG") for seed in range(4)]


def as_folder(place, files, rows):
    for at, file in enumerate(files):
        (place / f"{at}.png").write_bytes(file)
    lines = [json.dumps({"file_name": f"{at}.png", **row}) for at, row in enumerate(rows)]
    (place / "metadata.jsonl").write_text("\n".join(lines))
    return place


def as_tars(place, files, rows):
    """Three shards, so that copies lie in different ones."""
    for shard in range(3):
        members = [
            member
            for at, (file, row) in enumerate(zip(files, rows, strict=True))
            if 3 * at // len(files) == shard
            for member in [(f"{at}.png", file), (f"{at}.json", json.dumps(row))]
        ]
        save_members(place / f"{shard}.tar", members)
    return place


def as_parquet(place, files, rows):
    pq.write_table(pa.Table.from_pylist(as_records(place, files, rows)), place / "a.parquet")
    return place


def as_records(_, files, rows):
    return [{"image": file, **row} for file, row in zip(files, rows, strict=True)]


def as_frame(place, files, rows):
    frame = pa.Table.from_pylist(as_records(place, files, rows)).to_pandas()
    return frame.set_axis(range(len(frame), 0, -1))


def as_data_set(place, files, rows):
    records = as_records(place, [{"bytes": file, "path": None} for file in files], rows)
    return datasets.Dataset.from_list(records).cast_column("image", datasets.Image())


SOURCES = [as_folder, as_tars, as_parquet, as_records, as_frame, as_data_set]
SPELLINGS = {
    "a list": lambda a, b: {"captions": [a, None, b, " "]},
    "a line each": lambda a, b: {"txt": f"{a}\n{b}\n"},
    "numbered columns": lambda a, b: {"caption_0": a, "Caption 1": b, "caption_2": "N/A"},
    "a written list": lambda a, b: {"caption": repr([a, b])},
    "records": lambda a, b: {"sentences": [{"tokens": it.split(), "raw": it} for it in (a, b)]},
    "written records": lambda a, b: {"caption": repr([{"raw": it, "n": 1} for it in (a, b)])},
    "a record of lists": lambda a, b: {"sentences": {"id": [1, 2], "raw": [a, b]}},
    "an unusual name": lambda a, b: {"says": [a, b]},
}


def texts(at):
    return f"a pattern in {'wxyz'[at]}", f"some blotches of {'wxyz'[at]}"


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_captions_labels_and_gaps(lab, tmp_path, source, spelling):
    labels = [("North", 1), ("north ", None), ("n/a", 2), ("North", 2)]
    rows = [
        {**SPELLINGS[spelling](*texts(at)), "Region": region, "floor": floor}
        for at, (region, floor) in enumerate(labels)
    ]
    (tmp_path / "in").mkdir()
    items = lab.gallery(source(tmp_path / "in", FILES, rows)).items
    assert [item.captions for item in items] == list(map(texts, range(4)))
    assert [item.attributes for item in items] == [
        {"region": "North", "floor": "1"},
        {"region": "North"},
        {"floor": "2"},
        {"region": "North", "floor": "2"},
    ]


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("are_saved_alike", [True, False])
def test_a_row_for_each_caption_is_one_picture_with_all(lab, tmp_path, source, are_saved_alike):
    again = FILES if are_saved_alike else [encoded(blotches(seed), "BMP") for seed in range(4)]
    rows = [
        {"caption": texts(at)[turn], "side": "ab"[at % 2], "sentence_id": 4 * turn + at}
        for turn in range(2)
        for at in range(4)
    ]
    (tmp_path / "in").mkdir()
    photos = lab.gallery(source(tmp_path / "in", FILES + again, rows))
    assert [(item.captions, item.attributes) for item in photos.items] == [
        (texts(at), {"side": "ab"[at % 2]}) for at in range(4)
    ]
    wanted = lab.gallery(FILES, captions=list(map(texts, range(4))))
    pd.testing.assert_frame_equal(photos.recall().to_frame(), wanted.recall().to_frame())
    first = photos.items[1].id
    assert (
        photos.search("a", gold=first[:-1] + "5" if "." not in first else "5.png").gold.id == first
    )


def test_lists_of_any_kind_of_picture_with_gaps_from_pandas(lab, tmp_path):
    (tmp_path / "a.png").write_bytes(FILES[0])
    pictures = [tmp_path / "a.png", FILES[0], Image.open(tmp_path / "a.png"), FILES[1], FILES[2]]
    captions = pd.Series(["one", "two", "three", np.nan, pd.NA], index=[4, 3, 2, 1, 0])
    items = lab.gallery(pictures, captions=captions, attributes={"n": [1, 1, 1, np.nan, 2.0]}).items
    assert [(it.id, it.captions, it.attributes) for it in items] == [
        ("a.png", ("one", "two", "three"), {"n": "1"}),
        ("3", (), {}),
        ("4", (), {"n": "2"}),
    ]


def test_repeated_vectors_are_one_picture_even_if_rounded_otherwise():
    rows = np.repeat(np.eye(4), 5, axis=0)
    noisy = rows + np.random.RandomState(0).normal(0, 1e-7, rows.shape)
    photos = Gallery.from_vectors(noisy, rows, ids=np.repeat([7.0, 8.0, 9.0, 10.0], 5))
    assert [item.id for item in photos.items] == ["7", "8", "9", "10"]
    assert [each.recall(1) for each in photos.recall().directions.values()] == [1, 1]
    with pytest.raises(LabError, match="different pictures different ids"):
        Gallery.from_vectors(np.eye(2), ids=["a", "a"])


def test_one_copy_with_another_label_costs_only_its_own(lab):
    photos = lab.gallery([*FILES, FILES[0]], attributes={"split": ["train"] * 4 + ["test"]})
    assert [it.attributes.get("split") for it in photos.items] == [None, "train", "train", "train"]
    assert "Copies with different labels" in photos._repr_html_()


def test_a_data_sets_own_ids_and_its_columns_alone(lab):
    table = as_data_set(None, FILES, [{"id": at, "text": f"a {at}"} for at in range(1, 5)])
    photos = lab.gallery(table)
    assert photos.search("a", gold=1).gold.item.captions == ("a 1",)
    judged = photos.recall(queries={"a": {1: 0, 2: 1}}).text_to_image
    assert (judged.golds.tolist(), judged.pictures.tolist()) == ([1], [1])
    assert len(lab.gallery(table["image"], captions=table["text"])) == 4
    assert len(lab.gallery(np.asarray(blotches(0)))) == 1


def test_whole_numbers_from_a_data_frames_csv(lab, tmp_path):
    as_folder(tmp_path, FILES[:2], [{"age": "20.0"}, {"age": "20"}])
    assert [item.attributes for item in lab.gallery(tmp_path).items] == [{"age": "20"}] * 2


def test_a_wrapped_caption_stays_one(lab):
    captions = ["a dog that runs\non a beach", "a cat", "an owl"]
    assert lab.gallery(FILES[:3], captions=captions).items[0].captions == (
        "a dog that runs on a beach",
    )


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"captions": "captoin"}, "no column “captoin”. Did you mean “caption”"),
        ({"attributes": {"caption": [1]}}, "attributes= names its columns"),
        ({"image": "photo"}, "no column “photo”"),
    ],
)
@pytest.mark.parametrize("source", [as_frame, as_data_set])
def test_a_column_that_is_not_there_is_refused(lab, source, options, says):
    with pytest.raises(LabError, match=says):
        lab.gallery(source(None, FILES[:1], [{"caption": "a"}]), **options)


def test_a_channels_first_array_is_not_taken_for_a_picture(lab):
    with pytest.raises(LabError, match=r"\[height, width, 3\].*not \[3, 32, 32\]"):
        lab.gallery([np.zeros((3, 32, 32), np.uint8)])
