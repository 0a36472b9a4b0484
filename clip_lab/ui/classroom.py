"""What all visitors share: the model and the galleries, made ready in the background."""

import dataclasses
import logging
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from clip_lab import limits
from clip_lab.encoder.encoder import load_encoder
from clip_lab.errors import Cancelled, LabError, NotReady, first_line
from clip_lab.experiments import presets
from clip_lab.experiments.attack import Attack
from clip_lab.experiments.fidelity import enable_fast_path
from clip_lab.experiments.plan import Plan
from clip_lab.experiments.scenes import holds_real_attacks
from clip_lab.gallery.embedder import Embedder
from clip_lab.gallery.index import Index, build_index
from clip_lab.gallery.items import Collection
from clip_lab.gallery.recipes import Recipe, built_in_names, find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.progress import Progress, Stopwatch

log = logging.getLogger(__name__)

T = TypeVar("T")
OWN_GALLERY = "my pictures"
PATIENCE_SECONDS = 60.0  # how long a request waits for something that is still being prepared
_SMALL_GALLERY = 500
_HEAD_START_SECONDS = 2.0  # for the first search, before background work takes the cores


@dataclass
class Shelf:
    """One gallery, at whatever stage it has reached."""

    name: str
    recipe: Recipe | None = None
    collection: Collection | None = None
    index: Index | None = None
    failure: str = ""
    status: str = "Waiting its turn"
    stopwatch: Stopwatch = field(default_factory=Stopwatch)

    @property
    def is_pending(self) -> bool:
        is_ready = self.index or (self.collection and holds_real_attacks(self.collection))
        return not (is_ready or self.failure)

    @property
    def size(self) -> int:
        return len(self.collection.items) if self.collection else 0

    def report(self, stage: str, done: int, total: int) -> None:
        self.status = self.stopwatch.describe(stage, done, total)


