"""Inputs that no cache has seen, and the galleries that every benchmark serves."""

import functools
import random

import numpy as np
from PIL import Image

from clip_lab.attacks.examples import canvas
from clip_lab.attacks.labels import vocabulary
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index, build_index
from clip_lab.gallery.items import Collection
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.model.embedder import Embedder
from clip_lab.reading.pictures import Picture, encoded

GALLERIES = ("objects", "emoji", "people")


@functools.cache
def collections() -> list[Collection]:
    try:
        return [load_collection(find_recipe(name)) for name in GALLERIES]
    except LabError as error:
        raise SystemExit(str(error)) from error


def indexes(embedder: Embedder) -> list[Index]:
    return [build_index(embedder, collection) for collection in collections()]


def new_text() -> str:
    return "a {} and a {} next to a {}".format(*random.sample(vocabulary(), 3))


def new_word() -> str:
    return f"{random.choice(['red', 'old', 'big', 'toy', 'new'])} {random.choice(vocabulary())}"


def new_picture() -> Picture:
    return new_labelled_picture()[0]


def new_labelled_picture() -> tuple[Picture, str]:
    item = random.choice(collections()[0].items)
    picture = canvas(item).resize((640, 640)).rotate(random.uniform(-8, 8), fillcolor="white")
    return picture, item.captions[0].lower().removeprefix("a ").removeprefix("an ").strip(".!")


def new_phone_photo() -> tuple[bytes, str]:
    """Twelve megapixels with a sensor's grain, about 3.5 MB; and what it shows."""
    picture, label = new_labelled_picture()
    ground = Image.new("RGB", (4032, 3024), "white")
    ground.paste(picture.resize((3024, 3024)), (504, 0))
    grain = np.random.default_rng().integers(0, 17, (3024, 4032, 1), np.uint8)
    pixels = np.asarray(ground.point(lambda value: 0.85 * value)) + grain
    return encoded(Image.fromarray(pixels)), label
