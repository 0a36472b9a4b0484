"""Embed once: an encoder behind a cache. This is the `Model` that lessons are given."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from clip_lab.errors import PictureError
from clip_lab.files import GALLERIES, cache_dir, digest
from clip_lab.model.caches import Cache
from clip_lab.model.encoder import Encoded, Encoder, load_encoder, side_of
from clip_lab.model.protocol import Answer, KeyedPicture, Patches, Query
from clip_lab.model.results import ResultFiles
from clip_lab.model.store import VectorStore
from clip_lab.model.traits import traits_of
from clip_lab.model.work_queue import Urgency
from clip_lab.progress import Progress, silent
from clip_lab.reading.pictures import Picture, pixel_key

FROZEN = GALLERIES / "frozen"


def key_of(query: Query) -> str:
    return digest("text", query) if isinstance(query, str) else pixel_key(query)


def keep(
    made: Mapping[str, Encoded], vectors: Cache[np.ndarray], tokens: Cache[np.ndarray] | None
) -> dict[str, np.ndarray]:
    """Put each part in its cache, and return the vectors."""
    if tokens:
        tokens.put({key: each.tokens for key, each in made.items() if each.tokens is not None})
    vectors.put(by_key := {key: each.vector for key, each in made.items()})
    return by_key


class Embedder:
    may_borrow_gpu = True

    def __init__(
        self,
        encoder: Encoder,
        vectors: Cache[np.ndarray],
        results: Cache[Any] | None,
        tokens: Cache[np.ndarray] | None = None,  # of the latest pictures, for their heat maps
    ) -> None:
        self.encoder, self.vectors, self.results, self.tokens = encoder, vectors, results, tokens
        self.traits = traits_of(encoder)

    def ask(self, queries: Sequence[Query], exact: bool = False) -> Answer:
        keys = [key_of(query) for query in queries]
        found = self.vectors.get(keys)
        if new := {k: query for k, query in zip(keys, queries, strict=True) if k not in found}:
            made = {key: self.encoder.one(query, None) for key, query in new.items()}
            found |= keep(made, self.vectors, self.tokens)
        return Answer(np.stack([found[key] for key in keys]))

    def patches(self, picture: Picture | KeyedPicture, exact: bool = False) -> Patches:
        key = key_of(picture) if isinstance(picture, Picture) else picture.key
        if self.tokens and (held := self.tokens.get([key])):
            return self.encoder.patches(held[key], None)
        if isinstance(picture, Picture):
            made = self.encoder.one(picture, None)
        else:
            made = self.encoder.one(picture.open(), None, Urgency.BACKGROUND)
        if not self.vectors.get([key]):
            self.vectors.put({key: made.vector})
        assert made.tokens is not None
        return self.encoder.patches(made.tokens, None)

    def texts(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        keys = [key_of(text) for text in texts]
        by_key = dict(zip(keys, texts, strict=True))
        by_length = sorted(by_key, key=lambda key: len(by_key[key]))  # a batch pads to its longest
        found, _ = self.many(by_length, by_key.__getitem__, progress, "Embedding texts")
        return np.stack([found[key] for key in keys])

    def pictures(self, pictures: Sequence[KeyedPicture], progress: Progress = silent) -> np.ndarray:
        by_key = {each.key: each for each in pictures}
        found, _ = self.many(
            list(by_key), lambda key: by_key[key].open(), progress, "Embedding pictures"
        )
        return np.stack([found[each.key] for each in pictures])

    def many(
        self,
        keys: Sequence[str],
        load: Callable[[str], Query],
        progress: Progress,
        stage: str,
        broken: dict[str, str] | None = None,
    ) -> tuple[dict[str, np.ndarray], int]:
        """Vectors by key, and how many had to be encoded. Each batch is saved as it ends.

        With `broken`, unreadable pictures are noted there instead of stopping the job.
        """
        found = self.vectors.get(keys)
        missing = [key for key in dict.fromkeys(keys) if key not in found]
        batch: dict[str, Query] = {}
        encoded = 0
        for number, key in enumerate(missing, 1):
            if not batch:
                progress(stage, number - 1, len(missing))
            found |= self.vectors.get([key])  # another process or visitor may have been here
            try:
                if key not in found:
                    batch[key] = load(key)
            except PictureError as error:
                if broken is None:
                    raise
                broken[key] = str(error)
            if batch and (number == len(missing) or self._is_full(batch)):
                vectors = self.encoder.batch(list(batch.values()), self.may_borrow_gpu)
                made = dict(zip(batch, vectors, strict=True))
                self.vectors.put(made)
                found |= made
                encoded += len(made)
                batch = {}
        if missing:
            progress(stage, len(missing), len(missing))
        return found, encoded

    def _is_full(self, batch: Mapping[str, Query]) -> bool:
        side = side_of(next(iter(batch.values())))
        return len(batch) >= self.encoder.batch_size(side, self.may_borrow_gpu)


def storing_embedder(encoder: Encoder, frozen: Path = FROZEN) -> Embedder:
    """One that keeps everything in the cache folder, and also reads what is frozen."""
    model_id, folder = encoder.checkpoint.id, cache_dir() / "vectors-v1"
    name = f"{model_id}.vectors"
    return Embedder(
        encoder,
        VectorStore(model_id, folder / name, [frozen / name]),
        ResultFiles(folder / "results-v1", frozen / f"{model_id}.json"),
    )


def load_embedder(model: str | None) -> Embedder:
    return storing_embedder(load_encoder(model))