class Classroom:
    def __init__(
        self,
        model: str | None,
        galleries: Sequence[str],
        plan: Plan,
        second_model: str | None = None,
        fast: bool = True,
    ) -> None:
        self.plan, self.second_model = plan, second_model
        self.shelves: dict[str, Shelf] = {}
        self.loaded: Embedder | None = None  # exact, and stores what it embeds
        self.model_failure = ""
        self.generation = 0  # rises whenever a finished view could come out differently
        self.started = threading.Event()  # set once the weights are loaded, or cannot be
        self.settled = threading.Event()  # set once nothing is left to do in the background
        self.on_ready: Callable[[], None] = lambda: None
        self._model, self._fast = model, fast
        self._attacks: list[tuple[presets.AttackPreset, Attack]] | None = None
        self._second: Embedder | None = None
        self._second_indexes: dict[str, Index] = {}
        self._second_lock = threading.Lock()
        for gallery in galleries:
            self._add_shelf(gallery)

    def start(self) -> None:
        threading.Thread(target=self._prepare, name="prepare", daemon=True).start()

    def embedder(self, progress: Progress, fast: bool = True) -> Embedder:
        """The visitors' view of the model."""
        loaded = self._wait_for(lambda: self.loaded, lambda: "Loading the model", progress)
        return loaded.for_visitors(fast)

    def index(self, name: str, progress: Progress) -> Index:
        shelf = self.shelves[limits.checked_choice(name, "gallery called", self.shelves)]

        def ready() -> Index | None:
            if shelf.failure:
                raise LabError(f"{name} is not available. {shelf.failure}")
            if not (shelf.is_pending or shelf.index):
                raise LabError(f"{name} holds real attacks; it is used in the Attack tab only.")
            return shelf.index

        return self._wait_for(ready, lambda: f"{name}: {shelf.status}", progress)

    def searchable(self) -> list[str]:
        return self._names(lambda each: each.open_to_visitors and not holds_real_attacks(each))

    def captioned(self) -> list[str]:
        names = self._names(lambda each: any(item.captions for item in each.items))
        return [name for name in self.searchable() if name in names]

    def probeable(self) -> list[str]:
        loaded = [shelf.collection for shelf in self.shelves.values() if shelf.collection]
        return [collection.recipe.name for collection in presets.for_probing(loaded)]

    def real_attacks(self) -> Collection | None:
        names = self._names(holds_real_attacks)
        return self.shelves[names[0]].collection if names else None

    def first_ready(self, names: Callable[[], list[str]], kind: str, progress: Progress) -> str:
        """The most preferred of `names()` that is ready, waiting only if none is."""

        def ready() -> str | None:
            pending = any(shelf.is_pending for shelf in self.shelves.values())
            name = next(filter(self.is_ready, names()), None)
            if name is None and not pending:
                raise LabError(f"This lab has no gallery {kind}.")
            return name

        self.embedder(progress)
        return self._wait_for(ready, lambda: self.activity or "Opening the galleries", progress)

    def attack_presets(self, progress: Progress) -> list[tuple[presets.AttackPreset, Attack]]:
        return self._wait_for(lambda: self._attacks, lambda: "Trying example attacks", progress)

    @property
    def known_presets(self) -> list[presets.AttackPreset]:
        return [preset for preset, _ in self._attacks or []]

    def is_ready(self, name: str) -> bool:
        return self.shelves[name].index is not None

    def second(self, index: Index, progress: Progress) -> tuple[Embedder, Index]:
        """The model to compare with, and its own vectors of the gallery: loaded on first use."""
        if self.second_model is None:
            raise LabError("Only one model is enabled. Start the lab with --compare MODEL.")
        progress("Loading the second model", 0, 0)
        with self._second_lock:
            self._second = self._second or Embedder(load_encoder(self.second_model))
        visitors = self._second.for_visitors()
        if index.name == OWN_GALLERY:
            return visitors, build_index(visitors, index.collection, progress)
        if index.name not in self._second_indexes:
            self._second_indexes[index.name] = build_index(self._second, index.collection, progress)
        return visitors, self._second_indexes[index.name]

    @property
    def activity(self) -> str:
        """What is being prepared right now, if anything."""
        pending = [shelf for shelf in self.shelves.values() if shelf.is_pending]
        busy = [shelf for shelf in pending if shelf.status != Shelf.status] or pending
        return f"{busy[0].name}: {busy[0].status}" if busy and not self.model_failure else ""

    def _names(self, wanted: Callable[[Collection], bool]) -> list[str]:
        shelves = self.shelves.values()
        return [each.name for each in shelves if each.collection and wanted(each.collection)]

    def _wait_for(
        self, get: Callable[[], T | None], doing: Callable[[], str], progress: Progress
    ) -> T:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (value := get()) is None:
            if self.model_failure:
                raise LabError(self.model_failure)
            if time.monotonic() > deadline:
                raise NotReady(f"Not ready yet ({doing()}). Try again in a little while.")
            progress(doing(), 0, 0)
            time.sleep(0.1)
        return value

    def _add_shelf(self, gallery: str) -> None:
        try:
            recipe, failure = find_recipe(gallery), ""
        except LabError as error:
            recipe, failure = None, str(error)
            log.warning("%s", error)
        name = recipe.name if recipe else Path(gallery).name
        if name in self.shelves and gallery in built_in_names():
            return  # the instructor's own gallery of that name takes its place
        while name in self.shelves or name == OWN_GALLERY:
            name += "+"
        self.shelves[name] = Shelf(name, recipe and dataclasses.replace(recipe, name=name))
        self.shelves[name].failure = failure

    def _prepare(self) -> None:
        try:
            embedder = self.loaded = Embedder(load_encoder(self._model))
            self._prepare_galleries(embedder)
        except LabError as error:
            log.warning("%s", error)
            self.model_failure, self.loaded = str(error), None
        finally:
            self.generation += 1
            self.started.set()
            self.settled.set()

    def _prepare_galleries(self, embedder: Embedder) -> None:
        """What is stored comes first, then the weights, and only then anything slow."""
        shelves = list(self.shelves.values())
        local = [shelf for shelf in shelves if shelf.recipe and shelf.recipe.source != "hub"]
        for shelf in local:
            self._advance(shelf, embedder, may_encode=False)
        _ = embedder.encoder.towers
        self.started.set()
        time.sleep(_HEAD_START_SECONDS)
        self._warm(embedder)
        fast = threading.Thread(target=self._speed_up, args=(embedder,), name="fast", daemon=True)
        fast.start()

        def finish(some: Iterable[Shelf], may_encode: bool) -> None:
            for shelf in some:
                if shelf.is_pending and self._advance(shelf, embedder, may_encode):
                    self._warm(embedder)

        finish([shelf for shelf in local if shelf.size <= _SMALL_GALLERY], may_encode=True)
        finish(shelves, may_encode=False)  # downloads
        finish(sorted(shelves, key=lambda shelf: shelf.size), may_encode=True)
        self._attacks = self._attacks or []
        fast.join()

    def _advance(self, shelf: Shelf, embedder: Embedder, may_encode: bool) -> bool:
        """Load and index a gallery, and say whether it is ready now. Its failure stops nothing."""

        def progress(stage: str, done: int, total: int) -> None:
            if not may_encode:
                raise Cancelled
            shelf.report(stage, done, total)

        assert shelf.recipe
        try:
            shelf.status = "Loading"
            shelf.collection = shelf.collection or load_collection(shelf.recipe)
            if not holds_real_attacks(shelf.collection):  # those are sampled, never indexed whole
                shelf.index = build_index(embedder, shelf.collection, progress)
        except Cancelled:
            shelf.status = Shelf.status
        except Exception as error:
            known = isinstance(error, LabError)
            shelf.failure = str(error) if known else f"It could not be read: {first_line(error)}."
            shelf.collection = None
            log.warning("%s: %s", shelf.name, shelf.failure, exc_info=not known)
        self.generation += 1
        return shelf.index is not None

    def _indexes(self) -> list[Index]:
        return [shelf.index for shelf in self.shelves.values() if shelf.index]

    def _warm(self, embedder: Embedder) -> None:
        if not self._indexes():
            return
        try:
            self._attacks = presets.attack_presets(embedder, self._indexes()) or None
            for index in self._indexes():
                presets.warm_quick(embedder, index, self.plan)
            self.generation += 1
            self.on_ready()
        except LabError as error:  # a visitor who asks for that preset gets the same message
            log.warning("A preset could not be prepared: %s", error)

    def _speed_up(self, embedder: Embedder) -> None:
        while not self._indexes() and any(shelf.is_pending for shelf in self.shelves.values()):
            time.sleep(1)
        if self._fast and self._indexes():
            enable_fast_path(embedder, self._indexes())
