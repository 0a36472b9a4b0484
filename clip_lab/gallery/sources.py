"""A recipe -> its items."""

from clip_lab.errors import LabError
from clip_lab.gallery.folder import load_folder
from clip_lab.gallery.hub import load_hub
from clip_lab.gallery.items import Collection
from clip_lab.gallery.labels_only import load_labels
from clip_lab.gallery.openmoji import load_emoji, load_people
from clip_lab.gallery.recipes import Recipe
from clip_lab.gallery.stamps import load_stamps
from clip_lab.progress import Progress, silent

_LOADERS = {
    "hub": load_hub,
    "stamps": load_stamps,
    "emoji": load_emoji,
    "people": load_people,
    "labels": load_labels,
}


def load_collection(recipe: Recipe, progress: Progress = silent) -> Collection:
    is_folder = recipe.source == "folder"
    collection = load_folder(recipe, progress) if is_folder else _LOADERS[recipe.source](recipe)
    if not collection.items:
        raise LabError(f"There are no pictures in {recipe.path or recipe.repo}.")
    return collection
