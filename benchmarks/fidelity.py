"""How far the fast path would move recall, and whether its margin of doubt is wide enough."""

from pathlib import Path

import numpy as np

from benchmarks.material import indexes
from clip_lab.course.fidelity import enable_fast_path
from clip_lab.gallery.index import build_index
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.results import KS
from clip_lab.gallery.sources import load_collection
from clip_lab.measures.recall import rank_both_ways
from clip_lab.model.embedder import load_embedder

_DOUBTS = (1, 1.25, 1.5, 2, 2.5)  # what a wider margin would buy, and cost


def run(model: str, folder: Path) -> None:
    embedder = load_embedder(model)
    index, encoder = build_index(embedder, load_collection(find_recipe(folder))), embedder.encoder
    enable_fast_path(embedder, indexes(embedder))  # checked on other pictures than it is tried on
    if not (fast := encoder.fast):
        print("no fast path passed its check, so the exact path serves")
        return
    texts = np.stack([encoder.live({"": text}, fast)[0].vector for text in index.captions])
    pictures = np.stack([encoder.live({"": item.open()}, fast)[0].vector for item in index.items])
    exact_texts, exact_pictures = index.caption_vectors, index.pictures
    for name, products in (("text", texts * exact_texts), ("picture", pictures * exact_pictures)):
        cosines = products.sum(axis=1)
        print(f"{name} cosine to float32: mean {cosines.mean():.4f}, worst {cosines.min():.4f}")
    exact = rank_both_ways(exact_pictures, exact_texts, index.owners)
    quick = (  # as served: a fast query against the exact gallery
        rank_both_ways(exact_pictures, texts, index.owners)[0],
        rank_both_ways(pictures, exact_texts, index.owners)[1],
    )
    for name, before, after in zip(("text → image", "image → text"), exact, quick, strict=True):
        print(name, *(f" R@{k} {before.recall(k):.2%} → {after.recall(k):.2%}" for k in KS))
    exact_cosines, fast_cosines = exact_pictures @ exact_texts.T, pictures @ texts.T
    moved = np.abs(fast_cosines - exact_cosines)
    print(
        f"a cosine moves by at most {moved.max():.4f}; 99.99% by {np.quantile(moved, 0.9999):.4f}"
    )
    true, served = np.diff(exact_cosines, axis=1), np.diff(fast_cosines, axis=1)
    wrong = np.sign(true) != np.sign(served)
    print(f"of {wrong.size:,} two-label verdicts, the fast path alone gets {wrong.sum():,} wrong")
    for times in _DOUBTS:
        redone = np.abs(served) < times * fast.doubt
        print(
            f"  {times}× its doubt of {fast.doubt:.4f} redoes {redone.mean():.0%}, "
            f"and leaves {(wrong & ~redone).sum():,} wrong"
        )
