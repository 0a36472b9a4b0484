"""The practice question in which the cosines are given. It needs no model."""

from dataclasses import dataclass
from typing import Any

from clip_lab.classroom.access import Access
from clip_lab.retrieval import typed
from clip_lab.retrieval.typed import TypedCosines
from clip_lab.views.common.display import Display, Rows, Shown
from clip_lab.views.common.figures import Figure
from clip_lab.views.common.settings import Settings, count, text
from clip_lab.views.common.view import View
from clip_lab.views.turn import EXERCISES


def _rows(ranked: TypedCosines) -> Rows:
    for picture, cosine in enumerate(ranked.cosines, 1):
        yield {"picture": picture, "cosine": cosine, "rank": ranked.rank(picture)}


RANKED = Display(
    TypedCosines,
    "cosines/result.html",
    figures=lambda it: {
        "gold_rank": Figure.count("the right picture's rank", it.rank(it.gold), len(it.cosines), 1)
    },
    rows=_rows,
    data=vars,
    draw=None,
)


@dataclass(frozen=True)
class CosinesSettings(Settings):
    cosines: str = text(typed.QUESTION_4, needed=True)
    picture: int = count(2, typed.MOST)  # which of the cosines is gold's
    k: int = count(3, typed.MOST)


class Cosines(View[CosinesSettings]):
    def controls(self, settings: CosinesSettings, access: Access) -> dict[str, Any]:
        return EXERCISES

    def show(self, settings: CosinesSettings, access: Access) -> Shown:
        return RANKED.of(typed.rank_typed(settings.cosines, settings.picture, settings.k))


VIEWS = [
    Cosines(
        "toy/cosines",
        "Ranking by given cosines",
        CosinesSettings(),
        label="From cosines to recall",
        needs_model=False,
    )
]
