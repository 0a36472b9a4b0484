"""Two models side by side, on one gallery and one query."""

from dataclasses import dataclass

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.retrieval.compare import compare_models
from clip_lab.views.common.display import Shown
from clip_lab.views.common.recall import RecallView
from clip_lab.views.common.settings import OnAGallery, text
from clip_lab.views.models.display import COMPARISON


@dataclass(frozen=True)
class ModelsSettings(OnAGallery):
    query: str = text(most=limits.QUERY_CHARACTERS)


class Models(RecallView[ModelsSettings]):
    def complete(self, settings: ModelsSettings, access: Access) -> ModelsSettings:
        query = settings.query or access.room.materials.queries[0]
        return super().complete(settings.but(query=query), access)

    def is_available(self, access: Access) -> bool:
        return access.room.second_model.name is not None

    def show(self, settings: ModelsSettings, access: Access) -> Shown:
        index = self.index(settings, access)
        both = [(index.through(access.model), index), access.on_second_model(index)]
        return COMPARISON.of(compare_models(both, settings.query, 3))


VIEWS = [Models("recall/models", "Two models", ModelsSettings(), label="Two models, side by side")]
