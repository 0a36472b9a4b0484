"""Embed once: an encoder with its stored vectors and remembered results."""

import copy
import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import TTLCache

from clip_lab.encoder.encoder import Encoder, Query, side_of
from clip_lab.errors import PictureError
from clip_lab.files import GALLERIES, cache_dir, digest, read_cached, write_cached, write_whole
from clip_lab.gallery.store import VectorFile, VectorStore
from clip_lab.pictures import pixel_key
from clip_lab.progress import Progress, silent

FROZEN = GALLERIES / "frozen"
RESULTS_VERSION = 1


def key_of(query: Query) -> str:
    return digest("text", query) if isinstance(query, str) else pixel_key(query)


@dataclass(frozen=True)
class Answer:
    vectors: np.ndarray  # [queries, dimensions], unit length
    exact: bool  # False if the fast path made any of them


@dataclass
class _Recording:
    vectors: dict[str, np.ndarray] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)


class Embedder:
    """As made, it is exact and stores everything. See `for_visitors` for the public variant."""

    def __init__(self, encoder: Encoder, frozen: Path = FROZEN) -> None:
        self.encoder = encoder
        self._id = encoder.checkpoint.id
        self._folder = cache_dir() / "vectors-v1"
        name = f"{self._id}.vectors"
        self._store = VectorStore(self._id, self._folder / name, [frozen / name])
        results = read_cached(frozen / f"{self._id}.json") or {}
        self._frozen_results = results["results"] if results.get("version") == 1 else {}
        self._recent: TTLCache[tuple[str, bool], np.ndarray] = TTLCache(8192, ttl=1800)
        self._recent_lock = threading.Lock()
        self._is_public = False
        self._allows_fast = False
        self._recording: _Recording | None = None

    def for_visitors(self, fast: bool = True) -> "Embedder":
        """A view that may use the fast path, and keeps what it is given in memory only."""
        view = copy.copy(self)
        view._is_public, view._allows_fast = True, fast
        return view

    def recording(self) -> "Embedder":
        """A view that notes everything it is asked for, so that it can `freeze` it."""
        view = copy.copy(self)
        view._recording = _Recording()
        return view

    def ask(self, queries: Sequence[Query], exact: bool = False, urgent: bool = False) -> Answer:
        """Vectors for a few queries that someone is waiting for."""
        keys = [key_of(query) for query in queries]
        found = self._exact_vectors(keys)
        fast = self.encoder.fast if self._allows_fast and not exact else None
        is_exact = fast is None or all(key in found for key in keys)
        if fast:
            found = self._from_memory(keys, exact=False) | found
        if new := {k: query for k, query in zip(keys, queries, strict=True) if k not in found}:
            made = dict(zip(new, self.encoder.live(new, fast, urgent), strict=True))
            self._keep(made, exact=fast is None)
            found |= made
        return Answer(np.stack([found[key] for key in keys]), is_exact)

    def texts(self, texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
        """Exact vectors for any number of texts: [texts, dimensions]."""
        keys = [key_of(text) for text in texts]
        by_key = dict(zip(keys, texts, strict=True))
        found, _ = self.many(keys, by_key.__getitem__, progress, "Embedding texts")
        return np.stack([found[key] for key in keys])

    def pictures(
        self, loaders: Sequence[tuple[str, Callable[[], Query]]], progress: Progress = silent
    ) -> np.ndarray:
        """Exact vectors for (key, loader) pairs. A stored picture is not even loaded."""
        keys, by_key = [key for key, _ in loaders], dict(loaders)
        found, _ = self.many(keys, lambda key: by_key[key](), progress, "Embedding pictures")
        return np.stack([found[key] for key in keys])

    def many(
        self,
        keys: Sequence[str],
        load: Callable[[str], Query],
        progress: Progress,
        stage: str,
        broken: dict[str, str] | None = None,
    ) -> tuple[dict[str, np.ndarray], int]:
        """Exact vectors by key, and how many had to be encoded. Each batch is saved as it ends.

        With `broken`, unreadable pictures are noted there instead of stopping the job.
        """
        found = self._exact_vectors(keys)
        missing = [key for key in dict.fromkeys(keys) if key not in found]
        may_borrow_gpu = not self._is_public  # a visitor's job would spend the visitor's quota
        batch: dict[str, Query] = {}
        encoded = 0
        for number, key in enumerate(missing, 1):
            if not batch:
                progress(stage, number - 1, len(missing))
            found |= self._exact_vectors([key])  # another process or visitor may have been here
            try:
                if key not in found:
                    batch[key] = load(key)
            except PictureError as error:
                if broken is None:
                    raise
                broken[key] = str(error)
            if batch and (number == len(missing) or self._is_full(batch, may_borrow_gpu)):
                made = dict(zip(batch, self.encoder.bulk(batch, may_borrow_gpu), strict=True))
                self._keep(made, exact=True)
                found |= made
                encoded += len(made)
                batch = {}
        if missing:
            progress(stage, len(missing), len(missing))
        return found, encoded

    def remember(self, question: Sequence[Any], compute: Callable[["Embedder"], Any]) -> Any:
        """The JSON result of a long job. `question` must hold all that the result depends on.

        Such results are frozen in place of their many vectors, which would not fit the repository.
        """
        key = digest(self._id, json.dumps(question))
        path = self._folder / f"results-v{RESULTS_VERSION}" / f"{key}.json"
        result = self._frozen_results.get(key, read_cached(path))
        if result is None:
            unrecorded = copy.copy(self)
            unrecorded._recording = None
            result = json.loads(json.dumps(compute(unrecorded)))
            write_cached(path, result)
        if self._recording:
            self._recording.results[key] = result
        return result

    def freeze(self, folder: Path) -> list[Path]:
        """Write what this view has recorded as a read-only store, and return its files."""
        assert self._recording, "freeze() needs a view from recording()"
        vectors, results = folder / f"{self._id}.vectors", folder / f"{self._id}.json"
        fresh = VectorFile(folder / ".new.vectors", self._id)
        fresh.path.unlink(missing_ok=True)
        fresh.append(dict(sorted(self._recording.vectors.items())))
        fresh.path.replace(vectors)
        Path(f"{fresh.path}.lock").unlink(missing_ok=True)
        checkpoint = self.encoder.checkpoint
        described = {
            "version": RESULTS_VERSION,
            "model": checkpoint.name,
            "revision": checkpoint.revision,
            "results": self._recording.results,
        }
        write_whole(results, json.dumps(described, sort_keys=True).encode() + b"\n")
        return [vectors, results]

    def _is_full(self, batch: Mapping[str, Query], may_borrow_gpu: bool) -> bool:
        side = side_of(next(iter(batch.values())))
        return len(batch) >= self.encoder.batch_size(side, may_borrow_gpu)

    def _exact_vectors(self, keys: Sequence[str]) -> dict[str, np.ndarray]:
        found = self._store.get(keys)
        if self._is_public:
            found |= self._from_memory([key for key in keys if key not in found], exact=True)
        if self._recording:
            self._recording.vectors |= found
        return found

    def _from_memory(self, keys: Sequence[str], exact: bool) -> dict[str, np.ndarray]:
        with self._recent_lock:
            held = {key: self._recent.get((key, exact)) for key in keys}
        return {key: vector for key, vector in held.items() if vector is not None}

    def _keep(self, vectors: dict[str, np.ndarray], exact: bool) -> None:
        if self._is_public:
            with self._recent_lock:
                self._recent.update({(key, exact): vector for key, vector in vectors.items()})
        else:
            self._store.put(vectors)
        if self._recording:
            self._recording.vectors |= vectors
