"""A grid of cosines, a picture against a sentence in each cell."""

import textwrap
from typing import Any

from clip_lab.retrieval.match import Match
from clip_lab.views.common.display import Data, Display, Rows
from clip_lab.views.common.figures import Figure


def _rows(match: Match) -> Rows:
    for name, cosines in zip(match.names, match.cosines.tolist(), strict=True):
        for text, cosine in zip(match.texts, cosines, strict=True):
            yield {"picture": name, "text": text, "cosine": cosine}


def _data(match: Match) -> Data:
    cosines = match.cosines.tolist()
    return {
        "cosines": cosines,
        "pictures": match.names,
        "texts": match.texts,
        "warnings": match.warnings,
    }


def _draw(axes: Any, match: Match) -> None:
    axes.figure.colorbar(axes.imshow(match.cosines.T, cmap="Blues", aspect="auto"), label="cosine")
    axes.set_xticks(range(len(match.names)), match.names, rotation=30, ha="right")
    axes.set_yticks(range(len(match.texts)), [textwrap.shorten(it, 40) for it in match.texts])


MATCH = Display(
    Match,
    "match/result.html",
    figures=lambda match: {"best_cosine": Figure.cosine("the best cosine", match.cosines.max())},
    rows=_rows,
    data=_data,
    draw=_draw,
    values={"uploads": (), "credit": ""},
)
