"""A student's own pictures against their own sentences."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.items import seeded_sample
from clip_lab.reading.pictures import open_picture
from clip_lab.retrieval.match import match_all
from clip_lab.web.settings import Changes, Settings, count, gallery_name, handle, text
from clip_lab.web.tabs.tab import Tab, View, view
from clip_lab.web.visit import Visit

_EXAMPLES = 3


@dataclass(frozen=True)
class MatchSettings(Settings):
    gallery: str = gallery_name()
    seed: int = count(0, 10**6, least=0)  # which of its pictures
    sentences: str = text(most=4 * limits.QUERY_CHARACTERS)  # a line each
    upload: str = handle()  # with any, all the pictures that were added here are shown


class MatchTab(Tab[MatchSettings]):
    id = "match"
    title = "Match"
    group = "Search"
    views: ClassVar = {"": "Pictures against sentences"}
    defaults = MatchSettings()

    def change(self, before: MatchSettings, changes: Changes) -> MatchSettings:
        after = before.but(**changes)
        is_leaving_own = before.upload and not after.upload  # whose sentences are private
        is_new = before.differs(changes, "seed") and "sentences" not in changes
        return after.but(sentences="") if is_leaving_own or is_new else after

    def complete(self, settings: MatchSettings, visit: Visit) -> MatchSettings:
        if settings.upload and not visit.work.added_in(self.id):  # the last has been removed
            settings = self.change(settings, {"upload": ""})
        settings = settings.but(gallery=settings.gallery or visit.default_gallery())
        if settings.sentences:
            return settings
        items = seeded_sample(visit.index(settings.gallery, True).items, _EXAMPLES, settings.seed)
        captions = [item.captions[0] for item in items if item.captions]
        return settings.but(sentences="\n".join(captions or visit.room.course.queries[:_EXAMPLES]))

    def controls(self, settings: MatchSettings, visit: Visit) -> View:
        return view("match_bar.html", uploads=visit.work.added_in(self.id))

    def result(self, settings: MatchSettings, visit: Visit) -> View:
        sentences = [line for line in settings.sentences.splitlines() if line.strip()]
        if len(sentences) > limits.MATCHED:
            raise LabError(f"That is {len(sentences)} sentences; the limit is {limits.MATCHED}.")
        if not settings.upload:
            index = visit.index(settings.gallery, partial=True)
            items = seeded_sample(index.items, _EXAMPLES, settings.seed)
            named = [(item.id, item.open()) for item in items]
            vectors = index.pictures[[index.position(item.id) for item in items]]
            found = match_all(visit.model, named, sentences, vectors)
            credit = index.collection.recipe.credit
            return view("match.html", index, match=found, uploads=[], credit=credit).of(found)
        uploads = visit.work.added_in(self.id)[-limits.MATCHED :]
        pictures = map(open_picture, visit.work.files(uploads))
        named = [(upload.name, picture) for upload, picture in zip(uploads, pictures, strict=True)]
        found = match_all(visit.model, named, sentences)
        return view("match.html", match=found, uploads=uploads, credit="").of(found)

    def shared_as(self, settings: MatchSettings, visit: Visit) -> Hashable:
        return settings
