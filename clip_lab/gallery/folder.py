"""A folder of pictures -> items."""

import dataclasses
import functools
import os
from fnmatch import fnmatch
from pathlib import Path

from clip_lab.errors import LabError, PictureError
from clip_lab.files import OUTPUT_LIST, content_hashes
from clip_lab.gallery.descriptions import describe
from clip_lab.gallery.items import Collection, Item, Skipped
from clip_lab.gallery.layouts.folder import Folder
from clip_lab.gallery.matching import item_id, some, suffix
from clip_lab.gallery.recipes import SHARDS, Recipe
from clip_lab.gallery.rows import joined
from clip_lab.gallery.sampling import sampled
from clip_lab.progress import Progress, silent
from clip_lab.reading.pictures import SUFFIXES, Picture, file_key, open_picture

_SOURCES = frozenset({*SUFFIXES, *SHARDS})
_LINK = "It is a link that leaves the folder."
_CLUTTER = frozenset({"__macosx", "thumbs.db", "desktop.ini", "__pycache__", "@eadir"})
_UNSUPPORTED_PICTURES = frozenset(".svg .psd .dng .cr2 .cr3 .nef .arw .dcm .jxl .eps".split())


def load_folder(recipe: Recipe, progress: Progress = silent) -> Collection:
    """One that has shards and no loose picture is read as shards, and so is a single shard."""
    path = Path(recipe.path)
    if path.is_file() and suffix(path.name) in SHARDS:
        path, files, skipped = path.parent, [path.name], list[Skipped]()
    elif path.is_dir():
        files, skipped = _list_files(path, "", {path} if recipe.follow_links else None)
    else:
        raise LabError(f"There is no folder {path}.")
    if recipe.files:
        files = [it for it in files if fnmatch(it, recipe.files) or suffix(it) not in _SOURCES]
    kinds = set(map(suffix, files))
    if ".arrow" in kinds and kinds.isdisjoint(_SOURCES):
        raise LabError(
            f"{recipe.name} is a data set as save_to_disk writes it. In Python, give "
            "lab.gallery(datasets.load_from_disk(FOLDER)); for a command, save it with to_parquet."
        )
    if kinds.intersection(SHARDS) and kinds.isdisjoint(SUFFIXES):
        from clip_lab.gallery.shards import load_shards  # Arrow takes a while to import

        found = load_shards(recipe, path, files, progress)
    else:
        found = _load_pictures(Folder(recipe, files))
    links = sum(each.reason == _LINK for each in skipped)
    remedy = (
        f"{links:,} files here are links that leave the folder, and were not read. If you trust "
        'them, give the gallery as "FOLDER?follow_links=true", or set that in its recipe.'
    )
    if not found.items:
        left = [*found.skipped, *found.passed_over][:1]
        why = remedy if links else "".join(f"{each.id}: {each.reason}" for each in left)
        raise LabError(f"There are no pictures in {recipe.path}. {why}".strip())
    notes = [*found.notes, remedy] if links else found.notes
    return dataclasses.replace(found, skipped=[*skipped, *found.skipped], notes=notes)


def _load_pictures(folder: Folder) -> Collection:
    described, captions_from = describe(folder)
    skipped = [
        Skipped(item_id(name), "This format cannot be read; save it as JPEG or PNG.")
        for name in list(folder.passed_over)
        if suffix(name) in _UNSUPPORTED_PICTURES and folder.passed_over.pop(name)
    ]
    rows = []
    for name, key in content_hashes(folder.path, described, file_key).items():
        if isinstance(key, OSError):
            skipped.append(Skipped(item_id(name), f"The file cannot be read: {key.strerror}."))
            continue
        opener = functools.partial(open_unchanged, folder.path, name, key)
        rows += [
            Item(item_id(name), key, opener, it.captions, it.attributes, it.translations, it.where)
            for it in described[name]
        ]
    found = sampled(joined(folder.recipe, rows))
    if folder.recipe.id:
        folder.notes.append("In a folder, a picture's id is its path, so id= is not used.")
    passed_over = sorted(folder.passed_over.items())
    return dataclasses.replace(
        found,
        skipped=skipped,
        notes=[*folder.notes, *found.notes],
        passed_over=[Skipped(item_id(name), why) for name, why in passed_over],
        captions_from=some(captions_from),
        is_of_faces=folder.is_of_faces,
    )


def open_unchanged(folder: Path, name: str, key: str) -> Picture:
    picture = open_picture(folder / name, item_id(name))
    # Else the new picture's vector would be stored, for good, under the old one's key.
    if file_key(folder / name) != key:
        raise PictureError(f"{item_id(name)} changed after the gallery was opened; open it again.")
    return picture


def _list_files(
    folder: Path, inside: str, followed: set[Path] | None
) -> tuple[list[str], list[Skipped]]:
    """`followed` has the folders that links have led to, or is None if links may not leave."""
    files, skipped = [], []
    try:
        entries = sorted(os.scandir(folder / inside), key=lambda entry: entry.name)
    except OSError as error:
        return [], [Skipped(inside or ".", f"The folder cannot be read: {error.strerror}.")]
    if inside and any(entry.name == OUTPUT_LIST for entry in entries):
        return [], []  # a report or a staged Space that the lab itself wrote here
    for entry in entries:
        name = inside + entry.name
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _CLUTTER:
            continue
        target = Path(os.path.realpath(entry.path)) if entry.is_symlink() else None
        if target and followed is None and not target.is_relative_to(folder):
            skipped.append(Skipped(item_id(name), _LINK))
        elif target and not target.exists():
            skipped.append(Skipped(item_id(name), "It is a link to nothing."))
        elif entry.is_dir():
            seen = followed or {folder}
            if target and any(
                target.is_relative_to(it) or it.is_relative_to(target) for it in seen
            ):
                continue  # its files are read under their own names, or it would be a circle
            seen.update([target] if target else [])
            below, skipped_below = _list_files(folder, f"{name}/", followed)
            files += below
            skipped += skipped_below
        elif entry.is_file():
            files.append(name)
    return files, skipped
