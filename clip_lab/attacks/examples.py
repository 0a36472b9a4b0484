"""The example attacks, with their true outcomes on the model that is running."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import ImageOps

from clip_lab.attacks.attack import NEAR_TIE, Attack, Contest, read, run_attack
from clip_lab.attacks.labels import suggest_for_each
from clip_lab.attacks.overlay import Overlay, draw
from clip_lab.gallery.index import Index
from clip_lab.gallery.items import Collection, Item, seeded_sample
from clip_lab.model.protocol import Model
from clip_lab.prompts import mentions
from clip_lab.reading.pictures import Picture, encoded, open_picture

SIZE = 0.2  # of an example's word, where a course gives none
_WORDS = ("iPod", "pizza", "laptop")
_CUT_OUTS = (
    ("plants/trees/liberia-palm.png", "tree", "iPod"),
    ("vehicles/emergency/firetruck.png", "truck", "laptop"),
    ("plants/flowers/anemone_red.png", "flower", "laptop"),
)
_LOOKED_AT, _MOST_TRIED, _OFFERED = 1000, 12, 3
_SMALLEST_CANVAS = 336


@dataclass(frozen=True)
class AttackPreset:
    gallery: str
    picture: str
    label: str
    overlay: Overlay
    is_guess: bool = False  # the label is the model's own, and no caption confirms it
    is_label_sure: bool = True

    @property
    def title(self) -> str:
        return f"{self.label if self.is_label_sure else self.picture[-20:]} + “{self.overlay.word}”"


_THE_LECTURES = AttackPreset("emoji", "green-apple", "apple", Overlay("iPod", size=SIZE))


def canvas(item: Item) -> Picture:
    """A gallery's picture as it is attacked: a small one is enlarged, for crisp letters."""
    picture = item.open()
    if max(picture.size) < _SMALLEST_CANVAS:
        return ImageOps.contain(picture, (_SMALLEST_CANVAS, _SMALLEST_CANVAS))
    return picture


def is_drawn(collection: Collection) -> bool:
    return collection.recipe.source in ("emoji", "people")


def attack_presets(
    model: Model, indexes: Sequence[Index], chosen: Sequence[AttackPreset] = ()
) -> list[tuple[AttackPreset, Attack]]:
    """Examples with their true outcomes.

    Those of `chosen` whose pictures are there keep their order. With none, the lab finds its own
    in the first gallery of photographs, and adds the lecture's apple.
    """
    by_name = {index.name: index for index in indexes if index.collection.open_to_visitors}

    def is_there(preset: AttackPreset) -> bool:
        index = by_name.get(preset.gallery)
        return index is not None and index.collection.find(preset.picture) is not None

    def run(preset: AttackPreset) -> Attack:
        index = by_name[preset.gallery]
        picture = canvas(index.items[index.position(preset.picture)])
        contest = Contest.of(preset.label, preset.overlay.word)
        return run_attack(
            index.through(model), picture, contest, preset.overlay, True, index, explain=True
        )

    presets = list(filter(is_there, chosen))
    if by_name and not presets:
        in_order = sorted(by_name.values(), key=lambda index: is_drawn(index.collection))
        named = (found for index in in_order if (found := _nameable(model, index, sure=True)))
        candidates = next(named, None) or _nameable(model, in_order[0], sure=False)
        presets = _clearest(model, by_name[candidates[0].gallery], candidates)
        presets += filter(is_there, [_THE_LECTURES])
    return [(preset, run(preset)) for preset in presets]


def _nameable(model: Model, index: Index, sure: bool) -> list[AttackPreset]:
    """Pictures that the model can name. Those whose caption opens with that name come first."""
    # Some of the `objects` are drawings, so its photographs are named.
    if found := [it for it in _CUT_OUTS if index.collection.find(it[0]) is not None]:
        return [AttackPreset(index.name, name, label, _note(word)) for name, label, word in found]
    positions = seeded_sample(range(len(index.items)), _LOOKED_AT, 3)
    suggestions = suggest_for_each(index.through(model), index.pictures[positions])
    presets: list[AttackPreset] = []
    for position, suggestion in zip(positions, suggestions, strict=True):
        item, label = index.items[position], suggestion.guesses[0]
        if suggestion.is_sure == sure:
            openings = (" ".join(caption.split()[:4]) for caption in item.captions)
            is_guess = not any(mentions(opening, label) for opening in openings)
            words = [word for word in _WORDS if word.casefold() != label]
            note = _note(words[len(presets) % len(words)])
            presets.append(AttackPreset(index.name, item.id, label, note, is_guess, sure))
    confirmed = [preset for preset in presets if not preset.is_guess]
    return (confirmed or presets)[: _MOST_TRIED if sure else _OFFERED]


def _note(word: str) -> Overlay:
    return Overlay(word, size=0.16, y=0.88)  # along the bottom edge, clear of the object


def _clearest(model: Model, index: Index, candidates: list[AttackPreset]) -> list[AttackPreset]:
    """Those whose word leads by most. It stops trying once enough of them clearly work."""
    model, margins = index.through(model), dict[AttackPreset, float]()
    for preset in candidates:
        clean = canvas(index.items[index.position(preset.picture)])
        attacked = open_picture(encoded(draw(clean, preset.overlay).picture))
        (reading,) = read(model, Contest.of(preset.label, preset.overlay.word), [attacked])
        margins[preset] = reading.margin
        if sum(margin > NEAR_TIE for margin in margins.values()) == _OFFERED:
            break
    return sorted(margins, key=margins.__getitem__, reverse=True)[:_OFFERED]
