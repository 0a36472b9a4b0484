"""Vectors in and out, and galleries from what a notebook has at hand."""

import datasets
import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from clip_lab import Gallery, LabError


def test_vectors_are_the_ones_that_search_uses(lab, photos, gallery):
    path = gallery / "p2.png"
    forms = [path, str(path), path.read_bytes(), Image.open(path), np.asarray(Image.open(path))]
    pictures, texts = lab.embed_images(forms), lab.embed_text(["a king", "a queen"])
    assert (pictures.dtype, texts.dtype, texts.shape) == (np.float32, np.float32, (2, 24))
    assert np.linalg.norm(texts, axis=1) == pytest.approx(1)
    assert pictures == pytest.approx(np.tile(photos.vectors[2], (5, 1)), abs=1e-6)
    assert lab.embed_text("a king").shape == lab.embed_images(forms[-1]).shape == (1, 24)
    by_text, by_vector = photos.search("a king"), photos.search(torch.tensor(3 * texts[0]))
    assert [hit.id for hit in by_vector.hits] == [hit.id for hit in by_text.hits]
    assert by_vector.hits[0].score == pytest.approx((photos.vectors @ texts[0]).max())
    assert lab.match([path], ["a king"]).cosines[0, 0] == pytest.approx(pictures[0] @ texts[0])
    with pytest.raises(ValueError, match="read-only"):
        photos.vectors[0] = 0


def test_a_list_a_table_and_a_data_set_give_the_folders_gallery(lab, photos, gallery):
    table = pd.read_json(gallery / "metadata.jsonl", lines=True)
    table["file_name"] = [str(gallery / name) for name in table["file_name"]]
    long = table.explode("captions").rename(columns={"file_name": "where", "captions": "says"})
    dataset = datasets.Dataset.from_pandas(table).class_encode_column("gender")
    made = [
        lab.gallery(table["file_name"], captions=table["captions"], attributes=table[["gender"]]),
        lab.gallery(table),
        lab.gallery(table.astype({"captions": str})),  # as it comes back from a CSV
        lab.gallery(long, image="where", captions="says"),
        lab.gallery(dataset.cast_column("file_name", datasets.Image())),
        lab.gallery(datasets.Dataset.from_pandas(table)),
    ]
    for each in made:
        assert each.vectors == pytest.approx(photos.vectors, abs=1e-6)
        assert [(it.captions, it.attributes) for it in each.items] == [
            (it.captions, it.attributes) for it in photos.items
        ]
    table.loc[0, ["file_name"]], table.loc[1, ["captions", "gender"]] = "gone.png", None
    gaps = lab.gallery(table)
    assert (len(gaps), gaps.items[0].captions, gaps.items[0].attributes) == (7, (), {})
    assert "no picture file at gone.png" in gaps._repr_html_()


def test_recall_and_the_probe_on_arrays_equal_those_on_pictures(lab, photos):
    texts = [(at, text) for at, item in enumerate(photos.items) for text in item.captions][::-1]
    owners, captions = zip(*texts, strict=True)
    genders = {"gender": [item.attributes["gender"] for item in photos.items]}
    arrays = 2 * photos.vectors, lab.embed_text(captions), owners
    bare = Gallery.from_vectors(*arrays, attributes=genders)
    pd.testing.assert_frame_equal(bare.recall().to_frame(), photos.recall().to_frame())
    assert (
        bare.misses().to_frame()["gold_rank"].max() == photos.misses().to_frame()["gold_rank"].max()
    )
    wanted = photos.probe("gender", occupations=["nurse"])
    prompts = {"nurse": lab.embed_text(wanted.rows[0].prompts)[0]}
    with_texts = Gallery.from_vectors(*arrays, attributes=genders, embed_text=lab.embed_text)
    for probe in (
        bare.probe("gender", prompts=prompts),
        with_texts.probe("gender", None, ["nurse"]),
    ):
        pd.testing.assert_frame_equal(probe.to_frame(), wanted.to_frame())
        assert "your model" in probe._repr_html_()


