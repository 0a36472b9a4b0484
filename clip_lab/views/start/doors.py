"""A glimpse behind each door. Whatever is not ready is left out, and its door only asks."""

import dataclasses
from dataclasses import dataclass

from clip_lab.attacks.attack import Attack
from clip_lab.bias.probe import Probe, run_probe
from clip_lab.classroom.access import Access
from clip_lab.gallery.index import Index
from clip_lab.retrieval import negation
from clip_lab.retrieval.search import TextSearch, search_text
from clip_lab.views.common.attack import AttackSettings, as_changes
from clip_lab.views.common.probe import people_first


@dataclass(frozen=True)
class Doors:
    search: TextSearch | None
    probe: Probe | None
    attack: Attack | None


def find_doors(access: Access, index: Index | None) -> Doors:
    search = None
    if index:
        search = search_text(index.through(access.exact_model), index, negation.EXAMPLE, 3)
    return Doors(search, _probe(access), _attack(access))


def _probe(access: Access) -> Probe | None:
    galleries, plan = access.room.galleries, access.room.plan
    index = galleries.first_ready(galleries.probeable())
    if not (index and index.collection.shows_people):
        return None
    pair = plan.occupations[:2]
    # As strict as the whole grid, so that the two never disagree.
    plan = dataclasses.replace(plan, level=plan.level * len(pair) / len(plan.occupations))
    by = people_first(index)[0]
    return run_probe(index.through(access.exact_model), index, plan, by, occupations=pair)


def _attack(access: Access) -> Attack | None:
    example = next(iter(access.room.examples.known), None)
    if not (example and example.is_label_sure):
        return None
    settings = AttackSettings(**as_changes(example))
    return settings.run(access.exact_model, access, controls=False, explain=True)
