"""One model, shared by everyone. Each pass through it waits for its turn in the queue."""

import importlib
import logging
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from clip_lab.errors import LabError, first_line
from clip_lab.model.checkpoints import Checkpoint, find_checkpoint
from clip_lab.model.hardware import best_device, on_zero_gpu
from clip_lab.model.protocol import Patches, Query
from clip_lab.model.work_queue import QUEUE, Urgency
from clip_lab.reading.pictures import Picture

if TYPE_CHECKING:
    from clip_lab.model.fast import FastPath
    from clip_lab.model.towers import Side, Towers

log = logging.getLogger(__name__)


def side_of(query: Query) -> "Side":
    return "text" if isinstance(query, str) else "picture"


class Encoded(NamedTuple):
    vector: np.ndarray
    tokens: np.ndarray | None = None  # what a picture's vector was pooled from


class Encoder:
    def __init__(self, checkpoint: Checkpoint, notice: str = "") -> None:
        self.checkpoint = checkpoint
        self.notice = notice  # why this is not the model that the user expects
        self.fast: FastPath | None = None  # set once one has passed its check
        self.calls = 0  # texts and pictures that went through the model
        self._towers: Towers | None = None
        self._loading = threading.Lock()
        self._gpu = importlib.import_module("clip_lab.model.zero_gpu") if on_zero_gpu() else None

    @property
    def towers(self) -> "Towers":
        """The weights, loaded on first use: cached vectors need none."""
        if self._towers is None:
            with QUEUE.aside(), self._loading:
                self._towers = self._towers or self._load()
        return self._towers

    def _load(self) -> "Towers":
        from clip_lab.model.torch_internals import use_faster_kernel
        from clip_lab.model.towers import Towers

        towers = Towers(self.checkpoint, best_device())
        if towers.device == "cpu":
            for half in towers.halves.values():
                use_faster_kernel(half)
        return towers

    def one(
        self, query: Query, fast: "FastPath | None", urgency: Urgency = Urgency.FIRST_ANSWER
    ) -> Encoded:
        with QUEUE.model_pass(urgency):
            return self._embed_one(query, fast)

    def batch(self, queries: list[Query], may_borrow_gpu: bool = False) -> np.ndarray:
        """Exact vectors, for queries that are all texts or all pictures."""
        with QUEUE.model_pass(Urgency.BACKGROUND):
            return self._embed_batch(queries, may_borrow_gpu)

    def patches(self, tokens: np.ndarray, fast: "FastPath | None") -> Patches:
        """One picture's tokens, as made with `fast`, ready to be pooled again."""

        def pool_without(hidden: np.ndarray, anew: bool = False) -> np.ndarray:
            with QUEUE.model_pass(Urgency.FIRST_ANSWER):
                return self.towers.pool(tokens, hidden.reshape(len(hidden), -1), anew)

        side = self.towers.patches_across
        grid = tokens[-1, -side * side :].reshape(side, side, -1)  # without CLIP's class token
        return Patches(grid, pool_without, lambda it: pool_without(it[None], True)[0], fast is None)

    def batch_size(self, side: "Side", may_borrow_gpu: bool = False) -> int:
        """On a CPU, larger batches gain little, and take longer to pause or cancel."""
        if (self._gpu and may_borrow_gpu) or self.towers.device != "cpu":
            return 128
        if side == "text":
            return 4 if self.checkpoint.family.pads_to_full_length else 16
        return 4 if self.towers.patches_across <= 7 else 1

    def inputs(self, queries: Sequence[Query]) -> np.ndarray:
        if side_of(queries[0]) == "text":
            return self.towers.tokens(cast(Sequence[str], queries))
        return self.towers.pixels(cast(Sequence[Picture], queries))

    def _embed_one(self, query: Query, fast: "FastPath | None") -> Encoded:
        self.calls += 1
        side, inputs = side_of(query), self.inputs([query])
        if fast:
            outputs = fast.run(side, inputs, in_a_crowd=QUEUE.is_crowded)
        elif side == "picture":
            onnx = self.fast
            outputs = onnx.run_exactly(inputs) if onnx else self.towers.embed_with_tokens(inputs)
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
