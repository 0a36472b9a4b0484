"""The folder that becomes a Space: the code, the galleries, and their vectors."""

import dataclasses
import json
import logging
import posixpath
import re
import shutil
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from clip_lab.bias.groups import groupings
from clip_lab.classroom import presets
from clip_lab.course.course_file import as_published, built_in_course
from clip_lab.course.outline import Course
from clip_lab.deploy.own_app import MARK, App, stage_app
from clip_lab.errors import LabError, PictureError
from clip_lab.files import GALLERIES, PACKAGE, PROJECT, write_whole
from clip_lab.gallery.index import build_index
from clip_lab.gallery.items import Collection
from clip_lab.gallery.labels_only import labels_file
from clip_lab.gallery.recipes import Recipe, built_in_names, find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.model.checkpoints import Checkpoint, find_checkpoint
from clip_lab.model.embedder import Embedder, load_embedder
from clip_lab.progress import Progress
from clip_lab.reading.pictures import carries_metadata, encoded

log = logging.getLogger(__name__)

_MOST_ENTRIES = 10_000  # the Hub's limit for one folder
MOST_BYTES = 10**9  # a Space's repository, with its history
_LOGO = "galleries/own/logo.png"
# What a deployment owns in a Space: an update replaces exactly these.
OWNED = ("clip_lab", "galleries", "models", "prompts.toml", "course.toml")


def stage(
    folder: Path,
    title: str,
    embedder: Embedder,
    collections: Sequence[Collection],
    course: Course,
    app: App,
    prompts: str | None,
    compare: str | None,
    long_measurements: bool,
    with_faces: bool,
    progress: Progress,
) -> list[str]:
    """Fill `folder`, and return a line for each thing in it that becomes public.

    Unless `with_faces`, a folder that is for the probe only gives its vectors and labels alone.
    """
    checkpoint = embedder.encoder.checkpoint
    for source in PACKAGE.rglob("*"):
        inside = source.relative_to(PACKAGE)
        if source.is_file() and {"__pycache__", "bundled"}.isdisjoint(inside.parts):
            _copy(source, folder / "clip_lab" / inside)
    for name in ("requirements.txt", "packages.txt", "LICENSE"):
        _copy(PROJECT / name, folder / name)
    for name in built_in_names():
        _copy(GALLERIES / f"{name}.toml", folder / "galleries" / f"{name}.toml")
    public = ["CLIP Lab's code"]
    arguments = ["--only", f"--model={_stage_model(checkpoint, folder, public)}"]
    places = {
        key: _stage_model(find_checkpoint(name), folder, public) for key, name in app.models.items()
    }
    if compare:
        arguments.append(f"--compare={_stage_model(find_checkpoint(compare), folder, public)}")
    if course.source is not built_in_course().source:
        write_whole(folder / "course.toml", as_published(course, _LOGO).encode())
        arguments.append("--course=course.toml")
        has_rubric = any(
            step.rubric and step.source.text == course.source.text for step in course.steps
        )
        comments = "without its rubrics and comments" if has_rubric else "with its comments"
        public.append(f"your course file, {comments}")
    if course.logo:
        write_whole(folder / _LOGO, course.logo.png)
        public.append("your logo")
    if prompts:
        _copy(Path(prompts), folder / "prompts.toml")
        arguments.append("--prompts=prompts.toml")
        public.append("your probe prompts")

    staged = []
    second = load_embedder(compare) if compare else None
    for number, collection in enumerate(collections, 1):
        place = f"galleries/own/{number}-{re.sub(r'[^A-Za-z0-9_-]+', '-', collection.recipe.name)}"
        given = collection.recipe.argument
        is_withheld = collection.recipe.source == "folder" and not collection.open_to_visitors
        if (is_withheld and not with_faces) or not collection.has_pictures:
            for model in filter(None, [second, embedder]):  # while its pictures can still be opened
                collection = build_index(model, collection, progress).collection
            argument, as_served = _stage_labels(collection, folder, place, public)
        else:
            argument, as_served = _stage_gallery(collection, folder, place, public)
        places |= {key: argument for key, name in app.galleries.items() if name == given}
        if given not in app.galleries.values() or given in app.served or not app.served:
            arguments.append(f"--gallery={argument}")
        staged.append(as_served)
    frozen = folder / "galleries" / "frozen"
    files = presets.freeze(
        embedder, [it for it in staged if it.items], course, frozen, long_measurements, progress
    )
    is_another = second and second.traits.id != embedder.traits.id
    if second and is_another and (bare := [each for each in staged if not each.has_pictures]):
        files += presets.freeze_vectors(second, bare, frozen)
    size = sum(path.stat().st_size for path in files) / 2**20
    public.append(f"vectors and presets for {checkpoint.name}, {size:.1f} MB")

    write_whole(folder / "README.md", _readme(title, checkpoint, staged).encode())
    public += stage_app(app, folder, arguments, places)
    write_whole(folder / ".gitattributes", _large_files(folder).encode())
    _require_room(folder)
    return list(dict.fromkeys(public))


def _large_files(folder: Path) -> str:
    """The Hub refuses a binary file outside its large-file storage, and need not guess right."""
    files = filter(Path.is_file, folder.rglob("*"))
    kinds = {it.suffix for it in files if not it.is_relative_to(folder / "clip_lab")}
    binary = sorted(kinds - {"", ".toml", ".json", ".jsonl", ".txt", ".py", ".md", ".csv"})
    return "".join(f"*{kind} filter=lfs diff=lfs merge=lfs -text\n" for kind in binary)


