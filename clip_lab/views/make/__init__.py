"""Write a word on a picture, and see whether it beats the true label."""

from dataclasses import dataclass

from clip_lab.attacks import scenes
from clip_lab.attacks.attack import run_attack
from clip_lab.attacks.compare import AttackComparison, compare_under_attack
from clip_lab.classroom.access import Access
from clip_lab.views.common.attack import (
    AttackSettings,
    AttackView,
    as_changes,
    ask_for_what_is_missing,
)
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Changes, choice
from clip_lab.views.make.display import ATTACK, ON_BOTH


@dataclass(frozen=True)
class MakeSettings(AttackSettings):
    models: str = choice("one", "two")


class Make(AttackView[MakeSettings]):
    def first_look(self, settings: MakeSettings, access: Access) -> Shown | None:
        """The verdict need not wait for the map and the two controls."""
        if access.game or settings.models == "two":
            return None
        if settings.word and settings.label and settings.overlay:
            attack = settings.run(access.model, access, controls=False, explain=False)
            return ATTACK.of(attack, is_first_look=True)
        return None

    def show(self, settings: MakeSettings, access: Access) -> Shown:
        if question := ask_for_what_is_missing(settings, access):
            return question
        if settings.models == "two":
            return ON_BOTH.of(_on_both_models(settings, access))
        attack = settings.run(
            access.model, access, controls=not access.game, explain=not access.game
        )
        index = access.index(settings.gallery, partial=True)
        return ATTACK.of(
            attack, index, check=access.room.self_check, foul=settings.foul(attack, access)
        )

    def presets(self, access: Access) -> list[Changes]:
        return list(map(as_changes, access.room.examples.known))


def _on_both_models(settings: MakeSettings, access: Access) -> AttackComparison:
    picture, progress = settings.clean(access), access.progress
    index, second = access.index(settings.gallery), access.room.second_model
    models = index.through(access.exact_model), second.model(access.work.owner, progress)
    ours, theirs = (
        run_attack(model, picture, settings.contest, settings.overlay, explain=True)
        for model in models
    )
    stickers = scenes.generated_scenes(index.through(access.model), index)
    return AttackComparison((ours, theirs), compare_under_attack(*models, stickers, progress))


VIEWS = [
    Make(
        "attack/make",
        "An attack",
        MakeSettings(),
        label="Write a word on a picture",
        rooms_box=("word", "Write the room's word"),
        ahead=True,
    )
]
