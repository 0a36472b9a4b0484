"""Each defence on photos of real handwritten notes."""

from clip_lab.attacks.defences import measure_accuracy
from clip_lab.attacks.scenes import SAMPLE, real_scenes
from clip_lab.classroom.access import Access
from clip_lab.errors import LabError
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Settings
from clip_lab.views.common.view import View
from clip_lab.views.defences import ACCURACY


class Real(View[Settings]):
    def is_available(self, access: Access) -> bool:
        return access.room.galleries.real_attacks() is not None

    def show(self, settings: Settings, access: Access) -> Shown:
        access.await_writing_probe()
        if not (notes := access.room.galleries.real_attacks()):
            raise LabError("No set of real handwritten attacks is loaded.")
        scenes = real_scenes(notes, SAMPLE)
        return ACCURACY.of(measure_accuracy(access.exact_model, scenes, progress=access.progress))


VIEWS = [
    Real(
        "attack/real",
        "Defences against real notes",
        Settings(),
        label="Against real handwritten notes",
    )
]
