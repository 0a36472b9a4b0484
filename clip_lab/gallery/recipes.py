"""A recipe says where a gallery comes from and whom to credit. See docs/galleries.md."""

import dataclasses
import difflib
import functools
import logging
import urllib.parse
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from clip_lab import limits
from clip_lab.errors import LabError, first_line
from clip_lab.files import GALLERIES, user_path
from clip_lab.reading.toml_file import Section, checked_path

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
SOURCES = ("folder", "hub", "stamps", "emoji", "people", "labels")
SHARDS = (".tar", ".parquet")
DEFAULTS = ("flickr", "objects", "emoji", "faces", "people", "scam")  # in order of preference


@dataclass(frozen=True)
class Recipe:
    name: str
    source: str = "folder"
    title: str = ""
    credit: str = ""
    licence: str = ""
    path: str = ""
    table: str = ""  # the one file of a folder to read; `image` and `caption` name its columns
    follow_links: bool = False
    # A Hub data set, and the names of its columns
    repo: str = ""
    revision: str = ""
    config: str = ""
    files: str = ""
    split: str = ""
    image: str = "image"
    caption: str = ""
    id: str = ""
    attributes: list[str] = field(default_factory=list)
    # A seeded sample: rows that pass `keep`, equally many for each combination of `balance`
    keep: dict[str, list[str]] = field(default_factory=dict)
    balance: list[str] = field(default_factory=list)
    sample: int = 0
    seed: int = 0
    # For the probe
    probe_only: bool | None = None
    labels: str = ""  # who made the attributes
    matched: bool = False  # drawings in sets that differ in one attribute
    # How the user named it, for the commands that reproduce a result
    argument: str = ""

    def to_toml(self) -> str:
        plain = Recipe("")
        changed = {
            name: value
            for name, value in dataclasses.asdict(self).items()
            if name != "argument" and value != getattr(plain, name)
        }
        return tomlkit.dumps({"version": FORMAT_VERSION, **changed})


def built_in_names() -> list[str]:
    return sorted(path.stem for path in GALLERIES.glob("*.toml"))


def find_recipe(gallery: str | Path) -> Recipe:
    """A built-in name, a recipe file, a folder or `hf:OWNER/NAME`. The last two take `?key=…`."""
    try:
        return _find(gallery)
    except (OSError, ValueError, RuntimeError) as error:  # too long, a null, or a loop of links
        cause = getattr(error, "strerror", None) or first_line(error)
        raise LabError(f"The path of the gallery “{gallery!s:.200}” is bad: {cause}.") from error


def _find(gallery: str | Path) -> Recipe:
    path = user_path(gallery)
    if gallery in built_in_names():
        recipe = _read(GALLERIES / f"{gallery}.toml")
        if path.is_dir():
            log.warning("Using the built-in %s; for your own folder, write ./%s", gallery, gallery)
    elif str(gallery).startswith("hf:"):
        recipe = _from_hub_address(str(gallery))
    elif gallery and path.is_dir():
        recipe = Recipe(path.resolve().name, path=str(path.resolve()))
    elif path.is_file() and path.suffix.lower() in SHARDS:
        recipe = Recipe(path.stem, path=str(path.resolve()))
    elif path.is_file() and path.suffix.lower() == ".toml":
        recipe = _read(path)
    elif "?" in str(gallery) and (place := user_path(str(gallery).partition("?")[0])).exists():
        fields = {"name": place.resolve().stem, "path": str(place.resolve())}
        recipe = _checked(fields | _settings_in(str(gallery)), str(gallery))
    else:
        raise LabError(
            f"There is no gallery “{gallery}”. Use a folder of pictures, a .toml recipe, "
            f"hf:OWNER/NAME, or one of: {', '.join(built_in_names())}."
        )
    return dataclasses.replace(recipe, argument=str(gallery))


def _read(path: Path) -> Recipe:
    file = Section.read(path)
    file.require_version(FORMAT_VERSION)
    fields = {name: value for name, value in file.values.items() if name != "version"}
    for key in filter(fields.get, ("path", "table", "files")):
        fields[key] = file.get(key, functools.partial(checked_path, what=key))
    source = "hub" if "repo" in fields else "folder"
    recipe = _checked({"name": path.stem, "source": source} | fields, path.name)
    if recipe.source in ("folder", "stamps", "labels"):
        folder = path.parent / user_path(recipe.path)
        return dataclasses.replace(recipe, path=str(folder.resolve()))
    return recipe


def _from_hub_address(address: str) -> Recipe:
    repo = address.removeprefix("hf:").partition("?")[0]
    fields: dict[str, Any] = {"name": repo.rpartition("/")[2], "source": "hub", "repo": repo}
    fields["credit"] = f"{repo} on Hugging Face"
    return _checked(fields | _settings_in(address), address)


def _settings_in(address: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in urllib.parse.parse_qsl(address.partition("?")[2]):
        if name in ("attributes", "balance"):
            fields[name] = value.split(",")
        elif name in ("sample", "seed"):
            fields[name] = limits.checked_count(value, name, least=0)
        else:
            fields[name] = {"true": True, "false": False}.get(value, value)
    return fields


def _checked(fields: dict[str, Any], where: str) -> Recipe:
    examples = dataclasses.asdict(Recipe("", probe_only=False))
    del examples["argument"]
    kinds = {str: "text", int: "a whole number", bool: "true or false", list: "a list of names"}
    for name, value in fields.items():
        if name not in examples:
            close = difflib.get_close_matches(name[:100], examples, 1) or list(examples)
            raise LabError(f"{where}: there is no setting “{name}”. Try: {', '.join(close)}.")
        kind = type(examples[name])
        if not _is_valid(value, kind):
            raise LabError(f"{where}: {name} must be {kinds.get(kind, 'a table')}, not {value!r}.")
    recipe = Recipe(**fields)
    limits.checked_choice(recipe.source, f"source, in {where}, called", SOURCES)
    if not all(isinstance(values, list) for values in recipe.keep.values()):
        raise LabError(f'{where}: each entry of keep must be a list, such as age = ["20-29"].')
    if recipe.source == "hub" and not recipe.repo:
        raise LabError(f"{where}: a Hub gallery needs a repo, such as OWNER/NAME.")
    return recipe


def _is_valid(value: Any, kind: type) -> bool:
    if isinstance(value, list) and not all(isinstance(each, str) for each in value):
        return False
    return type(value) is kind and (not isinstance(value, int) or 0 <= value < 2**32)
