"""The seeded, balanced sample that a recipe can ask for."""

import dataclasses
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from clip_lab.errors import LabError
from clip_lab.gallery.cells import as_text
from clip_lab.gallery.items import Collection
from clip_lab.gallery.labels import column_name, label_key
from clip_lab.gallery.recipes import Recipe

log = logging.getLogger(__name__)


def sampled(collection: Collection) -> Collection:
    recipe = collection.recipe
    if recipe.split and recipe.source == "folder" and "split" in collection.columns:
        recipe = dataclasses.replace(recipe, keep={**recipe.keep, "split": [recipe.split]})
    if not (collection.items and (recipe.keep or recipe.balance or recipe.sample)):
        return collection
    return collection.only(np.array(_chosen(recipe, [it.attributes for it in collection.items])))


def _chosen(recipe: Recipe, rows: Sequence[Mapping[str, str]]) -> list[int]:
    """The numbers of the items that the recipe keeps, given each one's attributes."""
    columns = {name for row in rows for name in row}
    balance = [column_name(name) for name in recipe.balance]
    keep = {
        column_name(name): {label_key(as_text(value)) for value in values}
        for name, values in recipe.keep.items()
    }
    if unknown := [name for name in (*keep, *balance) if name not in columns]:
        raise LabError(f"{recipe.name} has no attribute “{unknown[0]}” to sample by.")
    cells = defaultdict(list)
    for number in np.random.RandomState(recipe.seed).permutation(len(rows)).tolist():
        row = rows[number]
        is_kept = all(label_key(row.get(name, "")) in values for name, values in keep.items())
        if is_kept and all(name in row for name in balance):
            cells[tuple(row[name] for name in balance)].append(number)
    if not cells:
        raise LabError(f"No row of {recipe.name} passes its split and keep settings.")
    each = max(1, (recipe.sample or len(rows)) // len(cells))
    rarest = min(cells, key=lambda cell: len(cells[cell]))
    if balance and len(cells[rarest]) < each:
        each = len(cells[rarest])
        log.warning(
            "%s: each group gets %d, all there are of “%s”.", recipe.name, each, " ".join(rarest)
        )
    return sorted(number for numbers in cells.values() for number in numbers[:each])
