"""One request's way to the model, the galleries and the student's own work."""

import dataclasses
import functools
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import TypeVar

from clip_lab.attacks.examples import AttackPreset, canvas
from clip_lab.classroom.galleries import OWN_GALLERY
from clip_lab.classroom.games import Game
from clip_lab.classroom.materials import Materials
from clip_lab.classroom.preparation import prepare_now
from clip_lab.classroom.room import Classroom
from clip_lab.classroom.work import GALLERY_TAB, UPLOAD, Work
from clip_lab.errors import LabError, NotReady
from clip_lab.gallery.index import Index, build_index
from clip_lab.model.embedder import Embedder
from clip_lab.model.visitors import VisitorEmbedders
from clip_lab.progress import Progress
from clip_lab.reading.pictures import Picture, open_picture

T = TypeVar("T")
_shared_canvas = functools.lru_cache(4)(canvas)  # a whole room writes on one picture


@dataclass(frozen=True)
class Access:
    room: Classroom
    progress: Progress
    patience: float  # seconds to wait for something that is still being prepared
    work: Work = field(default_factory=Work)
    # What is asked, kept or scored is float32, and waits for the galleries that it is meant for.
    is_for_the_record: bool = False
    game: Game | None = (
        None  # that is being played, so that a try gets no more than its score needs
    )

    @property
    def model(self) -> Embedder:
        is_exact = self.is_for_the_record or self.game  # then sending a try takes no second pass
        return self.exact_model if is_exact else self._embedders.fast(self.work.owner)

    @property
    def exact_model(self) -> Embedder:
        return self._embedders.exact(self.work.owner)

    def for_the_record(self) -> "Access":
        return dataclasses.replace(self, is_for_the_record=True)

    def without_work(self) -> "Access":
        """A public view cannot show what it never sees."""
        return dataclasses.replace(self, work=Work())

    def index(self, name: str, partial: bool = False) -> Index:
        """A gallery that this visitor may search and browse. A `partial` one may be unfinished."""
        if name == OWN_GALLERY:
            model = self.model  # first, so that no photo is sent to a lab that cannot use it
            return build_index(model, self.work.gallery(), self.progress)
        index = self.served_index(name, partial)
        if not index.collection.open_to_visitors:
            raise LabError(f"{name} shows real people, so it is for the probe only.")
        return index

    def served_index(self, name: str, partial: bool = False) -> Index:
        gallery = self.room.galleries[name]

        def ready() -> Index | None:
            if gallery.failure:
                raise LabError(f"{name} is not available. {gallery.failure}")
            if not (gallery.is_pending or gallery.index):
                raise LabError(f"{name} holds real attacks; it is used in the Attack tab only.")
            found = gallery.so_far if partial and not self.is_for_the_record else gallery.index
            if not found and self.patience:
                gallery.want()
            return found

        return self._wait_for(ready)

    def index_at_hand(self, name: str) -> Index | None:
        """As much of a served gallery as there is, with no waiting and no complaint."""
        galleries = self.room.galleries
        return galleries[name].so_far if name in galleries.searchable() else None

    def size_of(self, name: str) -> int:
        """How many pictures a gallery has, or will have; 0 if that is not known."""
        if name == OWN_GALLERY:
            return len(self.work.added_in(GALLERY_TAB))
        return next((each.size for each in self.room.galleries if each.name == name), 0)

    def first_ready(self, names: Callable[[], list[str]], kind: str) -> str:
        """The most preferred of `names()` that is wholly indexed, waiting only if none is."""
        galleries = self.room.galleries

        def ready() -> Index | None:
            is_pending = bool(galleries.activity)  # first: the last one may finish in between
            choose = galleries.best if self.is_for_the_record else galleries.first_ready
            index = choose(names())
            if not (index or is_pending or self.room.model_failure):
                raise LabError(f"This lab has no gallery {kind}.")
            if not index and self.patience and (fitting := [galleries[it] for it in names()]):
                quickest = min(fitting, key=lambda each: each.work_left)
                (fitting[0] if self.is_for_the_record else quickest).want()
            return index

        return self._wait_for(ready).name

    def default_gallery(self) -> str:
        """The first that can be searched. A folder is waited for, since it goes first."""
        galleries = self.room.galleries
        if self.is_for_the_record:
            return self.first_ready(galleries.searchable, "to search")

        def ready() -> str | None:
            is_pending, searchable = bool(galleries.activity), galleries.searchable()
            for each in galleries:
                if each.name in searchable and (each.is_useful or (each.is_folder and each.so_far)):
                    return each.name
                may_be_searchable = each.name in searchable or not each.collection
                if each.is_folder and each.is_pending and may_be_searchable:
                    return None
            if not (is_pending or self.room.model_failure):
                raise LabError("This lab has no gallery to search.")
            return next((name for name in searchable if galleries[name].so_far), None)

        return self._wait_for(ready)

    def with_own(self, galleries: list[str]) -> list[str]:
        return galleries + ([OWN_GALLERY] if self.work.added_in(GALLERY_TAB) else [])

    def position(self, index: Index, picture: str) -> int:
        if index.awaited and index.collection.find(picture) is None:
            whole = self.room.galleries[index.name].collection
            if whole and whole.find(picture) is not None:
                raise NotReady(f"Not ready yet ({self.room.activity}).")
        return index.position(picture)

    def picture(self, gallery: str, picture: str, upload: str) -> Picture:
        if picture != UPLOAD:
            index = self.index(gallery, partial=True)
            item = index.items[self.position(index, picture)]
            return canvas(item) if item.private else _shared_canvas(item).copy()
        if not (file := self.work.file(upload)):
            raise LabError(
                "A photo stays in the browser where it was added. "
                "Upload the picture again, or one of your own."
            )
        return open_picture(file)

    def on_second_model(self, index: Index) -> tuple[Embedder, Index]:
        return self.room.second_model.on(index, self.work.owner, self.progress)

    def attack_examples(self) -> list[AttackPreset]:
        examples, galleries = self.room.examples, self.room.galleries
        dataclasses.replace(self, is_for_the_record=False).default_gallery()
        self._wait_for(lambda: self.room.opened.is_set() or None)
        if self.is_for_the_record:
            self._wait_for(lambda: examples.have_their_galleries(galleries) or None)
        self.progress("Trying the example attacks", 0, 0)
        stored = self._embedders.stored
        return examples.current(stored, galleries, self.patience, self.is_for_the_record)

    def await_writing_probe(self) -> None:
        self.room.fit_writing_probe(self.progress, self.patience)

    @property
    def _embedders(self) -> VisitorEmbedders:
        return self._wait_for(lambda: self.room.embedders)

    def _wait_for(self, get: Callable[[], T | None]) -> T:
        return self.room.wait_for(get, lambda doing: self.progress(doing, 0, 0), self.patience)


def access_now(
    materials: Materials, progress: Progress, wanted: Container[str] | None = None
) -> Access:
    """For a command that needs views and no server. With no `wanted` galleries, all are loaded."""
    room = Classroom(materials)
    prepare_now(room, progress, wanted)
    return Access(room, progress, patience=1.0)
