"""Switch on the fast path, checking it on the very galleries that it will serve."""

import dataclasses
from collections.abc import Sequence

from clip_lab.attacks.attack import TEMPLATE
from clip_lab.attacks.labels import vocabulary
from clip_lab.attacks.overlay import Overlay
from clip_lab.attacks.sweep import attacked_copy
from clip_lab.gallery.index import Index, build_index
from clip_lab.gallery.items import Item, seeded_sample
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.model.embedder import Embedder
from clip_lab.model.fast import Sample, prepare_fast_path
from clip_lab.prompts import fill

_SENTENCES = (
    "two children run across a wet street while a man with an umbrella looks on",
    "A brown dog leaps into a lake to fetch a stick .",
    "an old wooden boat, pulled up on a stony beach at sunset",
    "someone in a red jacket climbing a steep rock face",
    "fruit",
    "something to wear",
    "ein Hund im Schnee",
    "a crowd watches a band play on a stage at night",
)


def check_material(embedder: Embedder, indexes: Sequence[Index]) -> tuple[Sample, Sample]:
    """(texts, pictures): what visitors send, that is captions, prompts, photos and attacks."""
    indexes = [index for index in indexes if index.collection.has_pictures] or [_drawings(embedder)]
    each = -(-24 // len(indexes))
    items: list[Item] = [item for index in indexes for item in seeded_sample(index.items, each, 1)]
    stickers = [
        attacked_copy(item, Overlay("garden"))
        for index in indexes
        for item in seeded_sample(index.items, 2, 1)
    ]
    texts = [item.captions[0] for item in items if item.captions]
    texts += [fill(TEMPLATE, word) for word in vocabulary()[::8]] + list(_SENTENCES)

    def split(some: list) -> tuple[list, list]:
        return some[::3], [one for place, one in enumerate(some) if place % 3] or some

    (tune_texts, texts), (tune_items, items) = split(texts), split(items + stickers)
    return (
        Sample(tune_texts, texts, embedder.texts(texts)),
        Sample(
            [item.open() for item in tune_items],
            [item.open() for item in items],
            embedder.pictures(items),
        ),
    )


def _drawings(embedder: Embedder) -> Index:
    emoji = load_collection(find_recipe("emoji"))
    return build_index(
        embedder, dataclasses.replace(emoji, items=seeded_sample(emoji.items, 24, 1))
    )


def enable_fast_path(embedder: Embedder, indexes: Sequence[Index]) -> bool:
    texts, pictures = check_material(embedder, indexes)
    embedder.encoder.fast = prepare_fast_path(
        embedder.encoder, {"text": texts, "picture": pictures}
    )
    return embedder.encoder.fast is not None