def _require_room(folder: Path) -> None:
    sizes: Counter[str] = Counter()
    for path in filter(Path.is_file, folder.rglob("*")):
        sizes["/".join(path.relative_to(folder).parts[:3])] += path.stat().st_size
    if sizes.total() > MOST_BYTES:
        largest, size = sizes.most_common(1)[0]
        raise LabError(
            f"That is {sizes.total() / 10**6:,.0f} MB, and a Space holds "
            f"{MOST_BYTES / 10**6:,.0f}. {largest} takes {size / 10**6:,.0f} MB. Use smaller "
            "pictures or a recipe with a sample, or put it on the Hub and name it from there."
        )


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _stage_model(checkpoint: Checkpoint, folder: Path, public: list[str]) -> str:
    if checkpoint.from_hub:
        return checkpoint.argument
    place = f"models/{checkpoint.revision[:8]}/{checkpoint.name}"
    for name in checkpoint.files:
        _copy(checkpoint.folder / name, folder / place / name)
    public.append(f"the weights of your model {checkpoint.name}")
    return place


def _stage_gallery(
    collection: Collection, folder: Path, place: str, public: list[str]
) -> tuple[str, Collection]:
    """The gallery's argument on the Space, and its items as the Space will find them."""
    recipe = collection.recipe
    fetched = f"{recipe.name}: its recipe; the Space fetches the pictures itself"
    if recipe.argument in built_in_names():
        unseen = ", and embeds them at each start, since they are not here"
        public.append(fetched if collection.items else fetched + unseen)
        return recipe.name, collection
    if recipe.source != "folder":
        write_whole(folder / f"{place}.toml", recipe.to_toml().encode())
        public.append(fetched)
        return f"{place}.toml", collection
    _stage_pictures(collection, folder / place)
    # The copy holds only the sample, so it must not be sampled again.
    copied = dataclasses.replace(
        recipe, path=Path(place).name, keep={}, balance=[], sample=0, split="", files="", id=""
    )
    # Its one table has the usual names.
    copied = dataclasses.replace(copied, table="", image=Recipe.image, caption="")
    write_whole(folder / f"{place}.toml", copied.to_toml().encode())
    as_served = load_collection(find_recipe(folder / f"{place}.toml"))
    columns = ", ".join(["captions", *as_served.columns])
    line = (
        f"{recipe.name}: {len(as_served.items):,} pictures without their EXIF data, and {columns}"
    )
    if not as_served.open_to_visitors:
        line += ". The page will not browse them, but ANYONE CAN DOWNLOAD THE FILES"
    public.append(line)
    return f"{place}.toml", as_served


def _stage_labels(
    collection: Collection, folder: Path, place: str, public: list[str]
) -> tuple[str, Collection]:
    """No file names, and only the columns that the probe reads: another may say who is who."""
    recipe = collection.recipe
    groups = [by for by in groupings(collection) if "," not in by]
    columns = collection.columns if recipe.matched else groups
    write_whole(folder / f"{place}.json", labels_file(collection, columns))
    about = {
        name: getattr(recipe, name) for name in ("title", "credit", "licence", "labels", "matched")
    }
    bare = Recipe(recipe.name, "labels", path=f"{Path(place).name}.json", probe_only=True, **about)
    write_whole(folder / f"{place}.toml", bare.to_toml().encode())
    public.append(
        f"{recipe.name}: no pictures, but a vector for each of {len(collection.items):,}, and "
        f"their {', '.join(columns) or 'number'}"
    )
    return f"{place}.toml", load_collection(find_recipe(folder / f"{place}.toml"))


def _stage_pictures(collection: Collection, folder: Path) -> None:
    """Copy the pictures that the gallery uses and nothing else, with one clean table."""
    crowded, count = Counter(posixpath.dirname(i.id) for i in collection.items).most_common(1)[0]
    if count >= _MOST_ENTRIES:
        raise LabError(
            f"{collection.recipe.name}/{crowded} has {count:,} pictures, and a Hub folder holds "
            f"fewer than {_MOST_ENTRIES:,}. Use sub-folders, or a recipe with a sample."
        )
    rows = []
    for item in collection.items:
        source = Path(collection.recipe.path) / item.id
        try:
            picture = item.open()
        except PictureError as error:
            log.warning("Skipped %s: %s", item.id, error)
            continue
        name = item.id.replace("\\", "_")
        if source.is_file() and not carries_metadata(source):
            _copy(source, folder / name)  # the same bytes, so its stored vector still fits
        else:
            name += "" if name.lower().endswith((".jpg", ".jpeg")) else ".jpg"
            write_whole(folder / name, encoded(picture, quality=95))
        translations = {f"caption_{code}": text for code, text in item.translations.items()}
        rows.append(
            {**item.attributes, "file_name": name, "captions": item.captions, **translations}
        )
    write_whole(folder / "metadata.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode())


def _readme(title: str, checkpoint: Checkpoint, collections: Sequence[Collection]) -> str:
    lines = [
        "---",
        f"title: {json.dumps(title)}",
        "emoji: 🔎",
        "sdk: gradio",
        f"sdk_version: {version('gradio')}",
        'python_version: "3.12"',
        "app_file: app.py",
        "license: mit",
        "short_description: Retrieval, bias and typographic attacks in CLIP",
    ]
    if checkpoint.from_hub:  # baked into the image, so that waking up downloads no model
        files = ",".join(checkpoint.files)
        lines += ["preload_from_hub:", f"  - {checkpoint.name} {files} {checkpoint.revision}"]
    lines += ["---", "", "# CLIP Lab", "", f"{MARK} The galleries keep their own terms:", ""]
    for recipe in (collection.recipe for collection in collections):
        terms = "; ".join(filter(None, [recipe.credit, recipe.licence]))
        lines.append(f"- {recipe.name}: {terms or 'supplied by the owner of this Space'}")
    return "\n".join(lines) + "\n"
