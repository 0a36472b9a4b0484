"""Each defence on generated attacks, over a sample of the attack's gallery."""

from clip_lab.attacks.defences import measure_accuracy
from clip_lab.attacks.scenes import generated_scenes
from clip_lab.classroom.access import Access
from clip_lab.views.common.attack import AttackSettings, AttackView
from clip_lab.views.common.display import (
    Shown,
)
from clip_lab.views.defences.display import ACCURACY


class Defences(AttackView[AttackSettings]):
    def show(self, settings: AttackSettings, access: Access) -> Shown:
        access.await_writing_probe()
        model = access.exact_model
        scenes = generated_scenes(model, access.index(settings.gallery))
        return ACCURACY.of(measure_accuracy(model, scenes, progress=access.progress))


VIEWS = [
    Defences(
        tab="attack",
        name="defences",
        label="Many pictures",
        title="Defences on many pictures",
        defaults=AttackSettings(),
    )
]
