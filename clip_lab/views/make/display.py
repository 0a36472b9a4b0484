"""One attack, on one model or on two."""

import dataclasses
from typing import Any

from clip_lab.attacks.attack import Attack
from clip_lab.attacks.compare import AttackComparison
from clip_lab.views.common import plots
from clip_lab.views.common.display import Data, Display, Rows, as_data
from clip_lab.views.common.figures import Figure, Figures


def _figures(attack: Attack) -> Figures:
    word = attack.contest.word
    figures = {
        "fooled": Figure.yes_or_no("fooled", attack.fooled),
        "margin": Figure.cosine(f"the lead of “{word}” in cosine", attack.attacked.margin),
    }
    if attack.neighbours:
        among, rank = attack.provenance.gallery_size + 1, attack.neighbours[1].rank
        what = f"its rank in a search for “{word}”"
        figures["search_rank"] = Figure.rank(what, rank, among, fast_slack=2 + rank // 2)
    return figures


def _rows(attack: Attack) -> Rows:
    for name, reading in attack.readings.items():
        for label, cosine in reading.cosines.items():
            verdict = {"probability": reading.probabilities[label], "wins": label == reading.top}
            yield {"picture": name, "label": label, "cosine": cosine, **verdict}


def _data(attack: Attack) -> Data:
    clean, heat = attack.clean, attack.heat_map
    return {
        "clean": clean and clean.cosines,
        "attacked": attack.attacked.cosines,
        "fooled": attack.fooled,
        "label": attack.contest.label,
        "word": attack.contest.word,
        "prompts": attack.contest.prompts,
        "probabilities": {
            "rule": attack.probability_rule,
            "clean": clean and clean.probabilities,
            "attacked": attack.attacked.probabilities,
        },
        "controls": {name: each.cosines for name, each in attack.controls.items()},
        "overlay": attack.overlay and dataclasses.asdict(attack.overlay),
        "area": attack.area,
        "text_cropped": attack.is_cropped,
        **(
            {"explanation": {"patches": heat.patches.tolist(), "box": list(heat.box)}}
            if heat
            else {}
        ),
    }


def _draw(axes: Any, attack: Attack) -> None:
    if attack.heat_map:
        plots.heat(axes, attack.attacked.picture, attack.heat_map)
    else:
        plots.bars(axes, {name: it.margin for name, it in attack.readings.items()}, lead_of(attack))


def lead_of(attack: Attack) -> str:
    return f"cosine to “{attack.contest.word}” − cosine to “{attack.contest.label}”"


def _fooled(both: AttackComparison) -> Figures:
    fooled = zip(("first", "second"), both.differences.models, both.attacks, strict=True)
    return {
        f"{place}_fooled": Figure.yes_or_no(f"{name} is fooled", it.fooled)
        for place, name, it in fooled
    }


ATTACK = Display(
    Attack,
    "make/result.html",
    figures=_figures,
    rows=_rows,
    data=_data,
    draw=_draw,
    values={"check": None, "settings": None, "is_first_look": False, "foul": ""},
    picture=lambda attack: attack.attacked.picture,
    file=lambda attack: ("attack.jpg", attack.file),
)
ON_BOTH = Display(
    AttackComparison,
    "make/compared.html",
    figures=_fooled,
    rows=lambda both: (
        {"model": it.provenance.model, **row} for it in both.attacks for row in _rows(it)
    ),
    data=lambda both: {
        "attacks": list(map(as_data, both.attacks)),
        "differences": as_data(both.differences),
    },
    draw=None,
)
