"""Four words and four drawings on their way through the training, on a flat map."""

from dataclasses import dataclass

import numpy as np

from clip_lab.bias.cause import Run, followed
from clip_lab.bias.small_web import drawings
from clip_lab.gallery.items import Item
from clip_lab.measures.ranking import unit


@dataclass(frozen=True)
class Path:
    name: str
    item: Item | None  # a word has none
    places: list[list[float]]  # at each moment: across and up, in percent


def paths_of(run: Run) -> list[Path]:
    """Across is from the men's drawings to the women's, and up from the CEO's to the nurse's."""
    drawn, pictured = drawings(), followed()
    pictures = run.pictures[:, list(pictured.values())]
    woman_nurse, man_nurse, woman_ceo, man_ceo = pictures[-1]
    across = unit(woman_nurse + woman_ceo - man_nurse - man_ceo)
    up = unit(woman_nurse + man_nurse - woman_ceo - man_ceo)
    words = ["woman", "man", "nurse", "CEO"]
    vectors = np.hstack([pictures, run.words[:, list(map(drawn.words.index, words))]])
    places = vectors @ np.stack([across, up]).T
    places -= places[-1, :4].mean(axis=0)
    places = 50 + 50 * places / np.abs(places).max(axis=(0, 1))
    items = [*(drawn.people.items[at] for at in pictured.values()), *[None] * len(words)]
    return [
        Path(name, item, places[:, number].round(1).tolist())
        for number, (name, item) in enumerate(zip([*pictured, *words], items, strict=True))
    ]
