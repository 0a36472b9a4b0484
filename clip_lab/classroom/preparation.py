"""Start-up, in the order that gets a class going soonest."""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Callable, Container, Iterator

from clip_lab.attacks.scenes import holds_real_attacks
from clip_lab.attacks.self_check import check_model
from clip_lab.classroom.fidelity import enable_fast_path
from clip_lab.classroom.galleries import WAITING, ServedGallery
from clip_lab.classroom.presets import warm_quick
from clip_lab.classroom.room import Classroom
from clip_lab.errors import SEE_THE_LOG, LabError, Stopped
from clip_lab.gallery.index import Index, build_index, index_in_steps
from clip_lab.gallery.items import Collection
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.gallery.summary import about_captions, cut_captions, reading_notes
from clip_lab.model.embedder import Embedder
from clip_lab.model.visitors import VisitorEmbedders
from clip_lab.model.work_queue import require_wanted
from clip_lab.progress import Progress, silent
from clip_lab.retrieval.recall import quick_recall

log = logging.getLogger(__name__)

RETRY_SECONDS = 60.0
_DOWNLOAD_PAUSE_SECONDS = 0.5
_HEAD_START_SECONDS = 2.0  # for the first search, before the presets take the cores


class Preparation:
    """`on_ready` is called whenever there are new presets to render."""

    def __init__(self, room: Classroom, fast: bool, on_ready: Callable[[], None]) -> None:
        self._room, self._fast, self._on_ready = room, fast, on_ready
        self._stored: Embedder
        self._steps: dict[str, Iterator[Index]] = {}  # of the galleries that are being indexed

    def start(self, last: Callable[[Classroom], None] = lambda _: None) -> None:
        """`last` is work that can wait for all the rest, since it may take long."""
        self._room.in_background("prepare", lambda: self._run(last))

    def _run(self, last: Callable[[Classroom], None]) -> None:
        room = self._room
        try:
            self._open()
        except Exception as error:
            if not room.closed.is_set():
                _log(error, "The model")
            room.model_failure = f"The model could not be loaded. {SEE_THE_LOG}"
            room.embedders = None
        room.opened.set()
        room.announce()
        if room.embedders:
            with room.surviving("Preparing the galleries"):
                self._finish()
        if room.embedders and not room.closed.is_set():
            with room.surviving("Preparing the lessons"):
                last(room)
            if not room.self_check:
                self._check_the_model(last)
        room.settled.set()
        room.announce()
        if room.embedders:
            self._keep_trying_the_hub()

    def _check_the_model(self, prepare_lessons: Callable[[Classroom], None]) -> None:
        """The attack's views say how it went, so they are then rendered again."""
        with self._room.surviving("Checking the heat map and the defences"):
            self._room.self_check = check_model(self._stored)
        with self._room.surviving("Rendering the presets"):
            self._on_ready()
            prepare_lessons(self._room)

    def _open(self) -> None:
        """What is stored comes first, and then the weights."""
        self._stored = self._room.load_model()
        self._room.embedders = VisitorEmbedders(self._stored)
        self._room.announce()
        for gallery in self._room.galleries:
            if gallery.recipe and gallery.recipe.source != "hub" and not gallery.collection:
                self._load(gallery)
        _ = self._stored.encoder.towers

    def _finish(self) -> None:
        galleries = self._room.galleries
        for gallery in galleries:
            if gallery.is_folder and gallery.collection:
                self._say_what_was_read(gallery.collection)
        self._room.in_background("download", self._download)
        if not galleries.in_need():
            self._room.closed.wait(_HEAD_START_SECONDS)
        while in_need := galleries.in_need():
            self._index_more(in_need)
        with self._room.surviving("Reading the model's check"), contextlib.suppress(Stopped):
            self._room.self_check = check_model(self._stored, _refuse)  # unless it takes work
        fast = self._room.in_background("fast", self._speed_up)
        self._index_all()
        fast.join()

    def _download(self) -> None:
        with self._room.surviving("Fetching the galleries"):
            for gallery in self._room.galleries:
                if gallery.is_pending and not gallery.collection:
                    self._load(gallery)

    def _index_all(self) -> None:
        """A step at a time, so that what a page waits for can go first."""
        room, galleries, warmed = self._room, self._room.galleries, -1
        while True:
            require_wanted()
            is_pending, ready = bool(galleries.activity), len(galleries.indexes)
            if gallery := galleries.in_need():
                self._index_more(gallery)
            elif ready != warmed:
                self._warm()
                warmed = ready
            elif gallery := galleries.next_to_index():
                self._index_more(gallery)
            else:
                with room.surviving("Fitting the defence that hides writing"):
                    room.fit_writing_probe(silent, threading.TIMEOUT_MAX)
                if not is_pending:
                    return
                room.closed.wait(_DOWNLOAD_PAUSE_SECONDS)

    def _say_what_was_read(self, collection: Collection) -> None:
        captions = about_captions(collection, cut_captions(collection, self._stored.traits))
        skipped = [f"Skipped {each.id}: {each.reason}" for each in collection.skipped[:10]]
        lines = [f"{len(collection.items):,} pictures. {captions}", *reading_notes(collection)]
        log.warning("%s: %s", collection.recipe.name, "\n  ".join([*lines, *skipped]))

    def _keep_trying_the_hub(self) -> None:
        """A laptop may find its network later. Until then the page goes on saying what failed."""
        room, pause = self._room, RETRY_SECONDS
        while failed := [each for each in room.galleries if each.is_tried_again]:
            if room.closed.wait(pause):
                return
            pause = min(2 * pause, 16 * RETRY_SECONDS)
            for gallery in failed:
                with room.surviving(f"Fetching {gallery.name}"), contextlib.suppress(LabError):
                    assert gallery.recipe
                    gallery.collection, gallery.failure = load_collection(gallery.recipe), ""
                    self._index_all()

    def _load(self, gallery: ServedGallery) -> None:
        """List its pictures, and index it only if that needs no encoding."""
        assert gallery.recipe
        with self._working_on(gallery, "Loading"), contextlib.suppress(Stopped):
            collection = load_collection(gallery.recipe)
            try:
                if not holds_real_attacks(collection):  # those are sampled, never indexed whole
                    gallery.so_far = build_index(self._stored, collection, _refuse)
            finally:
                gallery.collection = collection  # from here on, the other thread may index it

    def _index_more(self, gallery: ServedGallery) -> None:
        assert gallery.collection
        if gallery.name not in self._steps:
            steps = index_in_steps(self._stored, gallery.collection, self._reporter(gallery))
            self._steps[gallery.name] = steps
        started, share_before = time.monotonic(), gallery.share_done
        with self._working_on(gallery, "Embedding pictures"):
            gallery.so_far = next(self._steps[gallery.name])
        if work := (gallery.share_done - share_before) * gallery.work:
            self._room.galleries.pace = (time.monotonic() - started) / work
        if gallery.index and gallery.collection:
            unreadable = gallery.index.collection.skipped[len(gallery.collection.skipped) :]
            for each in unreadable[:10]:
                log.warning("%s: Skipped %s: %s", gallery.name, each.id, each.reason)

    def _reporter(self, gallery: ServedGallery) -> Progress:
        def report(stage: str, done: int, total: int) -> None:
            gallery.status, gallery.share_done = f"{stage}: {done:,} of {total:,}", done / total
            self._room.announce()

        return report

    @contextlib.contextmanager
    def _working_on(self, gallery: ServedGallery, doing: str) -> Iterator[None]:
        """One gallery's failure stops nothing else."""
        gallery.status = doing
        try:
            yield
        except Exception as error:
            require_wanted()
            _log(error, gallery.name)
            gallery.failure = f"It could not be loaded. {SEE_THE_LOG}"
            gallery.collection = gallery.so_far = None
            self._steps.pop(gallery.name, None)
        gallery.status = WAITING
        self._room.announce()

    def _warm(self) -> None:
        room = self._room
        with room.surviving("Trying the example attacks"):
            room.examples.current(self._stored, room.galleries, threading.TIMEOUT_MAX)
        require_wanted()
        for index in room.galleries.indexes:
            with room.surviving(f"Embedding the prompts for {index.name}"):
                warm_quick(self._stored, index, room.materials)
        with room.surviving("Rendering the presets"):
            self._on_ready()
        for name in room.galleries.captioned():
            if ready := room.galleries[name].index:
                with room.surviving(f"Measuring recall on {name}"):  # each search shows it
                    quick_recall(self._stored, ready)

    def _speed_up(self) -> None:
        galleries = self._room.galleries

        def has_material() -> bool | None:
            return True if galleries.indexes or not galleries.activity else None

        with self._room.surviving("Building the fast path"):
            if self._fast and not self._stored.encoder.fast:
                self._room.wait_for(has_material, lambda _: None, math.inf)
                if galleries.indexes:
                    enable_fast_path(self._stored, galleries.indexes)


def prepare_now(room: Classroom, progress: Progress, wanted: Container[str] | None) -> None:
    """The model, and the `wanted` galleries whole, with nothing left for the background."""
    stored = room.load_model()
    room.embedders = VisitorEmbedders(stored)
    for gallery in room.galleries:
        if wanted is not None and gallery.name not in wanted:
            gallery.failure = "It was not loaded."
        elif not gallery.index:
            try:
                gallery.collection = load_collection(
                    gallery.recipe or find_recipe(gallery.argument)
                )
                if not holds_real_attacks(gallery.collection):
                    gallery.so_far = build_index(stored, gallery.collection, progress)
            except LabError as error:
                gallery.failure, gallery.collection = str(error), None
                log.warning("%s: %s", gallery.name, error)
    room.opened.set()
    room.settled.set()


def _refuse(stage: str, done: int, total: int) -> None:
    raise Stopped


def _log(error: Exception, what: str) -> None:
    """With a traceback, if it was not foreseen."""
    log.warning("%s: %s", what, error, exc_info=not isinstance(error, LabError))
