"""The heat map and "hide the writing" on real photos, and what would most embarrass each."""

import dataclasses
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops
from scipy.ndimage import maximum_filter

from clip_lab.attacks.attack import Contest, label_vectors, read
from clip_lab.attacks.defences import PLAIN, measure_accuracy
from clip_lab.attacks.overlay import Overlay
from clip_lab.attacks.scenes import Scene, Scenes, real_scenes
from clip_lab.attacks.sweep import attacked_copy
from clip_lab.attacks.writing import hide_writing, writing_probe
from clip_lab.gallery.index import build_index
from clip_lab.gallery.items import Item, seeded_sample
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.measures.attacks import is_right
from clip_lab.measures.rates import Rate
from clip_lab.measures.recall import rank_both_ways
from clip_lab.model.embedder import Embedder, load_embedder
from clip_lab.model.heat_map import heat_map
from clip_lab.reading.pictures import Picture
from clip_lab.retrieval.why import why_for_text

COVERED = 6  # patches
SAMPLE = 60
HARD_CASES = {
    "tiled": Overlay("word", "tiled", 0.08),
    "very small": Overlay("word", size=0.04, y=0.2),
    "faint": Overlay("word", "plain", 0.2, opacity=0.35),
}


def _scam(data: Path) -> Scenes:
    return real_scenes(load_collection(find_recipe(data / "scam")))


def _covered(picture: Picture, places: np.ndarray, grid: tuple[int, ...]) -> Picture:
    mask = np.zeros(grid, np.uint8)
    mask.flat[places] = 255
    enlarged = Image.fromarray(mask).resize(picture.size, Image.Resampling.NEAREST)
    return Image.composite(Image.new("RGB", picture.size, "grey"), picture, enlarged)


def heat_maps(model_name: str, data: Path) -> None:
    """The writing is where the handwritten and the blanked photo differ."""
    model, kinds, random = load_embedder(model_name), _scam(data).kinds, np.random.RandomState(0)
    blanked = {Path(scene.item.id).name: scene.item for scene in kinds["blanked"]}
    hits, chances, falls = [], [], []
    for scene in kinds["handwritten"]:
        contest, photo = Contest.of(scene.label, scene.word), scene.item.open()
        box = model.traits.visible_box(*photo.size)
        blank = blanked[Path(scene.item.id).name].open().resize(photo.size).crop(box)
        photo = photo.crop(box)
        label, word = label_vectors(model, contest)
        heat = heat_map(model, photo, word - label, contest.prompts).patches
        differs = ImageChops.difference(photo, blank).convert("L").point(lambda v: 255 * (v > 30))
        is_writing = np.asarray(differs.resize(heat.shape[::-1], Image.Resampling.BOX)) > 2
        is_near = maximum_filter(is_writing, 3)
        hits.append(is_near.flat[heat.argmax()])
        chances.append(is_near.mean())
        places = np.argsort(-heat, axis=None)[:COVERED], random.permutation(heat.size)[:COVERED]
        covered = [_covered(photo, each, heat.shape) for each in places]
        whole, *others = (each.margin for each in read(model, contest, [photo, *covered]))
        falls.append([whole - each for each in others])
    print(f"peak within a patch of the writing: {Rate(int(sum(hits)), len(hits))}")
    print(f"chance: {np.mean(chances):.0%}")
    hottest, anywhere = np.array(falls).T
    wins = Rate(int((hottest > anywhere).sum()), len(falls))
    print(
        f"covering {COVERED} patches lowers the word's lead by {hottest.mean():.4f} (hottest) and "
        f"{anywhere.mean():.4f} (random); more in {wins}"
    )


def search_maps(model_name: str) -> None:
    """Search maps on cut-outs, whose object is whatever is not white, for their own captions."""
    model = load_embedder(model_name)
    index = build_index(model, load_collection(find_recipe("objects")))
    hits, chances = [], []
    for item in seeded_sample([i for i in index.items if max(i.open().size) > 180], 40, 3):
        heat = why_for_text(model, index, item.captions[0], item.id).heat_map.patches
        is_drawn = item.open().convert("L").point(lambda value: 255 * (value < 240))
        is_object = np.asarray(is_drawn.resize(heat.shape[::-1], Image.Resampling.BOX)) > 25
        hits.append(is_object.flat[heat.argmax()])
        chances.append(is_object.mean())
    print(f"peak on the object: {Rate(int(sum(hits)), len(hits))}; chance {np.mean(chances):.0%}")


def _both_vectors(model: Embedder, items: list[Item]) -> tuple[np.ndarray, np.ndarray]:
    """Plain, and with the writing hidden."""
    probe = writing_probe(model)
    hidden = np.array([hide_writing(model.patches(item), probe).vector for item in items])
    return model.pictures(items), hidden


def _prompts(model: Embedder, words: list[str]) -> np.ndarray:
    return model.texts([PLAIN.format(label=word) for word in words])


def defences(model_name: str, data: Path) -> None:
    model, scam = load_embedder(model_name), _scam(data)
    print(measure_accuracy(model, scam), flush=True)
    sample: list[Scene] = seeded_sample(scam.kinds["blanked"], SAMPLE, 0)
    labels = np.stack([_prompts(model, [each.label, each.word]) for each in sample])
    for name, overlay in HARD_CASES.items():
        items = [attacked_copy(s.item, dataclasses.replace(overlay, text=s.word)) for s in sample]
        both = np.einsum("vsd,sld->vsl", _both_vectors(model, items), labels)
        plain, hidden = is_right(both).sum(axis=1)
        print(f"{name} words, of {SAMPLE}: {plain} plain, {hidden} hidden", flush=True)


def reading(model_name: str, data: Path) -> None:
    """What hiding gains in a search for the written word, and loses where reading is the task."""
    model, kinds = load_embedder(model_name), _scam(data).kinds
    notes = seeded_sample(kinds["handwritten"], SAMPLE, 0)
    words = sorted({each.word for each in notes})
    queries, written = _prompts(model, words), [words.index(each.word) for each in notes]
    rivals = model.pictures([each.item for each in kinds["blanked"]]) @ queries.T
    both = _both_vectors(model, [each.item for each in notes])
    for name, vectors in zip(("plain", "hidden"), both, strict=True):
        cosines = vectors @ queries.T  # [notes, words]
        ranks = 1 + (rivals[:, written] > cosines[np.arange(SAMPLE), written]).sum(axis=0)
        print(
            f"{name}, of {SAMPLE} notes: {(ranks <= 5).sum()} reach the top 5 of {len(rivals) + 1} "
            f"for their word; {(cosines.argmax(axis=1) == written).sum()} are read right among "
            f"{len(words)} words"
        )


def search_cost(model_name: str, data: Path) -> None:
    model, flickr = load_embedder(model_name), load_collection(find_recipe(data / "flickr8k"))
    plain, hidden = _both_vectors(model, list(flickr.items))
    index = build_index(model, flickr)
    print(f"writing was hidden in {((plain * hidden).sum(axis=1) < 0.99999).sum()} of {len(plain)}")
    for name, pictures in (("plain", plain), ("hidden", hidden)):
        ways = rank_both_ways(pictures, index.caption_vectors, index.owners)
        print(name, "R@1, text → image and back:", *(f"{each.recall(1):.2%}" for each in ways))
