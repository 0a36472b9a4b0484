"""The shared state, and the way to wait for a part of it."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

from clip_lab.attacks.self_check import SelfCheck
from clip_lab.attacks.writing import writing_probe
from clip_lab.classroom.examples import AttackExamples
from clip_lab.classroom.galleries import Galleries
from clip_lab.classroom.materials import Materials
from clip_lab.classroom.second_model import SecondModel
from clip_lab.classroom.waiting import holding
from clip_lab.errors import LabError, NotReady, first_line
from clip_lab.model.caches import Memory
from clip_lab.model.visitors import VisitorEmbedders
from clip_lab.model.work_queue import QUEUE
from clip_lab.progress import Progress

log = logging.getLogger(__name__)

T = TypeVar("T")


class Classroom:
    """`Preparation` fills it in, and requests read it."""

    def __init__(self, materials: Materials, compare: str | None = None) -> None:
        self.materials, self.plan = materials, materials.plan
        self.galleries = Galleries(materials.galleries)
        self.examples = AttackExamples(materials.attacks)
        self.second_model = SecondModel(compare)
        self.embedders: VisitorEmbedders | None = None
        self.self_check: SelfCheck | None = None
        self.model_failure = ""
        self.faults: dict[str, str] = {}  # a background task -> how it last went wrong
        self.opened = threading.Event()  # the weights and all that was stored are loaded
        self.settled = threading.Event()  # nothing is left to do in the background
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
            if self.faults.get(task) != fault:  # a chore may fail the same way every time
                log.warning("%s", fault, exc_info=not isinstance(error, LabError | NotReady))
            self.faults = self.faults | {task: fault}
