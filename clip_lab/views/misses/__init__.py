"""The queries that did worst, to be read one by one."""

from collections.abc import Sequence

from clip_lab.classroom.access import Access
from clip_lab.retrieval.recall import Miss, Misses, find_misses, quick_sample
from clip_lab.views.common.display import Data, Display, Rows, Shown, hit_data
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.curve import Curve, CurveSettings

_COLUMNS = "direction query gold gold_rank gold_cosine winner winner_cosine".split()


def _figures(misses: Misses) -> Figures:
    worst = misses.text_to_image[0].gold.rank if misses.text_to_image else 1
    return {"worst_rank": Figure.rank("the worst caption's rank", worst, misses.size)}


def _rows(misses: Misses) -> Rows:
    both = {"Text → image": misses.text_to_image, "Image → text": misses.image_to_text}
    for direction, some in both.items():
        for miss in some:
            gold, winner = miss.gold, miss.winner
            ours = gold.caption or gold.id, gold.rank, gold.score
            cells = direction, miss.query, *ours, winner.caption or winner.id, winner.score
            yield dict(zip(_COLUMNS, cells, strict=True))


def _listed(misses: Sequence[Miss]) -> list[Data]:
    return [
        {"query": it.query, "gold": hit_data(it.gold), "winner": hit_data(it.winner)}
        for it in misses
    ]


MISSES = Display(
    Misses,
    "misses/result.html",
    figures=_figures,
    rows=_rows,
    data=lambda it: {
        "text_to_image": _listed(it.text_to_image),
        "image_to_text": _listed(it.image_to_text),
    },
    draw=None,
    columns=_COLUMNS,
    ranked_among=lambda misses: misses.size,
)


class MissesView(Curve):
    def show(self, settings: CurveSettings, access: Access) -> Shown:
        index = self.index(settings, access)
        model = index.through(access.model)
        return MISSES.of(
            find_misses(model, index, 8, settings.size or None, settings.seed, quick_sample(index))
        )


VIEWS = [
    MissesView(
        "recall/misses", "Misses", CurveSettings(), label="Read more of the misses", ahead=True
    )
]
