"""A view run for its result rather than for the screen: for a step, the journal, or marking."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from clip_lab.classroom.access import Access
from clip_lab.course.journal import Claim
from clip_lab.errors import NotReady
from clip_lab.gallery.items import Item
from clip_lab.gallery.results import Provenance
from clip_lab.views.common.display import Shown
from clip_lab.views.common.figures import Figures
from clip_lab.views.common.settings import Settings
from clip_lab.views.common.view import View


@dataclass(frozen=True)
class Outcome:
    view: View[Any]
    settings: Settings  # whole
    shown: Shown

    @property
    def result(self) -> Any:
        return self.shown.result

    @property
    def figures(self) -> Figures:
        return self.shown.figures()

    def printed(self, src: Callable[[Item], str], marks: Sequence[tuple[str, int]] = ()) -> Markup:
        """`src` gives a picture's address."""
        return self.shown.printed(settings=self.settings, src=src, marks=marks, is_kept=True)

    @property
    def claim(self) -> Claim:
        result = getattr(self.result, "differences", self.result)  # two models go by the first
        source = getattr(result, "provenance", Provenance("", ""))
        return Claim(
            tab=self.view.tab,
            settings=self.view.stored(self.settings),
            figures={name: figure.value for name, figure in self.figures.items()},
            model=source.model,
            revision=source.revision,
            gallery_size=source.gallery_size,
            exact=source.exact,
        )


def run_view(view: View[Any], settings: Settings, access: Access) -> Outcome:
    access = access.for_the_record()
    settings = view.complete(settings, access)
    shown = view.show(settings, access if settings.is_private else access.without_work())
    if shown.awaited:
        raise NotReady(f"Not ready yet ({access.room.activity}).")
    return Outcome(view, settings, shown)
