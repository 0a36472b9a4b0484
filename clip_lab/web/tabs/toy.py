"""The lecture's worked example. It works even when no model does."""

import contextlib
from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from clip_lab.errors import LabError
from clip_lab.retrieval import toy, typed
from clip_lab.retrieval.toy_table import parse_vectors
from clip_lab.web.settings import Changes, Settings, choice, count, handle, number, text
from clip_lab.web.tabs.recall import offered_views
from clip_lab.web.tabs.tab import Tab, View, view
from clip_lab.web.visit import Visit


@dataclass(frozen=True)
class ToySettings(Settings):
    view: str = choice("turn", "cosines")
    # That of "woman" at first, and later perhaps that of a row of the student's table.
    angle: float = number(round(toy.LECTURE.points[3].angle, 3), -180, 180, personal=True)
    gold: str = text()
    upload: str = handle()
    vectors: str = text(most=1000)  # typed, in place of the lecture's
    normalise: str = choice("on", "off")
    cosines: str = text(typed.QUESTION_4, needed=True)
    picture: int = count(2, typed.MOST)  # which of the cosines is gold's
    k: int = count(3, typed.MOST)


class ToyTab(Tab[ToySettings]):
    id = "toy"
    title = "Worked example"
    group = "Recall"
    views: ClassVar = {"turn": "The worked example", "cosines": "Ranking by given cosines"}
    defaults = ToySettings()

    def change(self, before: ToySettings, changes: Changes) -> ToySettings:
        after = (self.defaults if before.differs(changes, "upload") else before).but(**changes)
        if before.differs(changes, "vectors") and after.vectors:
            with contextlib.suppress(LabError):  # showing it will say what is wrong
                names = [point.name for point in typed.typed_vectors(after.vectors).gallery]
                return after if after.gold in names else after.but(gold="")
        return after

    def complete(self, settings: ToySettings, visit: Visit) -> ToySettings:
        if not (settings.upload or settings.vectors):
            return settings.but(gold=settings.gold or "ceo")
        if settings.angle == self.defaults.angle:  # the table's own query goes before the lecture's
            with contextlib.suppress(LabError):  # showing it will say what is wrong
                space = _table(settings, visit)
                if queries := space.named("woman") or space.queries:
                    return settings.but(angle=round(queries[0].angle, 3))
        return settings

    def controls(self, settings: ToySettings, visit: Visit) -> View:
        return view(
            "toy_bar.html",
            views=offered_views(next(iter(visit.room.galleries.captioned()), ""), visit),
            uploads=visit.work.added_in(self.id),
            lecture=typed.as_text(toy.LECTURE),
            lecture_angle=self.defaults.angle,
            question_5=typed.QUESTION_5,
        )

    def result(self, settings: ToySettings, visit: Visit) -> View:
        if settings.view == "cosines":
            ranked = typed.rank_typed(settings.cosines, settings.picture, settings.k)
            return view("toy_cosines.html", ranked=ranked).of(ranked)
        space, turn, effect = _table(settings, visit), None, ""
        if space.is_flat:
            turn = toy.turn_query(space, settings.angle, settings.gold, settings.normalise == "on")
            effect = toy.effect_of_normalising(turn)
        try:
            leans, no_table = toy.occupation_table(space), ""
        except LabError as error:
            leans, no_table = [], str(error)
        cosines = toy.cosines_of(space)
        shown = {"turn": turn, "effect": effect, "leans": leans, "no_table": no_table}
        return View("toy.html", {"space": space, "cosines": cosines, **shown}).of(turn or cosines)

    def shared_as(self, settings: ToySettings, visit: Visit) -> Hashable:
        return settings


def _table(settings: ToySettings, visit: Visit) -> toy.VectorTable:
    if not settings.upload:
        return typed.typed_vectors(settings.vectors) if settings.vectors else toy.LECTURE
    if not (file := visit.work.file(settings.upload)):
        raise LabError("That table is not in this browser. Load it again.")
    return parse_vectors(file, "Your table")
