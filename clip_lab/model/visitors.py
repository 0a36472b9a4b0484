"""The model as strangers use it: what they send stays in memory, and may take the fast path."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from clip_lab.model.caches import Cache, Diverted, InMemory, Memory
from clip_lab.model.embedder import Embedder, keep, key_of
from clip_lab.model.protocol import Answer, KeyedPicture, Patches, Query
from clip_lab.reading.pictures import Picture

PUBLIC = ""  # the owner of whatever is not made from anyone's own work
_MOST_ENTRIES, _KEEP_SECONDS = 16_384, 15 * 60
_MOST_TOKEN_BYTES, _TOKEN_SECONDS = 96 * 2**20, 2 * 60  # from a class's verdicts to its maps


class VisitorEmbedders:
    """Hands out embedders that read the stored vectors and results, and never add to them."""

    def __init__(self, stored: Embedder) -> None:
        self.stored, self._memory = stored, Memory(_MOST_ENTRIES, _KEEP_SECONDS)
        self._tokens = Memory(_MOST_TOKEN_BYTES, _TOKEN_SECONDS, lambda tokens: tokens.nbytes)

    @property
    def memories(self) -> list[Memory]:
        return [self._memory, self._tokens]

    def exact(self, owner: str = PUBLIC) -> Embedder:
        vectors = self._over(self.stored.vectors, owner, "exact")
        results = self._over(self.stored.results, owner, "result")
        tokens = InMemory[np.ndarray](self._tokens, owner, "exact", None)
        return _VisitorEmbedder(self.stored.encoder, vectors, results, tokens)

    def fast(self, owner: str = PUBLIC) -> Embedder:
        exact = self.exact(owner)
        results = self._over(exact.results, owner, "fast result")  # some are not exact
        tokens = InMemory[np.ndarray](self._tokens, owner, "fast", None)
        return _FastEmbedder(exact, results, self._over(None, owner, "fast"), tokens)

    def _over(self, stored: Cache[Any] | None, owner: str, kind: str) -> Cache[Any]:
        public = InMemory(self._memory, PUBLIC, kind, stored)
        return public if owner == PUBLIC else InMemory(self._memory, owner, kind, public)


def for_owner_and_visitors(stored: Embedder, is_visitor: Callable[[], bool]) -> Embedder:
    """One that stores, except while it works for a visitor, as it does in an app's own tab."""
    theirs = VisitorEmbedders(stored).exact()
    assert stored.results and theirs.results
    vectors = Diverted(stored.vectors, theirs.vectors, is_visitor)
    return Embedder(stored.encoder, vectors, Diverted(stored.results, theirs.results, is_visitor))


class _VisitorEmbedder(Embedder):
    may_borrow_gpu = False  # it would spend the visitor's quota


class _FastEmbedder(_VisitorEmbedder):
    """Live queries go through the 8-bit towers, once those have passed their check."""

    def __init__(
        self,
        exact: Embedder,
        results: Cache[Any],
        rounded: Cache[np.ndarray],
        rounded_tokens: Cache[np.ndarray],
    ) -> None:
        super().__init__(exact.encoder, exact.vectors, results, exact.tokens)
        self._rounded, self._rounded_tokens = rounded, rounded_tokens

    def ask(self, queries: Sequence[Query], exact: bool = False) -> Answer:
        fast = self.encoder.fast
        if exact or fast is None:
            return super().ask(queries, exact)
        keys = [key_of(query) for query in queries]
        found = self.vectors.get(keys)
        if all(key in found for key in keys):
            return Answer(np.stack([found[key] for key in keys]))
        found = self._rounded.get(keys) | found
        if new := {k: query for k, query in zip(keys, queries, strict=True) if k not in found}:
            made = {key: self.encoder.one(query, fast) for key, query in new.items()}
            found |= keep(made, self._rounded, self._rounded_tokens)
        return Answer(np.stack([found[key] for key in keys]), exact=False, doubt=fast.doubt)

    def patches(self, picture: Picture | KeyedPicture, exact: bool = False) -> Patches:
        fast = self.encoder.fast
        if exact or fast is None or not isinstance(picture, Picture):
            return super().patches(picture, exact)
        key = key_of(picture)
        if (tokens := self._rounded_tokens.get([key]).get(key)) is None:
            made = self.encoder.one(picture, fast)
            self._rounded.put({key: made.vector})
            tokens = made.tokens
        assert tokens is not None
        return self.encoder.patches(tokens, fast)