def test_own_queries_take_the_captions_place(photos):
    queries = {"red": "p5.png", "a blur": "p1.png", "green": "p5.png"}
    ranks = {text: photos.search(text, gold=gold).gold.rank for text, gold in queries.items()}
    assert sorted(photos.recall(queries=queries).text_to_image.ranks) == sorted(ranks.values())
    missed = photos.misses(queries=queries).text_to_image
    assert {it.query: it.gold.rank for it in missed} == {t: r for t, r in ranks.items() if r > 1}
    assert len(photos.recall().text_to_image.ranks) == 16


def test_any_of_a_querys_gold_pictures_is_a_hit():
    texts = {"pets": [3, 2, 1, 0], "owl": [0, 4, 0, 3], "cat": [0, 5, 0, 0]}
    photos = Gallery.from_vectors(
        np.eye(4),
        ids=["dog", "cat", "rat", "owl"],
        embed_text=lambda some: [texts[it] for it in some],
    )
    queries = {"pets": ["cat", "dog"], "owl": "owl", "cat": ("cat",)}
    as_series = pd.Series(["cat", "dog", "owl", "cat"], ["pets", "pets", "owl", "cat"])
    for given in (queries, as_series):
        recall = photos.recall(queries=given)
        assert recall.text_to_image.ranks.tolist() == [1, 2, 1]
        assert recall.image_to_text.ranks.tolist() == [1, 1, 1]  # "pets" is no rival to itself
        assert recall.text_to_image.chance(1) == pytest.approx((2 + 1 + 1) / 12)
    (miss,) = photos.misses(queries=queries).text_to_image
    assert (miss.query, miss.gold.id, miss.winner.id) == ("owl", "owl", "cat")
    assert photos.recall(size=1, queries=queries).text_to_image.recall(1) == 1


@pytest.mark.parametrize(
    ("mistake", "says"),
    [
        (lambda lab, photos: photos.search(np.ones(5)), r"shape \[1, 24\], not \[1, 5\]"),
        (lambda lab, photos: photos.search(np.full(24, np.nan)), "row 0 is all zeros, or has NaN"),
        (lambda lab, photos: photos.search(["a", "b"]), "must be numbers"),
        (
            lambda lab, photos: lab.gallery([b"x"], captions={"a": "b"}),
            "must be a list, in the order",
        ),
        (lambda lab, photos: photos.compare(3), "Compare with a"),
        (lambda lab, photos: lab.embed_text([]), "at least one text"),
        (lambda lab, photos: lab.embed_images([np.ones((4, 4, 3))]), "array of uint8"),
        (lambda lab, photos: lab.gallery({"train": []}), "one split"),
        (
            lambda lab, photos: lab.gallery([b"x"], captions=["a", "b"]),
            "1 pictures, but 2 captions",
        ),
        (lambda lab, photos: lab.gallery(pd.DataFrame({"a": [1]})), "with image=: a"),
        (lambda lab, photos: photos.recall(queries={"a": "b"}), "no picture “b”"),
        (lambda lab, photos: lab.attack("p1.png", "a", "b", color="red"), "Choose from: .*colour"),
        (lambda lab, photos: Gallery.from_vectors(np.eye(3), np.eye(3)[:2]), r"shape \[3, 3\]"),
        (lambda lab, photos: Gallery.from_vectors(np.eye(2), np.eye(2), [0, 2]), "from 0 to 1"),
        (lambda lab, photos: Gallery.from_vectors(np.eye(2)).search("a"), "cannot embed a text"),
        (lambda lab, photos: Gallery.from_vectors(np.eye(2)).compare(lab), "bare vectors"),
        (lambda lab, photos: Gallery.from_vectors(np.eye(2)).why("a", "0"), "cannot embed"),
    ],
)
def test_a_mistake_gets_a_sentence(lab, photos, mistake, says):
    with pytest.raises(LabError, match=says):
        mistake(lab, photos)
