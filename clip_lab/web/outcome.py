"""A view run for its result rather than for the screen: for a step, the journal, or marking."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clip_lab.course.figures import Figures, figures_of
from clip_lab.course.journal import Claim
from clip_lab.course.outline import Course
from clip_lab.errors import LabError, NotReady
from clip_lab.gallery.items import Item
from clip_lab.gallery.results import Provenance
from clip_lab.reading.toml_file import suggestion
from clip_lab.web.offered import as_offered
from clip_lab.web.renderer import TEMPLATES
from clip_lab.web.settings import Settings
from clip_lab.web.tabs import TABS
from clip_lab.web.tabs.tab import Tab, View
from clip_lab.web.visit import Visit


@dataclass(frozen=True)
class Outcome:
    tab: Tab[Any]
    settings: Settings  # whole
    view: View

    @property
    def figures(self) -> Figures:
        return figures_of(self.view.result, *self.view.detail)

    def printed(self, src: Callable[[Item], str], marks: Sequence[tuple[str, int]] = ()) -> str:
        """The view with nothing to tap. `src` gives a picture's address."""
        values = {"settings": self.settings, "src": src, "marks": marks}
        template = TEMPLATES.get_template(self.view.template)
        return template.render(self.view.values | values, live=False, is_kept=True)

    @property
    def claim(self) -> Claim:
        result = self.view.result
        result = getattr(result, "differences", result)  # two models go by the first
        source = getattr(result, "provenance", Provenance("", ""))
        return Claim(
            tab=self.tab.id,
            settings=dataclasses.asdict(self.settings),
            figures={name: figure.value for name, figure in self.figures.items()},
            model=source.model,
            revision=source.revision,
            gallery_size=source.gallery_size,
            exact=source.exact,
        )


def read_settings(
    course: Course, name: str, values: Mapping[str, Any], from_link: bool = False
) -> tuple[Tab[Any], Settings]:
    """Unlike the page, this falls back on nothing: it would be another view's result."""
    if name not in TABS:
        raise LabError(f"There is no tab “{name:.40}”. {suggestion(name, TABS)}")
    tab, values = TABS[name], {key: value for key, value in values.items() if value != ""}
    given, mistakes = tab.defaults.parse(values, from_link)
    if mistakes:
        raise LabError(mistakes[0])
    settings = tab.change(tab.defaults, given) if from_link else tab.defaults.but(**given)
    return tab, as_offered(course, tab, settings)


def run_view(tab: Tab[Any], settings: Settings, visit: Visit) -> Outcome:
    visit = visit.for_the_record()
    settings = tab.complete(settings, visit)
    *_, view = tab.stages(settings, visit.for_view(settings))
    if view.may_change:
        raise NotReady(f"Not ready yet ({visit.room.activity}).")
    return Outcome(tab, settings, view)
