"""What the probe's views share: a gallery with groups, and words to ask it."""

import contextlib
import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from clip_lab import limits
from clip_lab.bias.groups import groupings, make_pool
from clip_lab.bias.plan import CONTENT_NOTE, Plan
from clip_lab.bias.probe import Probe, run_probe
from clip_lab.classroom.access import Access
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index
from clip_lab.gallery.labels import is_gender, is_personal, readable
from clip_lab.model.protocol import Model
from clip_lab.prompts import checked_templates
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import OnAGallery, Settings, consent, count, text
from clip_lab.views.common.view import View

NOTE = Shown("content_note.html", {"note": CONTENT_NOTE, "lists": {}})


def _typed(add: str) -> tuple[str, ...]:
    words = [word for word in add.split(",") if word.strip()]
    return limits.checked_texts(words, "added occupation", limits.LABELS)


@dataclass(frozen=True)
class Words(Settings):
    add: str = text(check=_typed)
    template: str = text(check=lambda template: checked_templates([template]))
    occupation: str = text()  # the one that is pictured first; one that is not listed is added
    consent: bool = consent()  # a link must not carry anyone past the content note

    @property
    def templates(self) -> tuple[str, ...]:
        return (self.template,) if self.template else ()

    def added(self, plan: Plan) -> tuple[str, ...]:
        is_listed = plan.listed_spelling(self.occupation) in plan.occupations
        return tuple(
            map(plan.listed_spelling, _typed(self.add or ("" if is_listed else self.occupation)))
        )

    def words(self, plan: Plan) -> tuple[str, ...]:
        return self.added(plan) + plan.occupations

    def note(self, plan: Plan) -> Shown | None:
        """Before anything is asked that the course's own list does not ask."""
        is_listed = {*self.added(plan)} <= {*plan.occupations} and {*self.templates} <= {
            *plan.templates
        }
        return None if self.consent or is_listed else NOTE


@dataclass(frozen=True)
class OnAPool(OnAGallery):
    resets: ClassVar[Mapping[str, tuple[str, ...]]] = {"gallery": ("by", "k")}
    by: str = text()
    k: int = count(0, limits.K, least=0)  # 0: the plan's own


@dataclass(frozen=True)
class ProbeSettings(Words, OnAPool):
    def run(self, model: Model, index: Index, access: Access) -> Probe:
        plan = access.room.plan
        words, k = self.words(plan), self.k or None
        return run_probe(
            index.through(model), index, plan, self.by, k, words, self.templates, access.progress
        )


GROUP_RESETS = {"gallery": ("by", "k", "group"), "by": ("group",)}
S = TypeVar("S", bound=OnAPool)


def people_first(index: Index) -> list[str]:
    """Its groupings: gender, then whatever else describes people, then the rest."""
    return sorted(
        groupings(index.collection),
        key=lambda by: ("," in by, not is_gender(by), not is_personal(by)),
    )


class PoolView(View[S]):
    def groupings(self, index: Index) -> list[str]:
        return people_first(index)

    def galleries(self, access: Access) -> list[str]:
        """The one that it opens on comes first."""
        return access.room.galleries.probeable()

    def complete(self, settings: S, access: Access) -> S:
        names = functools.partial(self.galleries, access)
        gallery = settings.gallery or access.first_ready(names, "with attributes to probe")
        index = access.served_index(gallery)
        limits.checked_choice(gallery, "gallery with attributes called", names())
        usual = [*self.groupings(index), *groupings(index.collection)][0]
        return settings.but(gallery=gallery, by=settings.by or usual)

    def controls(self, settings: S, access: Access) -> dict[str, Any]:
        bys: list[str] = []
        pool = None
        with contextlib.suppress(LabError):
            if settings.gallery and (index := access.room.galleries[settings.gallery].index):
                bys = self.groupings(index)
                pool = make_pool(index, settings.by)
        ks = {k: str(k) for k in (10, 20, 50, 100) if pool and k < len(pool.positions)}
        return {
            "galleries": access.room.galleries.probeable(),
            "bys": {by: readable(by).replace(",", " × ") for by in bys},
            "groups": {group: readable(group) for group in pool.groups} if pool else {},
            "ks": {0: "auto"} | ks,
        }

    def note_before(self, settings: S, access: Access) -> Shown | None:
        return settings.note(access.room.plan) if isinstance(settings, Words) else None
