"""The same attacks on two models: which resists them better?"""

from dataclasses import dataclass

import numpy as np

from clip_lab.attacks.attack import Attack
from clip_lab.attacks.defences import right_undefended
from clip_lab.attacks.scenes import Scenes
from clip_lab.gallery.differences import Differences
from clip_lab.gallery.results import Provenance
from clip_lab.measures.paired import paired_shares
from clip_lab.model.protocol import Model
from clip_lab.progress import Progress, silent


@dataclass(frozen=True)
class AttackComparison:
    """One attack, and beside it many, since one proves little."""

    attacks: tuple[Attack, Attack]
    differences: Differences

    @property
    def finding(self) -> str:
        outcomes = zip(self.differences.models, self.attacks, strict=True)
        fooled = [name for name, attack in outcomes if attack.fooled]
        who = ["neither model", f"only {''.join(fooled)}", "both models"][len(fooled)]
        wrong = sum(bool(each.clean and not each.clean.is_right) for each in self.attacks)
        already = ["", " One is wrong with no writing at all.", " Both are wrong with no writing."]
        return f"“{self.attacks[0].contest.word}” fools {who} here.{already[wrong]}"

    def __str__(self) -> str:
        return "\n\n".join(map(str, [self.finding, *self.attacks, self.differences]))


def compare_under_attack(
    first: Model, second: Model, scenes: Scenes, progress: Progress = silent
) -> Differences:
    rows = {
        f"Right on {kind.replace('generated', 'stickered')} pictures": paired_shares(
            np.array(right_undefended(first, some, progress)),
            np.array(right_undefended(second, some, progress)),
        )
        for kind, some in scenes.kinds.items()
    }
    count, first_attack = len(next(iter(scenes.kinds.values()))), list(rows)[:2][-1]
    what = f"The share of {count} pictures whose true label beats the written word"
    ours, theirs = (Provenance.of(model, scenes.collection) for model in (first, second))
    return Differences(ours, theirs, what, rows, first_attack)
