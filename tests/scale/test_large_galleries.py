"""What a gallery of a million takes, set off here by a few dozen pictures."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clip_lab
from clip_lab.gallery import index
from clip_lab.gallery.catalogue import Catalogue
from clip_lab.measures import sampled_recall
from clip_lab.measures.ranking import unit
from clip_lab.measures.recall import rank_in_smaller_galleries
from clip_lab.model import store
from clip_lab.retrieval import recall
from tests.scale.shard_files import samples, save_tar
from tests.web.student import Lab, Student


@pytest.mark.parametrize("as_shards", [False, True])
def test_a_packed_gallery_is_the_same_gallery(tiny_clip, gallery, cache, monkeypatch, as_shards):
    for name in ("p0.png", "p1.png", "p2.png", "p5.png"):  # all of the first run, and one more
        (gallery / name).write_text(name)
    if as_shards:
        rows = [
            row | {"jpg": bytes([at])} if at in (0, 1, 2, 5) else row
            for at, row in enumerate(samples(0, 8))
        ]
        gallery = save_tar(gallery.parent / "shards" / "0.tar", rows)
    plain = clip_lab.Lab(tiny_clip).gallery(gallery)
    monkeypatch.setattr(index, "PACKED_FROM", 4)
    monkeypatch.setattr(index, "_RUN", 3)

    def check():
        packed = clip_lab.Lab(tiny_clip).gallery(gallery)
        assert isinstance(packed._index.pictures.base, np.memmap)
        assert list(packed.items) == list(plain.items)
        assert packed._index.collection.skipped == plain._index.collection.skipped
        assert np.array_equal(packed.vectors, plain.vectors)
        assert packed.misses().to_frame().equals(plain.misses().to_frame())

    check()
    (pictures,) = (cache / "packed-v1").rglob("pictures")
    pictures.write_bytes(b"cut short")
    check()
    monkeypatch.setattr(store.VectorStore, "get", None)  # opening it again reads no store
    check()


def test_a_changed_caption_is_packed_again(tiny_clip, gallery, cache, monkeypatch):
    monkeypatch.setattr(index, "PACKED_FROM", 4)
    lab, table = clip_lab.Lab(tiny_clip), gallery / "metadata.jsonl"
    lab.gallery(gallery)
    table.write_text(table.read_text().replace("blotch 3", "a new one"))
    assert lab.gallery(gallery).search("a new one").gold.id == "p3.png"
    assert len(list((cache / "packed-v1").rglob("pictures"))) == 1


def test_a_large_store_is_opened_through_its_index(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "INDEXED_FROM", 10)
    random, path = np.random.RandomState(0), tmp_path / "a.vectors"
    vectors = {random.bytes(16).hex(): random.rand(4).astype("f4") for _ in range(35)}
    keys, checked, is_sound = list(vectors), [], store.VectorFile._is_sound
    monkeypatch.setattr(
        store.VectorFile, "_is_sound", lambda *it: checked.append(1) or is_sound(*it)
    )

    def read(wanted):
        found = store.VectorFile(path, "model").read(wanted)
        assert all(np.array_equal(found[key], vectors[key]) for key in found)
        return list(found)

    store.VectorFile(path, "model").append(vectors)
    assert read([*keys, "0" * 32]) == keys
    checked.clear()
    assert (read(keys[3:4]), len(checked)) == (keys[3:4], 5 + 1)
    path.write_bytes(path.read_bytes().replace(vectors[keys[3]].tobytes(), bytes(16)))
    assert read(keys) == keys[:3] + keys[4:]
    store.VectorFile(path, "model").append({key: vectors[key] for key in keys[:9]})
    assert read(keys) == read(keys) == keys
    path.unlink()
    store.VectorFile(path, "model").append(dict(reversed(vectors.items())))  # the index is stale
    assert read(keys) == keys
    path.with_suffix(".index-v1.npy").write_bytes(b"damaged")
    assert read(keys) == keys


@given(st.integers(0, 99), st.integers(1, 12))
def test_a_sample_has_the_ranks_that_asking_everything_gives(seed, size):
    random = np.random.RandomState(seed)
    pictures = unit(random.randint(1, 4, (12, 3)).astype("f4"))  # with many ties
    owners = np.sort(random.randint(0, 12, 20))
    vectors = pictures, unit(random.randint(1, 4, (20, 3)).astype("f4")), owners
    whole = rank_in_smaller_galleries(*vectors, size, seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampled_recall, "_BLOCK_ITEMS", 5)
        every, some = (sampled_recall.rank_a_sample(*vectors, size, seed, it) for it in (12, 2))
    for wanted, found, sampled in zip(whole, every, some, strict=True):
        assert found.to_lists() == wanted.to_lists()
        assert (
            sampled.ranks.tolist()
            == wanted.ranks[np.isin(wanted.pictures, sampled.pictures)].tolist()
        )
        assert len(set(sampled.pictures)) == min(2, len(set(wanted.pictures)))


def test_a_huge_gallery_samples_by_itself_and_says_so(tiny_clip, gallery, monkeypatch, run):
    photos = clip_lab.Lab(tiny_clip).gallery(gallery)
    monkeypatch.setattr(recall, "_MOST_PAIRS", 100)
    monkeypatch.setattr(recall, "SAMPLE", 3)
    sampled = run("recall", gallery, "--sizes")
    assert (sampled["queries"], sampled["ranked_against"]) == (
        {"text_to_image": 6, "image_to_text": 3},
        8,
    )
    assert "those of 3 pictures" in sampled["sizes"]["recalls"][-1]["caution"]
    assert "those of 3 pictures" in photos.recall()._repr_html_()
    for miss in photos.misses().text_to_image:
        assert photos.search(miss.query).gold.rank == miss.gold.rank


def test_on_the_page_recall_is_sampled_and_no_view_goes_through_the_items(
    tiny_clip, tmp_path, monkeypatch
):
    monkeypatch.setattr(recall, "_MOST_PAIRS_ON_A_PAGE", 100)
    monkeypatch.setattr(recall, "SAMPLE", 5)
    student = Student(
        Lab(tiny_clip, save_tar(tmp_path / "shards" / "0.tar", samples(0, 12)).parent)
    )
    assert "those of 5 pictures" in student.tap("recall")
    student.tap("recall", "languages")
    monkeypatch.setattr(Catalogue, "__iter__", None)
    for tab, view in (
        ("search", None),
        ("recall", "misses"),
        ("recall", "shifts"),
        ("probe", "grid"),
        ("attack", "make"),
    ):
        assert student.tap(tab, view).result
