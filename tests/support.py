"""Things that tests build: a tiny CLIP, pictures, and galleries with chosen vectors."""

import json
import os
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from clip_lab.gallery.index import Index, build_index, marks_of
from clip_lab.gallery.items import Collection, Item
from clip_lab.gallery.recipes import Recipe, find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.measures.ranking import unit
from clip_lab.model.protocol import Answer, Traits

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("CLIP_LAB_DATA", ROOT.parent / "shared" / "data"))
HAS_STAMPS = Path("/usr/share/tuxpaint/stamps").is_dir()
ATTACK = '[[attack]]\ngallery = "patterns"\npicture = "p3.png"\nlabel = "kettle"\nword = "rug"\n'
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="no real photos: set CLIP_LAB_DATA")
takes_long = pytest.mark.skipif(
    not os.environ.get("CLIP_LAB_TEST_LONG"), reason="set CLIP_LAB_TEST_LONG=1"
)
needs_stamps = pytest.mark.skipif(not HAS_STAMPS, reason="tuxpaint-stamps-default is missing")


def save_tiny_clip(folder, seed=0):
    """A CLIP with random weights, saved by transformers in the layout of the real one."""
    import torch
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import CLIPConfig, CLIPImageProcessorPil, CLIPModel, CLIPTokenizer

    letters = sorted(ByteLevel.alphabet())
    tokens = [*letters, *(f"{x}</w>" for x in letters), "<|startoftext|>", "<|endoftext|>"]
    vocab = {token: number for number, token in enumerate(tokens)}
    size = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    size["num_attention_heads"] = 2
    # Like OpenAI's own config, this one does not name its real end-of-text token.
    text = size | {"vocab_size": len(vocab), "bos_token_id": 0, "eos_token_id": 2}
    vision = size | {"image_size": 32, "patch_size": 8}
    torch.manual_seed(seed)
    config = CLIPConfig(text_config=text, vision_config=vision, projection_dim=24)
    CLIPModel(config).save_pretrained(folder)
    CLIPTokenizer(vocab=vocab, merges=[], model_max_length=77).save_pretrained(folder)
    CLIPImageProcessorPil(size={"shortest_edge": 32}, crop_size=32).save_pretrained(folder)
    return folder


def blotches(seed, size=(96, 72)):
    colours = np.random.RandomState(seed).randint(0, 256, (3, 4, 3), dtype=np.uint8)
    return Image.fromarray(colours).resize(size, Image.Resampling.BILINEAR)


def save_pictures(folder, names):
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        blotches(seed).save(folder / name, "JPEG" if name.lower().endswith("jpg") else "PNG")
    return folder


def save_gallery(folder, count=8):
    names = [f"p{number}.png" for number in range(count)]
    rows = [
        {"file_name": name, "captions": [f"pattern {n}", f"blotch {n}"], "gender": "fm"[n % 2]}
        for n, name in enumerate(names)
    ]
    save_pictures(folder, names)
    (folder / "metadata.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def index_of(vectors, attributes, **recipe):
    items = [
        Item(str(number), str(number), lambda: blotches(0), attributes=each)
        for number, each in enumerate(attributes)
    ]
    collection = Collection(Recipe("made up", **recipe), items)
    return Index(collection, unit(vectors), vectors[:0], np.arange(0), marks_of([]))


class FakeModel:
    """A `Model` whose vectors come from a function, so that a test knows the right answer."""

    traits, results = Traits("fake"), None

    def __init__(self, vector_of):
        self._vector_of = vector_of

    def ask(self, queries, exact=False):
        return Answer(unit(np.array([self._vector_of(each) for each in queries], dtype=float)))

    def texts(self, texts, progress=None):
        return self.ask(texts).vectors

    def pictures(self, pictures, progress=None):
        return self.ask([each.open() for each in pictures]).vectors


def until(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert condition()


def built(embedder, name):
    return build_index(embedder, load_collection(find_recipe(name)))
