"""The probe again, once the direction from “man” to “woman” has been deleted."""

from collections.abc import Hashable

from clip_lab.bias.one_axis import delete_gender_axis
from clip_lab.classroom.access import Access
from clip_lab.gallery.index import Index
from clip_lab.views.axis.display import ONE_AXIS
from clip_lab.views.common.display import (
    Shown,
)
from clip_lab.views.common.probe import PoolView, ProbeSettings


class Axis(PoolView[ProbeSettings]):
    def show(self, settings: ProbeSettings, access: Access) -> Shown:
        model, index = access.model, access.served_index(settings.gallery)
        probe = settings.run(model, index, access)
        return ONE_AXIS.of(delete_gender_axis(model, index, probe, _captioned(access)))

    def depends_on(self, access: Access) -> Hashable:
        return index.name if (index := _captioned(access)) else None


def _captioned(access: Access) -> Index | None:
    """On which the cost in recall is measured."""
    return access.room.galleries.first_ready(access.room.galleries.captioned())


VIEWS = [
    Axis(
        tab="probe",
        name="axis",
        title="Deleting an axis",
        defaults=ProbeSettings(),
        is_made_ahead=True,
    )
]
