"""The model to compare with, loaded when someone first asks for it."""

import contextlib
import logging
import threading
from collections.abc import Iterator

from clip_lab.errors import SEE_THE_LOG, LabError
from clip_lab.gallery.index import Index, build_index
from clip_lab.model.embedder import Embedder, load_embedder
from clip_lab.model.visitors import VisitorEmbedders
from clip_lab.model.work_queue import QUEUE
from clip_lab.progress import Progress

log = logging.getLogger(__name__)


class SecondModel:
    def __init__(self, name: str | None) -> None:
        self.name = name
        self.embedders: VisitorEmbedders | None = None
        self._indexes: dict[str, Index] = {}
        self._loading = threading.Lock()

    def model(self, owner: str, progress: Progress) -> Embedder:
        if self.name is None:
            raise LabError("Only one model is enabled. Start the lab with --compare MODEL.")
        progress("Loading the second model", 0, 0)
        with QUEUE.aside(), self._loading, _told_to_the_log():
            if not self.embedders:
                stored = load_embedder(self.name)
                _ = stored.encoder.towers
                self.embedders = VisitorEmbedders(stored)
        return self.embedders.exact(owner)

    def on(self, index: Index, owner: str, progress: Progress) -> tuple[Embedder, Index]:
        """The model, and its own vectors of the same gallery."""
        embedder = self.model(owner, progress)
        assert self.embedders
        if any(item.private for item in index.items):
            return embedder, build_index(embedder, index.collection, progress)
        if index.name not in self._indexes:
            stored = self.embedders.stored
            with _told_to_the_log():
                self._indexes[index.name] = build_index(stored, index.collection, progress)
        return embedder, self._indexes[index.name]


@contextlib.contextmanager
def _told_to_the_log() -> Iterator[None]:
    try:
        yield
    except LabError as error:
        log.warning("The second model: %s", error)
        raise LabError(f"The second model cannot be used here. {SEE_THE_LOG}") from error
