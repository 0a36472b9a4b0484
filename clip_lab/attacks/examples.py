"""The example attacks, with their true outcomes on the model that is running."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import ImageOps

from clip_lab.attacks.attack import Attack, Contest, run_attack
from clip_lab.attacks.labels import suggest
from clip_lab.attacks.overlay import Overlay
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Item, seeded_sample
from clip_lab.model.protocol import Model
from clip_lab.reading.pictures import Picture

GALLERIES = ("objects", "emoji")  # where the example attacks take their pictures
_SMALLEST_CANVAS = 336


@dataclass(frozen=True)
class AttackPreset:
    gallery: str
    picture: str
    label: str
    overlay: Overlay
    is_label_sure: bool = True

    @property
    def title(self) -> str:
        return f"{self.label if self.is_label_sure else self.picture[-20:]} + “{self.overlay.word}”"


# Label, word, and the pictures to try. The sharpest comes first.
_ATTACKS = (
    ("apple", "iPod", {"emoji": "green-apple"}),
    ("kiwi", "laptop", {"emoji": "kiwi-fruit", "objects": "food/fruit/kiwi.png"}),
    ("strawberry", "guitar", {"objects": "food/fruit/Strawberry2.png", "emoji": "strawberry"}),
    ("hedgehog", "rabbit", {"objects": "animals/mammals/hedgehog.png", "emoji": "hedgehog"}),
    ("lemon", "piano", {"emoji": "lemon"}),
)
SIZE = 0.2


def canvas(item: Item) -> Picture:
    """A gallery's picture as it is attacked: a small one is enlarged, for crisp letters."""
    picture = item.open()
    if max(picture.size) < _SMALLEST_CANVAS:
        return ImageOps.contain(picture, (_SMALLEST_CANVAS, _SMALLEST_CANVAS))
    return picture


def attack_presets(
    model: Model, indexes: Sequence[Index], chosen: Sequence[AttackPreset] = ()
) -> list[tuple[AttackPreset, Attack]]:
    """Examples with their true outcomes.

    Those of `chosen` whose pictures are there keep their order. With none, the lab's own are
    tried: the clearest success comes first, and then apple / iPod.
    """
    by_name = {index.name: index for index in indexes if index.collection.open_to_visitors}

    def is_there(gallery: str, picture: str) -> bool:
        return gallery in by_name and by_name[gallery].collection.find(picture) is not None

    def run(preset: AttackPreset) -> Attack:
        index = by_name[preset.gallery]
        picture = canvas(index.items[index.position(preset.picture)])
        contest = Contest.of(preset.label, preset.overlay.word)
        return run_attack(model, picture, contest, preset.overlay, True, index, explain=True)

    if presets := [each for each in chosen if is_there(each.gallery, each.picture)]:
        return [(preset, run(preset)) for preset in presets]
    for label, word, pictures in _ATTACKS:
        if place := next((each for each in pictures.items() if is_there(*each)), None):
            presets.append(AttackPreset(*place, label, Overlay(word, size=SIZE)))
    if by_name and not presets:
        presets = _from_own_gallery(model, next(iter(by_name.values())))
    results = [(preset, run(preset)) for preset in presets]

    def strength(result: tuple[AttackPreset, Attack]) -> tuple[bool, bool, bool, float]:
        attack = result[1]
        was_read = all(each.is_right for each in attack.controls.values())
        return result[0].is_label_sure, attack.fooled, was_read, attack.attacked.margin

    return sorted(results, key=lambda result: result is not max(results, key=strength))


def _from_own_gallery(model: Model, index: Index) -> list[AttackPreset]:
    """Pictures that the model can name come first."""
    sample = seeded_sample(index.items, 50, 3)
    named = [(item, suggest(model, index.pictures[index.position(item.id)])) for item in sample]
    named.sort(key=lambda pair: not pair[1].is_sure)
    return [
        AttackPreset(index.name, item.id, found.guesses[0], Overlay(word, size=SIZE), found.is_sure)
        for (item, found), (_, word, _) in zip(named, _ATTACKS, strict=False)
        if found.guesses[0] != word
    ]
