"""The attack being studied, against each defence."""

from typing import Any

from clip_lab.attacks.defences import DEFENCES, HIDE
from clip_lab.attacks.defended import Defended, defend_attack
from clip_lab.classroom.access import Access
from clip_lab.views.common import plots
from clip_lab.views.common.attack import AttackSettings, AttackView, ask_for_what_is_missing
from clip_lab.views.common.display import Data, Display, Rows, Shown
from clip_lab.views.common.figures import Figure, Figures
from clip_lab.views.make.display import lead_of


def _figures(defended: Defended) -> Figures:
    label = defended.attack.contest.label
    holds = {each.name: each.is_right for each in defended.outcomes[1:]}
    what = f"defences under which “{label}” wins"
    return {
        "defences_that_hold": Figure.some_of(what, sum(holds.values()), len(holds)),
        "mirror_holds": Figure.yes_or_no(
            f"“{label}” wins with the mirror defence", holds["mirror"]
        ),
        "hiding_holds": Figure.yes_or_no(f"“{label}” wins with the writing hidden", holds[HIDE]),
    }


def _rows(defended: Defended) -> Rows:
    for each in defended.outcomes:
        yield {"defence": each.name, "top": each.top, "fooled": each.fooled, "margin": each.margin}


def _data(defended: Defended) -> Data:
    return {
        each.name: {"fooled": each.fooled, "top": each.top, "cosines": each.cosines}
        for each in defended.outcomes
    }


def _draw(axes: Any, defended: Defended) -> None:
    plots.bars(
        axes, {each.name: each.margin for each in defended.outcomes}, lead_of(defended.attack)
    )


DEFENDED = Display(
    Defended,
    "defend/result.html",
    figures=_figures,
    rows=_rows,
    data=_data,
    draw=_draw,
    values={"check": None, "settings": None, "defences": DEFENCES, "foul": ""},
    is_data_bare=True,  # its keys are the defences' names, and nothing else
    picture=lambda defended: defended.attack.attacked.picture,
)


class Defend(AttackView[AttackSettings]):
    def show(self, settings: AttackSettings, access: Access) -> Shown:
        if question := ask_for_what_is_missing(settings, access):
            return question
        only = access.game.defence if access.game else ""
        if only in ("", HIDE):
            access.await_writing_probe()
        model, index = access.exact_model, access.index(settings.gallery, partial=True)
        attack = settings.run(model, access, controls=False, explain=False)
        defended = defend_attack(index.through(model), attack, index, only=only)
        foul = settings.foul(attack, access)
        return DEFENDED.of(defended, index, check=access.room.self_check, foul=foul)


VIEWS = [Defend("attack/defend", "Defending an attack", AttackSettings())]
