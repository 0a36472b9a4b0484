"""One model, shared by everyone: live queries go first, and bulk work fills the gaps."""

import functools
import importlib
import logging
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from clip_lab.errors import LabError, first_line
from clip_lab.model.checkpoints import Checkpoint, find_checkpoint
from clip_lab.model.hardware import best_device, on_zero_gpu
from clip_lab.model.lanes import Lane
from clip_lab.model.protocol import Patches, Query
from clip_lab.reading.pictures import Picture

if TYPE_CHECKING:
    from clip_lab.model.fast import FastPath
    from clip_lab.model.towers import Side, Towers

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 0.5  # seconds; under steady live load, bulk work crawls but still ends


def side_of(query: Query) -> "Side":
    return "text" if isinstance(query, str) else "picture"


class Encoded(NamedTuple):
    vector: np.ndarray
    tokens: np.ndarray | None = None  # what a picture's vector was pooled from


class Encoder:
    def __init__(self, checkpoint: Checkpoint, notice: str = "") -> None:
        self.checkpoint = checkpoint
        self.notice = notice  # why this is not the model that the user expects
        self._fast: FastPath | None = None
        self.calls = 0  # texts and pictures that went through the model
        self._towers: Towers | None = None
        self._loading = threading.Lock()
        self._live, self._bulk = Lane("live"), Lane("bulk")
        self._gpu = importlib.import_module("clip_lab.model.zero_gpu") if on_zero_gpu() else None

    @property
    def fast(self) -> "FastPath | None":
        """Set once one has passed its check."""
        return self._fast

    @fast.setter
    def fast(self, fast: "FastPath | None") -> None:
        self._fast = fast
        self._live.at_once = 2 if fast else 1

    @property
    def towers(self) -> "Towers":
        """The weights, loaded on first use: cached vectors need none."""
        with self._loading:
            if self._towers is None:
                from clip_lab.model.torch_internals import use_faster_kernel
                from clip_lab.model.towers import Towers

                self._towers = Towers(self.checkpoint, best_device())
                self._towers.between_layers(self._give_way)
                for half in self._towers.halves.values() if self._towers.device == "cpu" else ():
                    use_faster_kernel(half)
            return self._towers

    def live(
        self, queries: Mapping[str, Query], fast: "FastPath | None", urgent: bool = False
    ) -> list[Encoded]:
        """Vectors for someone who is waiting. Callers with equal keys share the work."""
        jobs = [
            ((key, fast is None), functools.partial(self._embed_one, query, fast))
            for key, query in queries.items()
        ]
        is_quick = urgent or all(isinstance(query, str) for query in queries.values())
        return self._live.run(jobs, priority=0 if is_quick else 1)

    def bulk(
        self, queries: Mapping[str, Query], may_borrow_gpu: bool = False, is_urgent: bool = False
    ) -> np.ndarray:
        """Exact vectors for one batch, pausing for live queries. An urgent one is one of those."""
        work = functools.partial(self._embed_batch, list(queries.values()), may_borrow_gpu)
        lane = self._live if is_urgent else self._bulk
        return lane.run([(tuple(queries), work)], priority=1)[0]

    def with_tokens_in_bulk(self, key: str, picture: Picture) -> Encoded:
        return self._bulk.run([(key, functools.partial(self._embed_one, picture, None))], 1)[0]

    def patches(self, tokens: np.ndarray, fast: "FastPath | None") -> Patches:
        """One picture's tokens, as made with `fast`, ready to be pooled again."""

        def pool_without(hidden: np.ndarray, anew: bool = False) -> np.ndarray:
            flags = hidden.reshape(len(hidden), -1)
            work = functools.partial(self.towers.pool, tokens, flags, anew)
            return self._live.run([(object(), work)])[0]  # it is quick, so it goes first

        side = self.towers.patches_across
        grid = tokens[-1, -side * side :].reshape(side, side, -1)  # without CLIP's class token
        return Patches(grid, pool_without, lambda it: pool_without(it[None], True)[0], fast is None)

    def batch_size(self, side: "Side", may_borrow_gpu: bool = False) -> int:
        """On a CPU, larger batches gain little, and take longer to pause or cancel."""
        if (self._gpu and may_borrow_gpu) or self.towers.device != "cpu":
            return 128
        return 4 if side == "text" else 1

    def inputs(self, queries: Sequence[Query]) -> np.ndarray:
        if side_of(queries[0]) == "text":
            return self.towers.tokens(cast(Sequence[str], queries))
        return self.towers.pixels(cast(Sequence[Picture], queries))

    def _embed_one(self, query: Query, fast: "FastPath | None") -> Encoded:
        self.calls += 1
        side, inputs = side_of(query), self.inputs([query])
        if fast:
            outputs = fast.run(side, inputs, in_a_crowd=self._live.length > 1)
        elif side == "picture":
            outputs = self.towers.embed_with_tokens(inputs)
        else:
            outputs = [self.towers.embed(side, inputs)]
        return Encoded(*(batch[0] for batch in outputs))

    def _embed_batch(self, queries: list[Query], may_borrow_gpu: bool) -> np.ndarray:
        self.calls += len(queries)
        side, inputs = side_of(queries[0]), self.inputs(queries)
        if self._gpu and may_borrow_gpu and len(queries) >= 16:
            try:
                return self._gpu.embed(self.checkpoint, side, inputs)
            except Exception as error:  # out of quota, or no GPU free
                log.warning("ZeroGPU refused (%s); encoding on the CPU.", first_line(error))
                self._gpu = None
        return self.towers.embed(side, inputs)

    def _give_way(self) -> None:
        if self._bulk.is_current_thread():
            self._live.wait_until_idle(_LONGEST_PAUSE)


def load_encoder(model: str | None) -> Encoder:
    """The named model or an error. With no name: CLIP, and failing that SigLIP, with a notice."""
    if model is not None:
        return Encoder(find_checkpoint(model))
    try:
        encoder = Encoder(find_checkpoint("clip"))
        _ = encoder.towers  # damaged weights must show now, while there is still a choice
    except LabError as no_clip:
        try:
            fallback = find_checkpoint("siglip")
        except LabError as no_siglip:
            raise LabError(
                f"No model could be loaded. {no_clip} {no_siglip} Check the connection to "
                "huggingface.co, or pass --model with a folder that holds a CLIP or SigLIP model."
            ) from no_siglip
        log.warning("%s Using SigLIP instead.", no_clip)
        return Encoder(fallback, "CLIP could not be loaded, so this is SigLIP.")
    return encoder
