"""The one step from a source's rows to a gallery's items. Identical pictures become one."""

import dataclasses
import itertools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clip_lab.errors import LabError
from clip_lab.gallery.cells import CaptionColumns, as_text, flattened, header_of
from clip_lab.gallery.items import Collection, Item
from clip_lab.gallery.labels import is_personal, unify
from clip_lab.gallery.matching import some
from clip_lab.gallery.recipes import Recipe
from clip_lab.reading.toml_file import suggestion

_ID_COLUMNS = ("image_id", "id", "key")


@dataclass(frozen=True)
class Columns:
    """Those that the user named. What is left out is found by itself."""

    captions: Sequence[Any] = ()
    attributes: Sequence[Any] | None = None
    id: str = ""

    @classmethod
    def of(cls, recipe: Recipe) -> "Columns":
        return cls([recipe.caption] if recipe.caption else [], recipe.attributes or None, recipe.id)


def table_to_collection(
    recipe: Recipe, pictures: Sequence[Item], records: Sequence[Mapping[Any, Any]], named: Columns
) -> Collection:
    """`pictures` have no captions or attributes yet. A record has the other cells of its row."""
    texts, id_column = list(map(header_of, named.captions)), header_of(named.id)
    wanted = None if named.attributes is None else list(map(header_of, named.attributes))
    table = [flattened(record, texts) for record in records]
    known = list(dict.fromkeys(name for cells in table for name in cells))
    if not id_column and wanted is None and all(each.id.isdecimal() for each in pictures):
        id_column = next((name for name in _ID_COLUMNS if name in known), "")  # before row numbers
    for name in wanted or ():
        if any(isinstance(cells.get(name), list) for cells in table):
            raise LabError(
                f"The column “{name}” holds lists, and an attribute needs one value a row."
            )
    for name in filter(None, [*texts, *(wanted or ()), id_column] if table else ()):
        if name not in known:
            raise LabError(f"There is no column “{name}”. {suggestion(name, known)}")
    captions = CaptionColumns.among(table, texts, but={id_column, *(wanted or ())} - {*texts})
    unwanted = {id_column} if wanted is None else set(known) - set(wanted)
    rows = []
    for number, (picture, cells) in enumerate(zip(pictures, table, strict=True), 1):
        try:
            about = captions.describe(cells, but=unwanted)
        except LabError as error:
            raise LabError(f"Row {number:,} ({picture.id}): {error}") from error
        name = (id_column and as_text(cells.get(id_column))) or picture.id
        rows.append(Item(name, picture.key, picture.open, **vars(about), where=f"Row {number:,}"))
    return dataclasses.replace(joined(recipe, rows), captions_from=str(captions))


def joined(recipe: Recipe, rows: Sequence[Item]) -> Collection:
    """An item for each distinct picture, under its first name and with all that its rows say.

    A row is what a source says of a picture in one place. It may say more in others.
    """
    spelled = unify([row.attributes for row in rows])
    by_picture: dict[str, list[Item]] = defaultdict(list)
    for row, attributes in zip(rows, spelled, strict=True):
        by_picture[row.key].append(dataclasses.replace(row, attributes=attributes))
    groups = list(by_picture.values())
    disputed = list(map(_disputed_columns, groups))
    dropped = _not_about_pictures(groups, disputed)
    names = _distinct([group[0].id for group in groups])
    items, other_names = [], dict[str, str]()
    for name, group, unknown in zip(names, groups, disputed, strict=True):
        items.append(_item(name, group, dropped | unknown))
        other_names |= {row.id: name for row in group[1:] if row.id != group[0].id}
    notes = [f"Left out, since they vary within a picture: {some(sorted(dropped))}."] * bool(
        dropped
    )
    if other_names:
        copies = some(f"{copy} is {name}" for copy, name in other_names.items())
        notes.append(f"Identical pictures count as one, with all their captions: {copies}.")
    if unlabelled := [name for name, it in zip(names, disputed, strict=True) if it - dropped]:
        notes.append(f"Copies with different labels, which are left out: {some(unlabelled)}.")
    return Collection(recipe, items, notes=notes, other_names=other_names)


def _item(name: str, rows: list[Item], left_out: set[str]) -> Item:
    captions: list[str] = []
    attributes: dict[str, str] = {}
    translations: dict[str, str] = {}
    for row in rows:
        if not set(row.captions) <= set(captions):  # else the row is a repeat
            captions += row.captions
        attributes |= {key: it for key, it in row.attributes.items() if key not in left_out}
        translations = {**row.translations, **translations}
    return dataclasses.replace(
        rows[0], id=name, captions=tuple(captions), attributes=attributes, translations=translations
    )


def _disputed_columns(rows: Sequence[Item]) -> set[str]:
    said = {cell for row in rows for cell in row.attributes.items()} if rows[1:] else ()
    return {
        column for column, values in Counter(column for column, _ in said).items() if values > 1
    }


def _not_about_pictures(groups: list[list[Item]], disputed: list[set[str]]) -> set[str]:
    """Columns about a row's caption or box: they vary under one name, or in most pictures."""
    often = Counter(column for columns in disputed for column in columns)
    found = {column for column, count in often.items() if count > len(groups) / 2}
    for group in itertools.compress(groups, disputed):
        said: dict[tuple[str, str], str] = {}
        for row in group:
            for column, value in row.attributes.items():
                if (earlier := said.setdefault((row.id, column), value)) == value:
                    continue
                if is_personal(column) or column == "age":
                    raise LabError(
                        f"{row.where}: {column} of {row.id} is “{value}” here, and “{earlier}” "
                        "in an earlier row."
                    )
                found.add(column)
    return found


def _distinct(names: Sequence[str]) -> list[str]:
    """A name that another picture has already gets a number."""
    taken, seen, distinct = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
