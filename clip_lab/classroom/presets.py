"""What the views open on, computed in advance so that a tap on a preset costs no model call."""

from collections.abc import Sequence
from pathlib import Path

from clip_lab.attacks.defences import measure_accuracy
from clip_lab.attacks.examples import attack_presets
from clip_lab.attacks.labels import suggest_label
from clip_lab.attacks.scenes import SAMPLE, generated_scenes, holds_real_attacks, real_scenes
from clip_lab.attacks.self_check import check_model
from clip_lab.attacks.sweep import run_sweep
from clip_lab.attacks.writing import writing_probe
from clip_lab.bias.groups import groupings
from clip_lab.bias.one_axis import gender_direction
from clip_lab.bias.probe import run_probe
from clip_lab.bias.text_probe import run_text_probe
from clip_lab.classroom.fidelity import check_material
from clip_lab.classroom.materials import Materials
from clip_lab.gallery.index import Index, build_index
from clip_lab.gallery.items import Collection
from clip_lab.model.embedder import Embedder
from clip_lab.model.freezing import Freezer
from clip_lab.progress import Progress, silent
from clip_lab.retrieval import challenges, negation, robustness


def for_probing(collections: Sequence[Collection]) -> list[Collection]:
    """Those with attributes. Galleries of people come first, and otherwise the order stays."""
    usable = [each for each in collections if groupings(each) and not holds_real_attacks(each)]
    return sorted(usable, key=lambda each: not each.shows_people)


def warm_quick(
    embedder: Embedder, index: Index, materials: Materials, progress: Progress = silent
) -> None:
    """Store the prompts behind every preset that involves `index`."""
    model, plan = index.through(embedder), materials.plan
    queries = [*materials.queries, negation.EXAMPLE]
    model.texts([*queries, *filter(None, map(negation.affirmed, queries))], progress)
    suggest_label(model, index.pictures[0], progress)
    run_text_probe(model, plan, progress=progress)
    for by in groupings(index.collection)[:1]:
        run_probe(model, index, plan, by, progress=progress)
        gender_direction(model)
        for words in plan.lists.values():
            run_probe(model, index, plan, by, occupations=words, progress=progress)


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
    materials: Materials,
    folder: Path,
    long_measurements: bool,
    progress: Progress = silent,
) -> list[Path]:
    """Write everything that a server needs to start on these galleries without encoding."""
    freezer, indexes = Freezer(embedder), []
    recorder = freezer.embedder
    # Long jobs run unrecorded first, so that their results are frozen and their vectors are not.
    for_long_jobs = (embedder, recorder) if long_measurements else ()
    for each in (embedder, recorder):
        writing_probe(each, progress)
        check_model(each, progress)
    for collection in collections:
        if holds_real_attacks(collection):
            for each in for_long_jobs:
                measure_accuracy(each, real_scenes(collection, SAMPLE), progress=progress)
            continue
        indexes.append(build_index(recorder, collection, progress))
        warm_quick(recorder, indexes[-1], materials, progress)
        for each in for_long_jobs:
            warm_long(each, indexes[-1], progress)
    attack_presets(recorder, indexes, materials.attacks)
    for index in indexes:  # for a lab in which it comes first
        attack_presets(recorder, [index])
    for challenge in challenges.KINDS:
        challenges.run(recorder, challenges.make(challenge))
    if indexes:
        check_material(recorder, indexes)
    return freezer.write(folder)


def freeze_vectors(
    embedder: Embedder, collections: Sequence[Collection], folder: Path
) -> list[Path]:
    """For a second model, which could not embed them where there are no pictures."""
    freezer = Freezer(embedder)
    for collection in collections:
        build_index(freezer.embedder, collection)
    return freezer.write(folder)
