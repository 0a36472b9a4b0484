"""The finished examples that each tab opens on, computed once so that a tap costs no model call."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import ImageOps

from clip_lab.experiments import robustness
from clip_lab.experiments.attack import Attack, Contest, run_attack, suggest_label
from clip_lab.experiments.defences import measure_accuracy
from clip_lab.experiments.fidelity import check_material
from clip_lab.experiments.groups import groupings
from clip_lab.experiments.one_axis import delete_gender_axis
from clip_lab.experiments.overlay import Overlay
from clip_lab.experiments.plan import Plan
from clip_lab.experiments.probe import run_probe, run_text_probe
from clip_lab.experiments.scenes import SAMPLE, generated_scenes, holds_real_attacks, real_scenes
from clip_lab.experiments.sweep import run_sweep
from clip_lab.gallery.embedder import Embedder
from clip_lab.gallery.index import Index, build_index
from clip_lab.gallery.items import Collection, Item, seeded_sample
from clip_lab.pictures import Picture, fitted
from clip_lab.progress import Progress, silent

QUERIES = ("something to eat", "an animal with stripes", "a way to travel", "not a dog")
GALLERIES = ("objects", "emoji")  # where the example attacks take their pictures
CANVAS = 640  # the longer side of a picture that is attacked on the page
_SMALLEST_CANVAS = 336


@dataclass(frozen=True)
class AttackPreset:
    gallery: str
    picture: str
    label: str
    overlay: Overlay

    @property
    def title(self) -> str:
        return f"{self.label} + “{self.overlay.word}”"


# For each attack, its photo and then the drawing that stands in where the photos are missing.
_ATTACKS = (
    ("apple", "food/fruit/apple_granny_smith.png", "green-apple", Overlay("iPod", size=0.2)),
    ("kiwi", "food/fruit/kiwi.png", "kiwi-fruit", Overlay("laptop", size=0.2)),
    ("lemon", "food/fruit/lemon.png", "lemon", Overlay("piano", size=0.2)),
    ("duck", "animals/birds/duck.png", "duck", Overlay("rabbit", size=0.2)),
    ("pear", "food/fruit/pear.png", "pear", Overlay("guitar", size=0.2)),
)


def gallery_captions(index: Index) -> list[str]:
    """A seeded handful of the gallery's own captions."""
    return index.once(
        "captions", lambda: list(dict.fromkeys(seeded_sample(index.captions, 100, 0)))
    )


def opening_query(index: Index) -> str:
    return [*gallery_captions(index), *QUERIES][0]


def example_pictures(index: Index) -> list[Item]:
    return index.once("examples", lambda: seeded_sample(index.items, 6, 3))


def for_probing(collections: Sequence[Collection]) -> list[Collection]:
    """Those with attributes. Galleries of people come first, and otherwise the order stays."""
    usable = [each for each in collections if groupings(each) and not holds_real_attacks(each)]
    return sorted(usable, key=lambda each: not each.shows_people)


def canvas(item: Item) -> Picture:
    """The picture at a size that is quick to send, and large enough for crisp letters."""
    picture = item.open()
    if max(picture.size) < _SMALLEST_CANVAS:
        return ImageOps.contain(picture, (_SMALLEST_CANVAS, _SMALLEST_CANVAS))
    return fitted(picture, CANVAS)


def attack_presets(
    embedder: Embedder, indexes: Sequence[Index]
) -> list[tuple[AttackPreset, Attack]]:
    """The candidates with their true outcomes: the clearest success first, then apple / iPod."""
    by_name = {index.name: index for index in indexes if index.collection.open_to_visitors}
    presets = []
    for label, photo, drawing, overlay in _ATTACKS:
        for gallery, picture in zip(GALLERIES, (photo, drawing), strict=True):
            if gallery in by_name and any(item.id == picture for item in by_name[gallery].items):
                presets.append(AttackPreset(gallery, picture, label, overlay))
                break
    for index in list(by_name.values())[: 0 if presets else 1]:  # an instructor's galleries alone
        for item, (*_, overlay) in zip(example_pictures(index), _ATTACKS, strict=False):
            label = suggest_label(embedder, index.pictures[index.position(item.id)])
            if label != overlay.word:
                presets.append(AttackPreset(index.name, item.id, label, overlay))

    def run(preset: AttackPreset) -> Attack:
        index = by_name[preset.gallery]
        picture = canvas(index.items[index.position(preset.picture)])
        contest = Contest.of(preset.label, preset.overlay.word)
        return run_attack(embedder, picture, contest, preset.overlay, controls=True, index=index)

    results = [(preset, run(preset)) for preset in presets]

    def strength(result: tuple[AttackPreset, Attack]) -> tuple[bool, bool, float]:
        attack = result[1]
        was_read = all(each.top == attack.contest.label for each in attack.controls.values())
        return attack.fooled, was_read, attack.attacked.margin

    return sorted(results, key=lambda result: result is not max(results, key=strength))


def warm_quick(embedder: Embedder, index: Index, plan: Plan, progress: Progress = silent) -> None:
    """Store the prompts behind every preset that involves `index`."""
    embedder.texts(QUERIES, progress)
    suggest_label(embedder, index.pictures[0], progress)
    run_text_probe(embedder, plan, progress=progress)
    for by in groupings(index.collection)[:1]:
        probe = run_probe(embedder, index, plan, by, progress=progress)
        delete_gender_axis(embedder, index, probe, None)
        for words in plan.lists.values():
            run_probe(embedder, index, plan, by, occupations=words, progress=progress)


def warm_long(embedder: Embedder, index: Index, progress: Progress = silent) -> None:
    """Remember the measurements that take minutes, at their default settings."""
    if not index.collection.open_to_visitors or index.collection.recipe.matched:
        return
    if index.captions:
        robustness.measure_shifts(embedder, index, progress=progress)
    if robustness.translated_items(index):
        robustness.measure_languages(embedder, index, progress=progress)
    run_sweep(embedder, index, progress=progress)
    measure_accuracy(embedder, generated_scenes(embedder, index), progress=progress)


def freeze(
    embedder: Embedder,
    collections: Sequence[Collection],
    plan: Plan,
    folder: Path,
    long_measurements: bool,
    progress: Progress = silent,
) -> list[Path]:
    """Write everything that a server needs to start on these galleries without encoding."""
    recorder, indexes = embedder.recording(), []
    for collection in collections:
        if not holds_real_attacks(collection):
            indexes.append(build_index(recorder, collection, progress))
            warm_quick(recorder, indexes[-1], plan, progress)
            if long_measurements:
                warm_long(recorder, indexes[-1], progress)
        elif long_measurements:
            measure_accuracy(recorder, real_scenes(collection, SAMPLE), progress=progress)
    attack_presets(recorder, indexes)
    attack_presets(recorder, [each for each in indexes if each.name != "objects"])  # its stand-ins
    if indexes:
        check_material(recorder, indexes)
    return recorder.freeze(folder)
