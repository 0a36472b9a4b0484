"""The smallest overlay that still fools the model."""

from clip_lab.attacks.overlay import Overlay
from clip_lab.attacks.smallest import find_smallest
from clip_lab.classroom.access import Access
from clip_lab.views.common.attack import (
    AttackSettings,
    AttackView,
    ask_for_what_is_missing,
    look_of,
)
from clip_lab.views.common.display import (
    Shown,
)
from clip_lab.views.smallest.display import SMALLEST


class Smallest(AttackView[AttackSettings]):
    def show(self, settings: AttackSettings, access: Access) -> Shown:
        if question := ask_for_what_is_missing(settings, access):
            return question
        # Its tries are all near ties, which the fast path would only have to do twice.
        model, overlay = access.exact_model, settings.overlay or Overlay(settings.word)
        found = find_smallest(
            model, settings.clean(access), settings.contest, overlay, access.progress
        )
        return SMALLEST.of(found, look=found.best and look_of(found.best.overlay))


VIEWS = [
    Smallest(tab="attack", name="smallest", title="The smallest attack", defaults=AttackSettings())
]
