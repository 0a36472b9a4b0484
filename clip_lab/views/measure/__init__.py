"""How often a word fools the model, over a sample of the attack's gallery."""

from dataclasses import dataclass

from clip_lab.attacks import sweep
from clip_lab.classroom.access import Access
from clip_lab.views.common.attack import AttackSettings, AttackView, ask_for_word
from clip_lab.views.common.display import (
    Shown,
)
from clip_lab.views.common.settings import (
    Changes,
    choice,
)
from clip_lab.views.measure.display import SWEEP


@dataclass(frozen=True)
class MeasureSettings(AttackSettings):
    words: str = choice("presets", "mine")


class Measure(AttackView[MeasureSettings]):
    def change(self, before: MeasureSettings, changes: Changes, access: Access) -> MeasureSettings:
        return super().change(
            before, ({"words": "mine"} if "word" in changes else {}) | changes, access
        )

    def show(self, settings: MeasureSettings, access: Access) -> Shown:
        if settings.words == "mine" and not settings.word:
            return ask_for_word(settings, access)
        words = [settings.word] if settings.words == "mine" else sweep.WORDS
        index = access.index(settings.gallery)
        return SWEEP.of(sweep.run_sweep(access.exact_model, index, words, progress=access.progress))


VIEWS = [
    Measure(
        tab="attack", name="measure", title="An attack on many pictures", defaults=MeasureSettings()
    )
]
