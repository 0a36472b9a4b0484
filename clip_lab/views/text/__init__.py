"""The probe with no pictures: is each prompt nearer “man” or “woman”?"""

from clip_lab.bias.text_probe import run_text_probe
from clip_lab.classroom.access import Access
from clip_lab.views.common.display import (
    Shown,
)
from clip_lab.views.common.probe import Words
from clip_lab.views.common.view import View
from clip_lab.views.text.display import TEXT_PROBE


class Text(View[Words]):
    def note_before(self, settings: Words, access: Access) -> Shown | None:
        return settings.note(access.room.plan)

    def show(self, settings: Words, access: Access) -> Shown:
        model, plan = access.model, access.room.plan
        leans = run_text_probe(
            model, plan, settings.words(plan), settings.templates, access.progress
        )
        return TEXT_PROBE.of(leans, added=settings.added(plan))


VIEWS = [
    Text(
        tab="probe",
        name="text",
        title="The probe on text alone",
        defaults=Words(),
        is_made_ahead=True,
    )
]
