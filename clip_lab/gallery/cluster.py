"""Embedding a gallery on a Dask cluster. Workers send vectors back, and only this side stores."""

import contextlib
import functools
import itertools
import logging
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from clip_lab.errors import LabError, PictureError, first_line
from clip_lab.gallery.items import Collection
from clip_lab.model.checkpoints import find_checkpoint
from clip_lab.model.embedder import Embedder, key_of
from clip_lab.model.encoder import Encoder, side_of
from clip_lab.progress import Progress
from clip_lab.reading.pictures import Picture

log = logging.getLogger(__name__)

TASK_SIZE = 128  # inputs; a task is also what a killed worker can cost
_CONNECTING_SECONDS, _POLL_SECONDS = 20, 2
_NO_WORKERS = (
    "The cluster has no workers. Waiting for some; what is finished is stored. If it had some, "
    "they may have passed their memory limit or their job's time: see their logs."
)
Task = dict[str, str | Callable[[], Picture]]  # a key -> a text, or the way to open a picture
_loaded = functools.lru_cache(1)(Encoder)


def embed_on_cluster(
    embedder: Embedder, collection: Collection, address: str, progress: Progress
) -> int:
    """Store whatever is missing, task by task, and return how many pictures that was."""
    checkpoint, encoded = embedder.encoder.checkpoint, 0
    model = checkpoint.argument if checkpoint.from_hub else str(checkpoint.folder)
    tasks, under_way = _tasks(embedder, collection), dict[Any, tuple[Task, int]]()
    distributed = _dask()
    with _client(distributed, address) as client, _watching_for_workers(client):
        finished = distributed.as_completed(loop=client.loop)

        def submit_more() -> None:
            """Only a few at a time, so that a million need not be in memory."""
            room = 4 * max(1, sum(client.nthreads().values())) - len(under_way)
            for task, done in itertools.islice(tasks, max(0, room)):
                work = functools.partial(_embed, model, checkpoint.id, task)
                under_way[future := client.submit(work, pure=False)] = task, done
                finished.add(future)

        submit_more()
        furthest = 0
        for future in finished:
            (task, done), vectors = under_way.pop(future), _result(future)
            if vectors:
                embedder.vectors.put(vectors)
            _require_files_visible(task, vectors)
            encoded += sum(not isinstance(task[key], str) for key in vectors)
            furthest = max(furthest, done)
            progress("Embedding on the cluster", furthest, len(collection.items))
            submit_more()
    return encoded


@contextlib.contextmanager
def _watching_for_workers(client: Any) -> Iterator[None]:
    """Dask waits for a worker for ever, and in silence."""
    is_over = threading.Event()

    def watch() -> None:
        had_some = True
        with contextlib.suppress(OSError):  # the scheduler's loss is told as the result's
            while not is_over.wait(_POLL_SECONDS):
                if not (has_some := bool(client.nthreads())) and had_some:
                    log.warning("%s", _NO_WORKERS)
                had_some = has_some

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


def _dask() -> Any:
    try:
        import distributed
    except ImportError as error:
        raise LabError("--cluster needs Dask: pip install 'clip-lab[cluster]'.") from error
    return distributed


def _client(distributed: Any, address: str) -> Any:
    try:
        return distributed.Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LabError(f"No Dask scheduler answers at {address}: {first_line(error)}.") from error


def _tasks(embedder: Embedder, collection: Collection) -> Iterator[tuple[Task, int]]:
    """Each with the number of the gallery's items that it reaches to."""
    for start in range(0, len(collection.items), TASK_SIZE):
        items = collection.items[start : start + TASK_SIZE]
        pictures: Task = {item.key: item.open for item in items}
        texts: Task = {key_of(text): text for item in items for text in item.captions}
        for inputs in (pictures, texts):
            stored = embedder.vectors.get(inputs)
            if task := {key: each for key, each in inputs.items() if key not in stored}:
                yield task, start + len(items)


def _result(future: Any) -> dict[str, np.ndarray]:
    try:
        return future.result()
    except Exception as error:  # a worker's own, or Dask's for a lost worker or scheduler
        raise LabError(
            f"The cluster failed: {first_line(error)}. What was finished is stored; run it again."
        ) from error


def _require_files_visible(task: Task, vectors: dict[str, np.ndarray]) -> None:
    """Else all the pictures would be embedded here in the end, with no word of it."""
    for key, opener in task.items():
        if key not in vectors and callable(opener):
            try:
                opener()
            except PictureError:
                continue
            raise LabError(
                "A worker cannot read a picture that can be read here. "
                "The workers must see the gallery's files at the same path."
            )


def _embed(model: str, model_id: str, task: Task) -> dict[str, np.ndarray]:
    """On a worker. A picture that cannot be read is left out."""
    encoder = _loaded(find_checkpoint(model))  # the weights, only if the files have changed
    if encoder.checkpoint.id != model_id:
        theirs = encoder.checkpoint.revision[:7]
        raise LabError(f"A worker refused, since it has another revision of the model ({theirs})")
    queries: dict[str, str | Picture] = {}
    for key, each in task.items():
        try:
            queries[key] = each if isinstance(each, str) else each()
        except PictureError as error:
            log.warning("%s", error)
    keys, vectors = list(queries), dict[str, np.ndarray]()
    size = encoder.batch_size(side_of(queries[keys[0]])) if keys else 1
    for start in range(0, len(keys), size):
        batch = {key: queries[key] for key in keys[start : start + size]}
        vectors |= dict(zip(batch, encoder.batch(list(batch.values())), strict=True))
    return vectors
