"""The lecture's worked example: turn a query among a few vectors. It needs no model."""

from dataclasses import dataclass
from typing import Any, ClassVar

from clip_lab.classroom.access import Access
from clip_lab.errors import LabError
from clip_lab.retrieval import toy, typed
from clip_lab.retrieval.toy_table import parse_vectors
from clip_lab.views.common.display import Shown
from clip_lab.views.common.settings import Changes, Settings, choice, handle, number, text
from clip_lab.views.common.view import View
from clip_lab.views.turn.display import COSINES, TURNED


@dataclass(frozen=True)
class TurnSettings(Settings):
    resets: ClassVar = {"upload": ("angle", "gold", "vectors", "normalise")}
    # That of "woman" at first, and later perhaps that of a row of the student's table.
    angle: float = number(round(toy.LECTURE.points[3].angle, 3), -180, 180, personal=True)
    gold: str = text()
    upload: str = handle()
    vectors: str = text(most=1000, check=typed.typed_vectors)  # in place of the lecture's
    normalise: str = choice("on", "off")

    @property
    def setup(self) -> Changes:
        is_own = self.upload or self.vectors not in ("", typed.QUESTION_5)
        return self.only("angle", "gold", "normalise", "vectors") if is_own else {}

    def table(self, access: Access) -> toy.VectorTable:
        if not self.upload:
            return typed.typed_vectors(self.vectors) if self.vectors else toy.LECTURE
        if not (file := access.work.file(self.upload)):
            raise LabError("That table is not in this browser. Load it again.")
        return parse_vectors(file, "Your table")


EXERCISES = {"lecture_angle": TurnSettings.angle, "question_5": typed.QUESTION_5}


class Turn(View[TurnSettings]):
    def change(self, before: TurnSettings, changes: Changes, access: Access) -> TurnSettings:
        after = before.changed(({"upload": ""} if changes.get("vectors") else {}) | changes)
        if before.differs(changes, "vectors") and not after.upload:
            names = [point.name for point in after.table(access).gallery]
            return after if after.gold in names else after.but(gold="")
        return after

    def complete(self, settings: TurnSettings, access: Access) -> TurnSettings:
        if not (settings.upload or settings.vectors):
            return settings.but(gold=settings.gold or "ceo")
        if settings.angle == self.defaults.angle:  # the table's own query goes before the lecture's
            space = settings.table(access)
            if queries := space.named("woman") or space.queries:
                return settings.but(angle=round(queries[0].angle, 3))
        return settings

    def controls(self, settings: TurnSettings, access: Access) -> dict[str, Any]:
        return EXERCISES | {"lecture": typed.as_text(toy.LECTURE)}

    def show(self, settings: TurnSettings, access: Access) -> Shown:
        space = settings.table(access)
        cosines = toy.cosines_of(space)
        try:
            leans, no_table = toy.occupation_table(space), ""
        except LabError as error:
            leans, no_table = [], str(error)
        values: dict[str, Any] = {
            "space": space,
            "cosines": cosines,
            "leans": leans,
            "no_table": no_table,
        }
        if not space.is_flat:
            length = len(space.points[0].vector)
            finding = (
                f"Vectors of {length} numbers cannot be drawn, but their cosines work the same."
            )
            return COSINES.of(cosines, finding=finding, turn=None, **values)
        turn = toy.turn_query(space, settings.angle, settings.gold, settings.normalise == "on")
        return TURNED.of(turn, turn=turn, effect=toy.effect_of_normalising(turn), **values)


VIEWS = [
    Turn(
        "toy/turn",
        "The worked example",
        TurnSettings(),
        label="Turn the query",
        needs_model=False,
        ahead=True,
    )
]
