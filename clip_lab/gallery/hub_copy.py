"""A Hub gallery's own copy in the cache, so that it opens again at once, with no network."""

import dataclasses
import functools
import json
import logging
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from clip_lab.files import cache_dir, digest, replacing
from clip_lab.gallery.items import Collection, Item, Skipped
from clip_lab.gallery.recipes import Recipe
from clip_lab.gallery.rows import joined
from clip_lab.reading.pictures import Picture, open_picture

log = logging.getLogger(__name__)

_VERSION = 2
_FIELDS = {"about": pa.string(), "content": pa.large_binary()}


def read_copy(recipe: Recipe) -> tuple[Collection, str] | None:
    """With the commit that it was made from. One of version 1 serves until the Hub is in reach."""
    try:
        table = pa.ipc.open_file(pa.memory_map(str(_path(recipe)))).read_all()
        head, rows = json.loads(table.schema.metadata[b"about"]), []
        for row, about in enumerate(map(json.loads, table["about"].to_pylist())):
            name, key, captions, *labels = about
            opener = functools.partial(_open, _path(recipe), row, name)
            rows.append(Item(name, key, opener, tuple(captions), *labels))
        found = joined(recipe, rows)
        other_names = {**found.other_names, **head.get("other_names", {})}
        skipped = [Skipped(*each) for each in head["skipped"]]
        commit = head["commit"] if head.get("version") == _VERSION else "outdated"
        return dataclasses.replace(found, skipped=skipped, other_names=other_names), commit
    except (OSError, pa.ArrowException, ValueError, KeyError, TypeError):
        return None


def write_copy(collection: Collection, contents: Iterable[bytes], commit: str) -> None:
    head = {"version": _VERSION, "commit": commit, "other_names": collection.other_names}
    head["skipped"] = [dataclasses.astuple(each) for each in collection.skipped]
    schema = pa.schema(_FIELDS, {"about": json.dumps(head)})
    try:
        with (
            replacing(_path(collection.recipe)) as partial,
            pa.ipc.new_file(str(partial), schema) as writer,
        ):
            for item, content in zip(collection.items, contents, strict=True):
                about = [item.id, item.key, item.captions, item.attributes, item.translations]
                writer.write_batch(pa.record_batch([[json.dumps(about)], [content]], schema=schema))
    except OSError as error:
        log.warning("Cannot keep a copy of %s (%s).", collection.recipe.name, error)


def _path(recipe: Recipe) -> Path:
    which = dataclasses.replace(recipe, name="", title="", credit="", licence="", labels="")
    return cache_dir() / "hub-v1" / f"{digest(which.to_toml())}.arrow"


def _open(path: Path, row: int, name: str) -> Picture:
    with pa.memory_map(str(path)) as file:
        content = pa.ipc.open_file(file).get_batch(row)["content"][0].as_py()
    return open_picture(content, name)
