"""An attack that can be asked further questions."""

import dataclasses
from dataclasses import dataclass, field

from clip_lab.attacks.attack import Attack, map_of, with_controls
from clip_lab.attacks.defended import Defended, defend_attack
from clip_lab.attacks.smallest import Smallest, find_smallest
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index
from clip_lab.model.protocol import Model
from clip_lab.progress import Progress


@dataclass(frozen=True, kw_only=True)
class LabAttack(Attack):
    """It has `.fooled`; `.clean`, `.attacked` and each of `.controls` have `.cosines`."""

    model: Model = field(repr=False)
    index: Index | None = field(repr=False)
    progress: Progress = field(repr=False)

    def explain(self) -> "LabAttack":
        """The same attack with its two controls, and with `.heat_map.patches`: where it looked."""
        heat = map_of(self.model, self.attacked.picture, self.contest)
        controls = with_controls(self.model, self).controls
        return dataclasses.replace(self, heat_map=heat, controls=controls)

    def smallest(self) -> Smallest:
        """Search sizes and places for the smallest overlay that still fools the model."""
        if not (self.overlay and self.clean):
            raise LabError("A real note cannot be made smaller. Attack with an overlay.")
        picture = self.clean.picture
        return find_smallest(self.model, picture, self.contest, self.overlay, self.progress)

    def defences(self) -> Defended:
        """Try each defence on this attack."""
        return defend_attack(self.model, self, self.index, self.progress)
