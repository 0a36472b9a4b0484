"""The shared state, and the way to wait for a part of it."""

import contextlib
import functools
import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Protocol, TypeVar

from clip_lab.attacks.self_check import SelfCheck
from clip_lab.attacks.writing import writing_probe
from clip_lab.classroom.examples import AttackExamples
from clip_lab.classroom.galleries import Galleries
from clip_lab.classroom.materials import Materials
from clip_lab.classroom.second_model import SecondModel
from clip_lab.classroom.waiting import holding
from clip_lab.errors import LabError, NotReady, first_line
from clip_lab.gallery.index import Index
from clip_lab.model.caches import Memory
from clip_lab.model.embedder import Embedder, load_embedder
from clip_lab.model.visitors import VisitorEmbedders
from clip_lab.model.work_queue import QUEUE, work_until
from clip_lab.progress import Progress

log = logging.getLogger(__name__)

T = TypeVar("T")
_SECONDS_TO_END = 20


class Expiring(Protocol):
    def expire(self) -> None: ...


class Classroom:
    """`Preparation` fills it in, and requests read it."""

    def __init__(
        self,
        materials: Materials,
        compare: str | None = None,
        galleries: Sequence[str | Index] = (),  # in place of those of the materials
        load_model: Callable[[], Embedder] | None = None,
    ) -> None:
        self.materials, self.plan = materials, materials.plan
        self.load_model = load_model or functools.partial(load_embedder, materials.model)
        self.galleries = Galleries(galleries or materials.galleries)
        self.examples = AttackExamples(materials.attacks)
        self.second_model = SecondModel(compare)
        self.embedders: VisitorEmbedders | None = None
        self.self_check: SelfCheck | None = None
        self.model_failure = ""
        self.faults: dict[str, str] = {}  # a background task -> how it last went wrong
        self.opened = threading.Event()  # the weights and all that was stored are loaded
        self.settled = threading.Event()  # nothing is left to do in the background
        self.closed = threading.Event()
        self.expiring: list[Expiring] = []  # what the server holds for visitors, besides vectors
        self._threads: list[threading.Thread] = []
        self._changed, self._fitting = threading.Condition(), threading.Lock()

    @property
    def activity(self) -> str:
        if self.model_failure:
            return ""
        return self.galleries.activity if self.embedders else "Loading the model"

    @property
    def stage(self) -> Hashable:
        """It changes whenever a view's defaults might."""
        return tuple(self.examples.known), *(each.stage for each in self.galleries)

    @property
    def memories(self) -> list[Memory]:
        """Where the models keep what visitors have sent them."""
        models = self.embedders, self.second_model.embedders
        return [memory for each in models if each for memory in each.memories]

    def in_background(self, name: str, work: Callable[[], None]) -> threading.Thread:
        """It ends when the room is closed."""

        def run() -> None:
            work_until(self.closed)
            work()

        thread = threading.Thread(target=run, name=name, daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        return thread

    def close(self) -> None:
        self.closed.set()
        self.announce()
        for thread in self._threads:
            thread.join(_SECONDS_TO_END)  # a download cannot be cut short
        if self.embedders:
            self.embedders.stored.encoder.fast = None

    def fit_writing_probe(self, progress: Progress, seconds: float) -> None:
        """The probe behind "hide the writing": once for everyone, and stored for the next start."""
        stored = self.wait_for(lambda: self.embedders, lambda _: None, seconds).stored
        with holding(self._fitting, seconds, "teaching a defence what writing looks like"):
            writing_probe(stored, progress)

    def announce(self) -> None:
        """Wake whoever waits: something has changed."""
        with self._changed:
            self._changed.notify_all()

    def wait_for(
        self, get: Callable[[], T | None], report: Callable[[str], None], seconds: float
    ) -> T:
        """What `get` returns once that is not None. `report` hears what is going on meanwhile."""
        if (value := get()) is not None:
            return value
        deadline = time.monotonic() + seconds
        with QUEUE.aside() if seconds else contextlib.nullcontext(), self._changed:
            while (value := get()) is None:
                if self.closed.is_set():
                    raise LabError("The lab has been closed.")
                if self.model_failure:
                    raise LabError(self.model_failure)
                doing = self.activity or "Opening the galleries"
                if (left := deadline - time.monotonic()) <= 0:
                    raise NotReady(f"Not ready yet ({doing}).")
                report(doing)
                self._changed.wait(min(left, threading.TIMEOUT_MAX))
        return value

    @contextlib.contextmanager
    def surviving(self, task: str) -> Iterator[None]:
        """For background work: an error goes to the log, and the rest goes on."""
        try:
            yield
        except Exception as error:
            fault = f"{task} failed: {first_line(error)}."
            # A chore may fail the same way every time.
            if self.faults.get(task) != fault and not self.closed.is_set():
                log.warning("%s", fault, exc_info=not isinstance(error, LabError | NotReady))
            self.faults = self.faults | {task: fault}
