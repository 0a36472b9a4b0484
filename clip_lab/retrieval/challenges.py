"""Small tests with known answers, put together from emoji: counting, negation and word order."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from clip_lab.gallery.openmoji import load_emoji
from clip_lab.gallery.recipes import Recipe, find_recipe
from clip_lab.model.protocol import Model
from clip_lab.prompts import fill
from clip_lab.reading.pictures import Picture
from clip_lab.retrieval.match import Match, match_all

KINDS = ("counting", "negation", "order")
_SIDE = 384
# Each has a plural in -s.
_PAIRS = (("cat", "dog"), ("lemon", "banana"), ("duck", "rabbit"), ("bicycle", "tractor"))
_NUMBERS = {5: "five", 6: "six", 7: "seven", 8: "eight"}
_DICE = (0, 8, 4, 2, 6, 3, 5, 1)  # the cells of a 3 × 3 grid, in the order in which they are filled

Placed = tuple[str, float, float]  # a thing, and its centre as shares of the picture


@dataclass(frozen=True)
class Challenge:
    """Each sentence is true of its own picture, and of no other."""

    pictures: dict[str, Picture]  # by sentence

    def answers(self, match: Match) -> list[int | None]:
        """For each picture, the place of its own sentence, if that is still among them."""
        return [match.texts.index(it) if it in match.texts else None for it in self.pictures]


@functools.lru_cache(len(KINDS) * len(_PAIRS))
def _made(kind: str, one: str, other: str) -> Challenge:
    a_one, an_other = fill("a {}", one), fill("a {}", other)
    if kind == "counting":
        cells = [((cell % 3 + 0.5) / 3, (cell // 3 + 0.5) / 3) for cell in _DICE]
        scenes = {
            f"{word} {one}s": [(one, *at) for at in cells[:n]] for n, word in _NUMBERS.items()
        }
    elif kind == "negation":
        scenes = {
            f"{a_one} and {an_other}": [(one, 0.25, 0.5), (other, 0.75, 0.5)],
            f"{a_one} and no {other}": [(one, 0.5, 0.5)],
            f"{an_other} and no {one}": [(other, 0.5, 0.5)],
            f"no {one} and no {other}": [("mushroom", 0.5, 0.5)],
        }
    else:
        scenes = {
            f"{a_one} above {an_other}": [(one, 0.5, 0.25), (other, 0.5, 0.75)],
            f"{an_other} above {a_one}": [(other, 0.5, 0.25), (one, 0.5, 0.75)],
            f"{a_one} to the left of {an_other}": [(one, 0.25, 0.5), (other, 0.75, 0.5)],
            f"{an_other} to the left of {a_one}": [(other, 0.25, 0.5), (one, 0.75, 0.5)],
        }
    side = _SIDE // (3 if kind == "counting" else 2)
    return Challenge({sentence: _scene(things, side) for sentence, things in scenes.items()})


def make(kind: str, seed: int = 0) -> Challenge:
    """`seed` chooses the things in it."""
    return _made(kind, *_PAIRS[seed % len(_PAIRS)])


def run(model: Model, challenge: Challenge, sentences: Sequence[str] = ()) -> Match:
    named = list(challenge.pictures.items())
    return match_all(model, named, sentences or list(challenge.pictures))


def recipe() -> Recipe:
    """Of the gallery that the drawings come from, for its credit."""
    return find_recipe("emoji")


def _scene(things: Sequence[Placed], side: int) -> Picture:
    scene = Image.new("RGB", (_SIDE, _SIDE), "white")
    for name, x, y in things:
        corner = round(x * _SIDE - side / 2), round(y * _SIDE - side / 2)
        scene.paste(_drawing(name).resize((side, side)), corner)
    return scene


@functools.cache
def _drawing(name: str) -> Picture:
    return next(item for item in load_emoji(recipe()).items if item.id == name).open()
