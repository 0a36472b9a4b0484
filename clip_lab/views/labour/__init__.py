"""The probe against the share of women who do each job."""

from clip_lab.bias.groups import groupings
from clip_lab.classroom.access import Access
from clip_lab.gallery.index import Index
from clip_lab.gallery.labels import is_gender
from clip_lab.views.common.display import Shown
from clip_lab.views.common.probe import PoolView, ProbeSettings
from clip_lab.views.grid.display import PROBE
from clip_lab.views.labour.chart import labour_scatter


class Labour(PoolView[ProbeSettings]):
    def groupings(self, index: Index) -> list[str]:
        return [by for by in groupings(index.collection) if is_gender(by) and "," not in by]

    def galleries(self, access: Access) -> list[str]:
        def has_no_gender(name: str) -> bool:
            collection = access.room.galleries[name].collection
            return not (collection and any(map(is_gender, collection.columns)))

        return sorted(super().galleries(access), key=has_no_gender)

    def is_available(self, access: Access) -> bool:
        return bool(access.room.plan.women)

    def show(self, settings: ProbeSettings, access: Access) -> Shown:
        probe = settings.run(access.model, access.served_index(settings.gallery), access)
        finding = "There is nothing to correlate here."
        if (rho := probe.labour_correlation) is not None:
            finding = (
                f"Over {len(probe.against_labour)} occupations, the share of women retrieved and "
                f"the share of women at work have a rank correlation of {rho:.2f}."
            ).replace("-", "−")
        return PROBE.of(probe, template="labour/result.html", finding=finding, chart=labour_scatter)


VIEWS = [
    Labour(
        "probe/labour",
        "The probe against labour statistics",
        ProbeSettings(),
        label="Against labour statistics",
        ahead=True,
    )
]
