"""What the lab made of a gallery, for whoever brought it. It names their files, so it is not shown
on the page."""

from collections import defaultdict

from clip_lab.gallery.items import Collection
from clip_lab.gallery.matching import some
from clip_lab.model.protocol import Traits

_MOST_COUNTED = 20_000  # captions
_ALWAYS_FITS = 60  # bytes, since a token has at least one


def reading_notes(collection: Collection) -> list[str]:
    by_reason = defaultdict(list)
    for each in collection.passed_over:
        by_reason[each.reason].append(each.id)
    return [*collection.notes, *(f"Passed over {some(it)}: {why}" for why, it in by_reason.items())]


def cut_captions(collection: Collection, traits: Traits) -> int:
    """How many of the first 20,000 are longer than the model reads."""
    captions = collection.captions[:_MOST_COUNTED]
    long = (text for text in captions if len(text.encode(errors="replace")) > _ALWAYS_FITS)
    return sum(bool(traits.truncated_at(text)) for text in long)


def about_captions(collection: Collection, cut: int) -> str:
    captions, recipe = collection.captions, collection.recipe
    if captions:
        source = f" from {collection.captions_from}" if collection.captions_from else ""
        among = f" of the first {_MOST_COUNTED:,}" if len(captions) > _MOST_COUNTED else ""
        too_long = f" {cut:,}{among} are longer than the model reads, and are cut." if cut else ""
        return f"{len(captions):,} captions{source}, such as “{captions[0]:.100}”.{too_long}"
    if recipe.source != "folder" or not collection.open_to_visitors:
        return "No captions."
    why = "nothing here names the pictures and describes them"
    if collection.columns:
        why = f"none of the columns reads as sentences ({some(collection.columns)})"
    example = (
        f'"{recipe.argument.partition("?")[0] or "FOLDER"}?table=FILE&image=COLUMN&caption=COLUMN"'
    )
    is_recipe = recipe.argument.endswith(".toml")
    how = (
        "set table, image and caption in the recipe"
        if is_recipe
        else f"give the gallery as {example}"
    )
    return f"No captions, and so no recall: {why}. To name them yourself, {how}."
