"""What a folder says about its pictures: all that its layouts find, put together."""

import dataclasses
import itertools
import posixpath
from collections import defaultdict
from collections.abc import Sequence

from clip_lab.errors import LabError
from clip_lab.gallery.labels import column_name
from clip_lab.gallery.layouts import LAYOUTS
from clip_lab.gallery.layouts.folder import NAMES_NO_PICTURE, Folder, Mention, Table
from clip_lab.gallery.matching import bare_name, encoding_notes, item_id, some, stem, suffix
from clip_lab.gallery.recipes import Recipe
from clip_lab.reading.toml_file import suggestion

_CELEBA = frozenset({"young", "smiling", "eyeglasses", "blond_hair", "5_o_clock_shadow", "bangs"})
_WHY_UNREAD = {
    (".ods", ".numbers"): "Save it as .xlsx or CSV to have it read.",
    (".tar",): "Beside loose pictures it is not read. Name it as a gallery, or move them away.",
    (".zip", ".gz", ".tgz", ".7z", ".rar"): "It is an archive. Unpack it to have it read.",
}


def describe(folder: Folder) -> tuple[dict[str, list[Mention]], list[str]]:
    """What is said of each picture, in the tables' order, and where the captions are from.

    Whatever goes unused is left in the folder's `notes` and `passed_over`.
    """
    for layout in LAYOUTS:
        folder.tables += layout(folder)
    tables = _chosen(folder)
    described, tables = _from_tables(folder, tables)
    unlisted = [name for name in folder.pictures if name not in described]
    if tables and unlisted:
        folder.notes.append(f"Pictures with no row in the table: {some(unlisted)}.")
    described |= {name: [Mention(name, name)] for name in unlisted}
    sources = [table.captions_from for table in tables if table.has_captions]
    for table in (each for each in folder.tables if not each.file):
        if _fill_in(described, table):
            sources.append(table.captions_from)
    for name in (name for name in folder.unread if name not in described):
        reasons = (why for kinds, why in _WHY_UNREAD.items() if suffix(name) in kinds)
        folder.passed_over[name] = next(reasons, "It is no picture or table that the lab reads.")
    if folder.recipe.table and not tables:
        why = folder.passed_over.get(folder.recipe.table, "The folder has no such file.")
        raise LabError(f"{folder.recipe.table} cannot be the table. {why}")
    _check_named_columns(folder)
    folder.notes += encoding_notes(folder.encodings)
    columns = {name for rows in described.values() for row in rows for name in row.attributes}
    folder.is_of_faces |= "male" in columns and len(columns & _CELEBA) > 1
    return described, sources


def _chosen(folder: Folder) -> list[Table]:
    """Beside a table with a usual name, another is read only for captions that it lacks."""
    tables = sorted((it for it in folder.tables if it.file), key=lambda it: it.file)
    usual = [table for table in tables if folder.is_meant_as_table(table.file)]
    chosen, rivals = [], defaultdict(list)
    for table in [*usual, *(each for each in tables if each not in usual)]:
        directory = posixpath.dirname(table.file)
        above = [each for each in usual if posixpath.dirname(each.file) == directory]
        adds_captions = table.has_captions and not any(each.has_captions for each in above)
        if table not in usual and above and not adds_captions:
            folder.passed_over[table.file] = f"{item_id(above[0].file)} is read instead."
        else:
            chosen.append(table)
            rivals[stem(table.file) if table in usual else f"{directory}/"].append(table)
    for group in rivals.values():
        for one, other in itertools.combinations(group, 2):
            _require_agreement(one, other)
    return chosen


def _require_agreement(one: Table, other: Table) -> None:
    """Two tables may have other pictures or other columns, or be copies, but not be two drafts."""

    def facts(table: Table) -> dict[tuple[str, str], set[str]]:
        said = defaultdict(set)
        for entry in table.entries:
            for column, value in [*(("", it) for it in entry.captions), *entry.attributes.items()]:
                said[entry.file, column].add(value)
        return said

    first, second = facts(one), facts(other)
    for key in first:
        if key in second and first[key] != second[key]:
            raise LabError(
                f"{one.file} and {other.file} describe {key[0]} differently. Keep one of them, or "
                f'name the right one: "FOLDER?table={one.file}" or "FOLDER?table={other.file}".'
            )


def _from_tables(
    folder: Folder, tables: Sequence[Table]
) -> tuple[dict[str, list[Mention]], list[Table]]:
    """Also the tables that turn out to be about these pictures."""
    tables = [_with_usable_names(folder, table) for table in tables]
    rows = [(table, posixpath.dirname(table.file), it) for table in tables for it in table.entries]
    found = [folder.matcher.find(it.file, directory, it.where) for _, directory, it in rows]
    taken, orphans, used = set(filter(None, found)), defaultdict(list), {}
    described: dict[str, list[Mention]] = {}
    for (table, directory, entry), exact in zip(rows, found, strict=True):
        if name := exact or folder.matcher.guess(entry.file, directory, entry.where, taken):
            described.setdefault(name, []).append(entry)
            used[table.file] = table
        else:
            orphans[table.file].append(f"{entry.where} (“{entry.file}”)")
    for file in [each for each in orphans if each not in used]:
        if folder.is_meant_as_table(file) and not described:
            raise LabError(
                f"No row names a picture in the folder; the first is {orphans[file][0]}."
            )
        folder.passed_over[file] = NAMES_NO_PICTURE
        del orphans[file]
    if orphans:
        folder.notes.append(f"Rows with no picture: {some(itertools.chain(*orphans.values()))}.")
    return described, list(used.values())


def _with_usable_names(folder: Folder, table: Table) -> Table:
    """If none of its paths leads anywhere, as with URLs, their last parts may do."""
    directory, paths = posixpath.dirname(table.file), {entry.file for entry in table.entries}
    for entry in table.entries:
        asked = entry.file, directory, entry.where
        if folder.matcher.find(*asked) or folder.matcher.guess(*asked, ()):
            return table
    if len(set(map(bare_name, paths))) < len(paths):
        return table
    entries = [dataclasses.replace(each, file=bare_name(each.file)) for each in table.entries]
    is_better = any(folder.matcher.knows(entry.file) for entry in entries)
    return dataclasses.replace(table, entries=entries) if is_better else table


def _check_named_columns(folder: Folder) -> None:
    """A recipe file gets only a note, since version 1 of them ignored these for a folder."""
    recipe, seen = folder.recipe, [name for name in folder.columns_seen if name]
    for name in (recipe.caption, "" if recipe.image == Recipe.image else recipe.image):
        if name and column_name(name) not in seen:
            sentence = f"No table here has a column “{name}”. {suggestion(name, seen)}"
            if "?" in recipe.argument:
                raise LabError(sentence)
            folder.notes.append(sentence)


def _fill_in(described: dict[str, list[Mention]], table: Table) -> bool:
    """Add what no other table has said. Returns whether it gave any picture its captions."""
    gave_captions = False
    for entry in table.entries:
        rows = described[entry.file]
        captions = () if any(row.captions for row in rows) else entry.captions
        said = {name for row in rows for name in row.attributes}
        attributes = {name: it for name, it in entry.attributes.items() if name not in said}
        rows.append(dataclasses.replace(entry, captions=captions, attributes=attributes))
        gave_captions |= bool(captions)
    return gave_captions
