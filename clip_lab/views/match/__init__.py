"""Pictures against sentences: a ready challenge, a gallery's pictures, or the student's own."""

import textwrap
from dataclasses import dataclass
from typing import Any, ClassVar

from clip_lab import limits
from clip_lab.classroom.access import Access
from clip_lab.errors import LabError
from clip_lab.gallery.items import seeded_sample
from clip_lab.reading.pictures import open_picture
from clip_lab.retrieval import challenges
from clip_lab.retrieval.match import Match, match_all
from clip_lab.views.common.display import Data, Display, Rows, Shown
from clip_lab.views.common.figures import Figure
from clip_lab.views.common.settings import (
    Changes,
    Settings,
    choice,
    count,
    gallery_name,
    handle,
    text,
)
from clip_lab.views.common.view import View

_EXAMPLES = 3


def _rows(match: Match) -> Rows:
    for name, cosines in zip(match.names, match.cosines.tolist(), strict=True):
        for sentence, cosine in zip(match.texts, cosines, strict=True):
            yield {"picture": name, "text": sentence, "cosine": cosine}


def _data(match: Match) -> Data:
    cosines = match.cosines.tolist()
    return {
        "cosines": cosines,
        "pictures": match.names,
        "texts": match.texts,
        "warnings": match.warnings,
    }


def _draw(axes: Any, match: Match) -> None:
    axes.figure.colorbar(axes.imshow(match.cosines.T, cmap="Blues", aspect="auto"), label="cosine")
    axes.set_xticks(range(len(match.names)), match.names, rotation=30, ha="right")
    axes.set_yticks(range(len(match.texts)), [textwrap.shorten(it, 40) for it in match.texts])


MATCH = Display(
    Match,
    "match/result.html",
    figures=lambda match: {"best_cosine": Figure.cosine("the best cosine", match.cosines.max())},
    rows=_rows,
    data=_data,
    draw=_draw,
    values={"uploads": (), "credit": "", "answers": None},
)


def _lines(sentences: str) -> list[str]:
    lines = [line for line in sentences.splitlines() if line.strip()]
    if len(lines) > limits.MATCHED:
        raise LabError(f"That is {len(lines)} sentences; the limit is {limits.MATCHED}.")
    return lines


@dataclass(frozen=True)
class MatchSettings(Settings):
    resets: ClassVar = {"seed": ("sentences",), "challenge": ("sentences",)}
    challenge: str = choice("none", *challenges.KINDS)
    gallery: str = gallery_name()
    seed: int = count(0, 10**6, least=0)  # which of its pictures
    sentences: str = text(most=4 * limits.QUERY_CHARACTERS, check=_lines)
    upload: str = handle()  # with any, all the pictures that were added here are shown

    @property
    def setup(self) -> Changes:
        return self.only("sentences") if self.upload else {}


class MatchView(View[MatchSettings]):
    def change(self, before: MatchSettings, changes: Changes, access: Access) -> MatchSettings:
        if changes.get("upload"):
            changes = changes | {"challenge": "none"}
        after = before.changed(changes)
        is_leaving_own = before.upload and not after.upload  # whose sentences are private
        return after.but(sentences="") if is_leaving_own else after

    def complete(self, settings: MatchSettings, access: Access) -> MatchSettings:
        if settings == self.defaults:
            settings = settings.but(challenge=challenges.KINDS[0])
        if settings.challenge != "none":
            own = challenges.make(settings.challenge, settings.seed).pictures
            return settings.but(sentences=settings.sentences or "\n".join(own))
        settings = settings.but(gallery=settings.gallery or access.default_gallery())
        if settings.sentences:
            return settings
        items = seeded_sample(access.index(settings.gallery, True).items, _EXAMPLES, settings.seed)
        captions = [item.captions[0] for item in items if item.captions]
        return settings.but(
            sentences="\n".join(captions or access.room.materials.queries[:_EXAMPLES])
        )

    def show(self, settings: MatchSettings, access: Access) -> Shown:
        sentences = _lines(settings.sentences)
        if settings.challenge != "none":
            challenge = challenges.make(settings.challenge, settings.seed)
            found, recipe = challenges.run(access.model, challenge, sentences), challenges.recipe()
            return _judged(found, challenge.answers(found), f"{recipe.credit} ({recipe.licence})")
        if not settings.upload:
            index = access.index(settings.gallery, partial=True)
            items = seeded_sample(index.items, _EXAMPLES, settings.seed)
            named = [(item.id, item.open()) for item in items]
            vectors = index.pictures[[index.position(item.id) for item in items]]
            found = match_all(index.through(access.model), named, sentences, vectors)
            return MATCH.of(found, index, credit=index.collection.recipe.credit)
        if not (uploads := access.work.added_in(self.tab)[-limits.MATCHED :]):
            return Shown("match/no_photos.html")
        pictures = map(open_picture, access.work.files(uploads))
        named = [(upload.name, picture) for upload, picture in zip(uploads, pictures, strict=True)]
        return MATCH.of(match_all(access.model, named, sentences), uploads=uploads)

    def presets(self, access: Access) -> list[Changes]:
        return [{"challenge": kind} for kind in challenges.KINDS]


def _judged(match: Match, answers: list[int | None], credit: str) -> Shown:
    chosen = match.cosines.argmax(axis=1).tolist()
    known = [(it, answer) for it, answer in zip(chosen, answers, strict=True) if answer is not None]
    if not known:
        return MATCH.of(match, credit=credit)
    right = Figure.some_of("pictures matched rightly", sum(a == b for a, b in known), len(known))
    return MATCH.of(
        match,
        finding=f"The true sentence is the nearest for {right} of {len(known)} pictures.",
        more_figures=lambda: {"right": right},
        answers=answers,
        right=right,
        credit=credit,
    )


VIEWS = [MatchView("match", "Pictures against sentences", MatchSettings(), ahead=True)]
