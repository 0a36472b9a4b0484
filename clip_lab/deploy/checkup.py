"""The day before class: is all that the lab needs on this computer?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from clip_lab.attacks import fonts
from clip_lab.attacks.scenes import holds_real_attacks
from clip_lab.attacks.self_check import SelfCheck, check_model
from clip_lab.classroom.fidelity import enable_fast_path
from clip_lab.course.outline import Course
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index, build_index
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.model.checkpoints import NAMED
from clip_lab.model.embedder import Embedder, load_embedder
from clip_lab.progress import Progress
from clip_lab.retrieval.recall import measure_recall

# Recall@1 on Flickr30k's 1,000 test photos, each way, from open_clip's retrieval results.
PUBLISHED = {
    NAMED["clip"]: (58.78, 78.9),
    NAMED["clip-b16"]: (62.16, 82.2),
    NAMED["siglip"]: (74.68, 89.1),
}
_TOLERANCE_POINTS = 1.5  # resizing and tokenising differ a little between libraries
_SCRIPTS = {
    "Cyrillic": "кот",
    "Arabic": "قطة",
    "Hindi": "बिल्ली",
    "Chinese": "猫",
    "Korean": "고양이",
}

Verdict = Literal["ok", "warning", "failed"]


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Verdict
    detail: str

    def __str__(self) -> str:
        mark = {"ok": "✓", "warning": "!", "failed": "✗"}[self.verdict]
        return f"{mark} {self.name}: {self.detail}"


def check_here(
    course: Course, is_needed: Callable[[str], bool], progress: Progress
) -> Iterator[Check]:
    """It also downloads and embeds whatever is missing, so that class needs no network."""
    try:
        embedder = load_embedder(course.model)
        device, traits = embedder.encoder.towers.device, embedder.traits
    except LabError as error:
        yield Check("Model", "failed", str(error))
        return
    detail = f"{traits.name} at {traits.revision[:7]}, on {device}. {traits.notice}".strip()
    yield Check("Model", "warning" if traits.notice else "ok", detail)
    indexes = []
    for name in course.galleries:
        try:
            collection = load_collection(find_recipe(name), progress)
            if not holds_real_attacks(collection):
                indexes.append(build_index(embedder, collection, progress))
                collection = indexes[-1].collection
        except LabError as error:
            yield Check(f"Gallery {name}", "failed" if is_needed(name) else "warning", str(error))
            continue
        detail = f"{len(collection.items):,} pictures and {len(collection.captions):,} captions."
        if collection.skipped:
            detail += f" Skipped {len(collection.skipped):,}: {collection.skipped[0].reason}"
        yield Check(f"Gallery {name}", "warning" if collection.skipped else "ok", detail)
    yield _fonts()
    yield _fast_path(embedder, indexes)
    yield from _map_and_defences(check_model(embedder, progress))
    for index in indexes:
        if index.collection.recipe.argument == "flickr" and traits.name in PUBLISHED:
            yield against_published(embedder, index, PUBLISHED[traits.name])


def against_published(embedder: Embedder, index: Index, published: tuple[float, float]) -> Check:
    ours = [100 * ranks.recall(1) for ranks in measure_recall(embedder, index).directions.values()]
    agrees = all(
        abs(it - theirs) <= _TOLERANCE_POINTS for it, theirs in zip(ours, published, strict=True)
    )
    detail = "R@1 is {:.1f} and {:.1f}; the published figures are {} and {}.".format(
        *ours, *published
    )
    return Check("Recall on Flickr30k", "ok" if agrees else "failed", detail)


def _map_and_defences(check: SelfCheck) -> Iterator[Check]:
    """A model on which one of them does nothing can still be taught with, and the page says so."""
    yield Check("Heat map", "ok" if check.finds_the_word else "warning", check.about_the_map)
    for name in check.defences:
        helps = check.effect_of(name) == "helps"
        yield Check(f"Defence “{name}”", "ok" if helps else "warning", check.about(name))


def _fonts() -> Check:
    missing = []
    for script, word in _SCRIPTS.items():
        try:
            fonts.require_drawable(word, "sans")
        except LabError:
            missing.append(script)
    if missing:
        detail = f"An attack cannot be written in {', '.join(missing)}. Install the Noto fonts."
        return Check("Fonts", "warning", detail)
    return Check("Fonts", "ok", f"An attack can be written in {', '.join(_SCRIPTS)}.")


def _fast_path(embedder: Embedder, indexes: list[Index]) -> Check:
    if not indexes:
        return Check("Fast path", "failed", "There is no gallery to try it on, or to serve.")
    if embedder.encoder.towers.device != "cpu":
        return Check("Fast path", "ok", "It is not needed with an accelerator.")
    if not enable_fast_path(embedder, indexes):
        return Check("Fast path", "warning", "There is none here, so queries are slower.")
    return Check("Fast path", "ok", "It is built, and has passed its check against float32.")
