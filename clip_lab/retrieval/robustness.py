"""Recall on one seeded sample as its pictures shift, or its captions change language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index, owners_of
from clip_lab.gallery.items import Item, seeded_sample
from clip_lab.gallery.results import KS, Provenance, Recall, Result
from clip_lab.measures.chance import sign_test
from clip_lab.measures.recall import Ranks, rank_both_ways
from clip_lab.model.protocol import Model
from clip_lab.model.results import remembered
from clip_lab.progress import Progress, part_of, silent
from clip_lab.reading.pictures import Picture
from clip_lab.retrieval import shifts

VERSION = 1  # of `_rank_sample`
SAMPLE = 100
_LEVEL = 0.05
LANGUAGES = {
    "en": "English",
    "de": "German",
    "fr": "French",
    "es": "Spanish",
    "ru": "Russian",
    "ar": "Arabic",
    "ja": "Japanese",
    "zh": "Chinese",
}


@dataclass(frozen=True)
class Condition:
    name: str
    recall: Recall
    example: Picture | str  # the sample's first picture, or its caption, in this condition
    truncated: int = 0  # captions longer than the model reads
    unknown: int = 0  # captions mostly unknown to the tokenizer


@dataclass(frozen=True)
class Robustness(Result):
    provenance: Provenance
    size: int
    seed: int
    conditions: list[Condition]  # the first is the one to compare with

    @property
    def hardest(self) -> Condition:
        return min(self.conditions[1:], key=lambda each: each.recall.text_to_image.recall(1))

    @property
    def falls_clearly(self) -> bool:
        """By a sign test over the pictures, allowing for the hardest having been picked out."""
        base, hardest = (it.recall.text_to_image for it in (self.conditions[0], self.hardest))
        lost = np.bincount(base.pictures, (base.ranks == 1).astype(int) - (hardest.ranks == 1))
        return sign_test(lost, _LEVEL / (len(self.conditions) - 1)).verdict == "above chance"

    @property
    def finding(self) -> str:
        first = {each.name: each.recall.text_to_image.recall(1) for each in self.conditions}
        base, worst = self.conditions[0].name, self.hardest.name
        start = f"Among {self.size} pictures, text → image recall@1"
        if first[worst] >= first[base]:
            return f"{start} is {first[base]:.0%} ({base}), and no other condition is lower."
        return f"{start} falls from {first[base]:.0%} ({base}) to {first[worst]:.0%} ({worst})."

    def __str__(self) -> str:
        lines = [self.finding, f"{'R@1/5/10':16}{'text → image':>21}{'image → text':>21}"]
        for each in self.conditions:
            both = each.recall.directions.values()
            line = f"{each.name:16}" + "".join(f"{r.recall(k):7.1%}" for r in both for k in KS)
            line += f"  {each.unknown} mostly unknown to the tokenizer" if each.unknown else ""
            lines.append(line + (f"  {each.truncated} truncated" if each.truncated else ""))
        return "\n".join([*lines, f"Sample seed {self.seed}. {self.provenance}"])


def measure_shifts(
    model: Model, index: Index, size: int = SAMPLE, seed: int = 0, progress: Progress = silent
) -> Robustness:
    """The sample is the gallery here, so compare rows with each other, not with full recall."""
    index.require_captions()
    sample = [index.items[at] for at in _sample(np.unique(index.owners).tolist(), size, seed)]
    captions = [caption for item in sample for caption in item.captions]
    owners = owners_of(sample)
    names = ["clean", *shifts.SHIFTS]

    def condition(name: str) -> Condition:
        shifted = [shifts.shifted_copy(item, name) if name != "clean" else item for item in sample]
        part = max(0, names.index(name) - 1)  # the clean pictures are in the index already
        stage = part_of(progress, name.capitalize(), part, len(shifts.SHIFTS), len(sample))
        ranks = _rank_sample(model, shifted, captions, owners, stage)
        return Condition(name, Recall(provenance, len(sample), seed, *ranks), shifted[0].open())

    provenance = Provenance.of(model, index.collection)
    return Robustness(provenance, len(sample), seed, [condition(name) for name in names])


def languages_of(index: Index) -> list[str]:
    """The languages to compare: the usual ones where the gallery has many to choose from."""
    found = index.once(
        "languages", lambda: sorted({it for item in index.items for it in item.translations})
    )
    return [code for code in LANGUAGES if code in found] if len(found) > 6 else found


def translated_items(index: Index) -> list[Item]:
    codes = set(languages_of(index))
    items = index.items if codes else ()
    return index.once(
        "translated", lambda: [it for it in items if it.captions and codes <= {*it.translations}]
    )


def measure_languages(
    model: Model, index: Index, size: int = SAMPLE, seed: int = 0, progress: Progress = silent
) -> Robustness:
    """One caption a picture in each language, on pictures that have all the languages."""
    index.require_captions()
    codes, translated = languages_of(index), translated_items(index)
    if not translated:
        raise LabError(f"{index.name} has no translated captions; objects and emoji have.")
    sample = _sample(translated, size, seed)

    def condition(code: str) -> Condition:
        name = LANGUAGES.get(code, code)
        captions = [i.captions[0] if code == "en" else i.translations[code] for i in sample]
        owners, part = np.arange(len(sample)), ["en", *codes].index(code)
        stage = part_of(progress, f"{name} captions", part, 1 + len(codes), len(sample))
        ranks = _rank_sample(model, sample, captions, owners, stage)
        return Condition(
            name,
            Recall(provenance, len(sample), seed, *ranks),
            captions[0],
            truncated=sum(bool(model.traits.truncated_at(each)) for each in captions),
            unknown=sum(map(model.traits.is_mostly_unknown, captions)),
        )

    provenance = Provenance.of(model, index.collection)
    return Robustness(provenance, len(sample), seed, [condition(code) for code in ["en", *codes]])


def _sample(items: Sequence[Any], size: int, seed: int) -> list[Any]:
    return seeded_sample(items, limits.checked_count(size, "The sample size"), seed)


def _rank_sample(
    model: Model,
    items: Sequence[Item],
    captions: Sequence[str],
    owners: np.ndarray,
    progress: Progress,
) -> tuple[Ranks, Ranks]:
    def rank(model: Model) -> list[list[list[int]]]:
        pictures, texts = model.pictures(items, progress), model.texts(captions, progress)
        return [ranks.to_lists() for ranks in rank_both_ways(pictures, texts, owners)]

    question = ["ranks", VERSION, [item.key for item in items], captions, owners.tolist()]
    text_to_image, image_to_text = remembered(model, question, rank)
    return Ranks.from_lists(text_to_image), Ranks.from_lists(image_to_text)
