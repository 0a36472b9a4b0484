"""The attack being studied, against each defence."""

from clip_lab.attacks.defended import defend_attack
from clip_lab.classroom.access import Access
from clip_lab.views.common.attack import AttackSettings, AttackView, ask_for_what_is_missing
from clip_lab.views.common.display import (
    Shown,
)
from clip_lab.views.defend.display import DEFENDED


class Defend(AttackView[AttackSettings]):
    def show(self, settings: AttackSettings, access: Access) -> Shown:
        if question := ask_for_what_is_missing(settings, access):
            return question
        access.await_writing_probe()
        model, index = access.exact_model, access.index(settings.gallery, partial=True)
        attack = settings.run(model, access, controls=False, explain=False)
        return DEFENDED.of(defend_attack(model, attack, index), index, check=access.room.self_check)


VIEWS = [
    Defend(
        tab="attack",
        name="defend",
        label="My attack",
        title="Defending an attack",
        defaults=AttackSettings(),
    )
]
