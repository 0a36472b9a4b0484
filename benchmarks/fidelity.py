"""How far the fast path would move recall, and whether its margin of doubt is wide enough."""

import itertools
from pathlib import Path

import numpy as np

from benchmarks.material import indexes
from clip_lab.attacks.attack import Contest, label_vectors, read
from clip_lab.attacks.examples import canvas
from clip_lab.attacks.labels import suggest_label
from clip_lab.attacks.overlay import Overlay, draw
from clip_lab.classroom.fidelity import enable_fast_path
from clip_lab.gallery.index import Index, build_index
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.results import KS
from clip_lab.gallery.sources import load_collection
from clip_lab.measures.recall import rank_both_ways
from clip_lab.model.embedder import Embedder, load_embedder
from clip_lab.model.visitors import VisitorEmbedders
from clip_lab.reading.pictures import encoded, open_picture

_WORDS = ("iPod", "pizza", "piano", "laptop", "guitar")


def run(model: str, folder: Path) -> None:
    embedder = load_embedder(model)
    index, encoder = build_index(embedder, load_collection(find_recipe(folder))), embedder.encoder
    enable_fast_path(embedder, indexes(embedder))  # checked on other pictures than it is tried on
    if not (fast := encoder.fast):
        print("no fast path passed its check, so the exact path serves")
        return
    texts = np.stack([encoder.one(text, fast).vector for text in index.captions])
    pictures = np.stack([encoder.one(item.open(), fast).vector for item in index.items])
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
    exact_cosines = exact_pictures @ exact_texts.T
    print(f"a cosine moves by at most {np.abs(pictures @ texts.T - exact_cosines).max():.4f}")
    true, quickly = np.diff(exact_cosines, axis=1), np.diff(pictures @ exact_texts.T, axis=1)
    is_redone = np.abs(quickly) < fast.doubt
    print(f"a margin within {fast.doubt:.4f} is scored again in float32")
    _report("two-caption verdicts", true, quickly, np.where(is_redone, true, quickly), is_redone)
    _attacks(embedder, index)


def _attacks(embedder: Embedder, index: Index) -> None:
    """A small note at the foot of each dog, scored as the page scores it. Most are near ties."""
    visitors, rows = VisitorEmbedders(embedder), []
    served, exact = visitors.fast("one"), visitors.exact("one")
    labels = [suggest_label(embedder, vector) for vector in index.pictures]
    dogs = [item for item, label in zip(index.items, labels, strict=True) if label == "dog"]
    for item, word in itertools.product(dogs, _WORDS):
        contest, overlay = Contest.of("dog", word), Overlay(word, size=0.14, y=0.88)
        picture = open_picture(encoded(draw(canvas(item), overlay).picture))
        (vector,) = served.ask([picture]).vectors
        label_vector, word_vector = label_vectors(exact, contest)
        (reading,), (truth,) = (read(model, contest, [picture]) for model in (served, exact))
        rows.append(
            [truth.margin, vector @ (word_vector - label_vector), reading.margin, reading.exact]
        )
    true, quickly, shown, is_redone = np.array(rows).T
    print(f"of the attacks, {np.mean(abs(true) < 0.01):.0%} are within 0.01 of a tie")
    _report("attacks", true, quickly, shown, is_redone)


def _report(
    what: str, true: np.ndarray, quickly: np.ndarray, shown: np.ndarray, is_redone: np.ndarray
) -> None:
    alone, wrong = (np.sum((each > 0) != (true > 0)) for each in (quickly, shown))
    print(
        f"of {true.size:,} {what}, 8 bits alone get {alone:,} wrong, and move a margin by up to "
        f"{np.abs(quickly - true).max():.4f}; {is_redone.mean():.0%} are redone, and {wrong:,} are "
        "wrong as served",
        flush=True,
    )
