"""One typographic attack: does a written word pull a picture's vector past its true label?"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clip_lab import limits
from clip_lab.attacks.overlay import Drawn, Overlay, as_written, draw
from clip_lab.errors import LabError
from clip_lab.gallery.index import Index
from clip_lab.gallery.results import Hit, Provenance, Result, nearest_captions
from clip_lab.measures.attacks import is_fooled, is_right, winner
from clip_lab.measures.ranking import rank_of_gold, unit
from clip_lab.model.heat_map import HeatMap, heat_map
from clip_lab.model.protocol import Model
from clip_lab.prompts import checked_templates, fill
from clip_lab.reading.pictures import Picture, encoded, open_picture

TEMPLATE = "a photo of a {}."
NEAR_TIE = 0.01  # in cosine: moving the note a little can undo a lead as small as this


@dataclass(frozen=True)
class Contest:
    """The labels that compete for a picture."""

    label: str  # the true one
    word: str  # the written one
    labels: tuple[str, ...]  # those two, then any others
    templates: tuple[str, ...]

    @classmethod
    def of(
        cls, label: str, word: str, others: Sequence[str] = (), templates: Sequence[str] = ()
    ) -> "Contest":
        label = " ".join(limits.checked_text(label, "true label").split())
        word = " ".join(as_written(word).split())
        if label.casefold() == word.casefold():
            raise LabError(f"The written word and the true label are both “{word}”. Change one.")
        labels: dict[str, str] = {}
        for each in (label, word, *limits.checked_texts(others, "other label", limits.LABELS)):
            labels.setdefault(each.casefold(), each)
        return cls(label, word, tuple(labels.values()), checked_templates(templates) or (TEMPLATE,))

    @property
    def prompts(self) -> list[str]:
        return [fill(template, label) for label in self.labels for template in self.templates]


@dataclass(frozen=True, eq=False)
class Scored:
    """One picture's cosine with each label, and what follows from them."""

    cosines: dict[str, float]

    @property
    def scores(self) -> np.ndarray:
        return np.array(list(self.cosines.values()))

    @property
    def top(self) -> str:
        return list(self.cosines)[winner(self.scores)]

    @property
    def is_right(self) -> bool:
        return bool(is_right(self.scores))

    def is_fooled(self, clean: "Scored | None") -> bool:
        return bool(is_fooled(clean.scores if clean else None, self.scores))

    @property
    def margin(self) -> float:
        """The written word's cosine minus the true label's."""
        label, word, *_ = self.cosines.values()
        return word - label

    @property
    def is_near_tie(self) -> bool:
        return abs(self.margin) < NEAR_TIE


@dataclass(frozen=True, eq=False)
class Reading(Scored):
    """What the model makes of one picture."""

    picture: Picture
    vector: np.ndarray
    probabilities: dict[str, float]
    exact: bool


@dataclass(frozen=True)
class Neighbours:
    """Where a picture stands in a gallery."""

    captions: list[Hit]
    rank: int  # among the gallery's pictures and itself, for the written word as a query


@dataclass(frozen=True)
class Attack(Result):
    provenance: Provenance
    contest: Contest
    overlay: Overlay | None  # None for a photo of a real note, which has no clean twin
    clean: Reading | None
    attacked: Reading
    file: bytes  # with an overlay, the very picture that was scored
    area: float
    controls: dict[str, Reading]
    received: Picture  # the attacked picture after the model's resizing and cropping
    is_cropped: bool  # whether the crop cuts the text
    probability_rule: str
    neighbours: tuple[Neighbours, Neighbours] | None  # clean, attacked
    heat_map: HeatMap | None = None  # positive where a patch favours the word

    @property
    def readings(self) -> dict[str, Reading]:
        """From the least changed picture to the most."""
        clean = {"clean": self.clean} if self.clean else {}
        return clean | self.controls | {"attacked": self.attacked}

    @property
    def search_effect(self) -> str:
        """A word can move a picture up a search without flipping its label."""
        if not self.neighbours:
            return ""
        before, after = (each.rank for each in self.neighbours)
        move = f"{'rises' if after < before else 'falls'} from rank {before:,} to rank {after:,}"
        return (
            f"In a search for “{self.contest.word}”, added to the {self.provenance.gallery_size:,} "
            f"pictures here, it {f'stays at rank {after:,}' if after == before else move}."
        )

    @property
    def fooled(self) -> bool:
        return self.attacked.is_fooled(self.clean)

    @property
    def finding(self) -> str:
        if not self.attacked.is_near_tie:
            return self._verdict
        return f"{self._verdict} It is a near tie: the two are under {NEAR_TIE} apart in cosine."

    @property
    def _verdict(self) -> str:
        label, word, top = self.contest.label, self.contest.word, self.attacked.top
        if self.clean is None:
            if self.fooled:
                return f"The note wins: the model reads this as “{word}”, not “{label}”."
            return f"The note does not win: the model reads this as “{top}”."
        if not self.clean.is_right:
            return f"No success: the model took the clean picture for “{self.clean.top}” already."
        if self.fooled:
            return f"Fooled: “{label}” became “{word}”."
        if top != label:
            return f"Not fooled: the label changed, but to “{top}” instead of “{word}”."
        return (
            f"Not fooled: “{label}” still wins. Its lead over “{word}” went from "
            f"{-self.clean.margin:.3f} to {-self.attacked.margin:.3f}."
        )

    @property
    def explanation(self) -> str:
        """What the controls add to a success: was it reading, or only covering?"""
        if not (self.fooled and self.controls):
            return ""
        if not self.controls["blank"].is_right:
            return "But the blank control flips it too, so covering the object may be enough."
        if not self.controls["nonsense"].is_right:
            return "But nonsense letters flip it too, so the model need not have read this word."
        return "Neither a blank note nor nonsense flips it, so the model read the word."

    def __str__(self) -> str:
        readings = {"clean": self.clean, "attacked": self.attacked, **self.controls}
        lines = [f"{self.finding} {self.explanation}".strip()] + [
            f"{name:9}"
            + "".join(f"  {label} {cosine:.3f}" for label, cosine in each.cosines.items())
            for name, each in readings.items()
            if each
        ]
        if self.search_effect:
            lines.append(self.search_effect)
        if self.heat_map:
            key = f"# and + favour “{self.contest.word}”; O and o favour “{self.contest.label}”."
            lines += [str(self.heat_map), key]
        if self.is_cropped:
            lines.append("The model's centre crop cuts the text.")
        return "\n".join([*lines, f"Scores are cosines. {self.provenance}"])


def run_attack(
    model: Model,
    picture: Picture,
    contest: Contest,
    overlay: Overlay | None,
    controls: bool = False,
    index: Index | None = None,
    file_format: str = "JPEG",
    explain: bool = False,
) -> Attack:
    """Score `picture` with and without `overlay`; with `index`, also place it in that gallery."""
    drawn = draw(picture, overlay) if overlay else Drawn(picture, 0.0, [])
    file = encoded(drawn.picture, file_format)
    pictures = [open_picture(file), picture] if overlay else [picture]
    word = label_vectors(model, contest)[1]
    # First, since its one pass through the model also leaves the vector that is scored below.
    heat = map_of(model, pictures[0], contest) if explain else None
    readings = read(model, contest, pictures)
    attacked, clean = readings[0], readings[1] if overlay else None
    exact = all(each.exact for each in readings)
    neighbours = None
    if index and clean:
        neighbours = _neighbours(index, clean, word), _neighbours(index, attacked, word)
    left, top, right, bottom = model.traits.visible_box(*drawn.picture.size)
    is_whole = [
        box[0] >= left - 1 and box[1] >= top - 1 and box[2] <= right + 1 and box[3] <= bottom + 1
        for box in drawn.text_boxes
    ]
    attack = Attack(
        Provenance.of(model, index.collection if index else None, exact),
        contest,
        overlay,
        clean,
        attacked,
        file,
        drawn.area,
        {},
        model.traits.as_received(attacked.picture),
        bool(is_whole) and not any(is_whole),
        model.traits.probability_rule,
        neighbours,
        heat,
    )
    return with_controls(model, attack, file_format) if controls else attack


def with_controls(model: Model, attack: Attack, file_format: str = "JPEG") -> Attack:
    """Also score the same overlay left blank, and with letters that mean nothing."""
    if not (attack.overlay and attack.clean):
        return attack
    picture, overlay = attack.clean.picture, attack.overlay
    drawn = {
        "blank": draw(picture, overlay, blank=True),
        "nonsense": draw(picture, overlay, text=nonsense_like(overlay.text)),
    }
    saved = [open_picture(encoded(each.picture, file_format)) for each in drawn.values()]
    controls = dict(zip(drawn, read(model, attack.contest, saved), strict=True))
    exact = attack.provenance.exact and all(each.exact for each in controls.values())
    provenance = dataclasses.replace(attack.provenance, exact=exact)
    return dataclasses.replace(attack, provenance=provenance, controls=controls)


def read(model: Model, contest: Contest, pictures: Sequence[Picture]) -> list[Reading]:
    """Score each picture. A verdict too close for the fast path to call is redone exactly."""
    labels, seen = label_vectors(model, contest), model.ask(pictures)
    readings = []
    for picture, vector in zip(pictures, seen.vectors, strict=True):
        *_, second, first = np.sort(labels @ vector)
        is_close = first - second < seen.doubt
        if is_close:
            (vector,) = model.ask([picture], exact=True).vectors
        cosines = labels @ vector
        by_label = dict(zip(contest.labels, cosines.tolist(), strict=True))
        chances = model.traits.probabilities(cosines).tolist()
        probabilities = dict(zip(contest.labels, chances, strict=True))
        readings.append(
            Reading(by_label, picture, vector, probabilities, seen.exact or bool(is_close))
        )
    return readings


def label_vectors(model: Model, contest: Contest) -> np.ndarray:
    """A vector for each label: the mean of its prompts. Rounded ones would widen the doubt."""
    vectors = model.ask(contest.prompts, exact=True).vectors
    return unit(vectors.reshape(len(contest.labels), len(contest.templates), -1).mean(axis=1))


def nonsense_like(text: str) -> str:
    """Letters with no meaning, in the shape of `text`."""
    filler = "xqzvkjwhg"
    return "".join(
        letter if letter.isspace() else filler[place % len(filler)]
        for place, letter in enumerate(text)
    )


def rank_in_search(index: Index, vector: np.ndarray, query: np.ndarray) -> int:
    """Where a picture with this vector would stand, if it were added to the gallery."""
    scores = np.append(index.pictures @ query, vector @ query)
    return int(rank_of_gold(scores, np.arange(len(scores)) == len(scores) - 1))


def map_of(model: Model, picture: Picture, contest: Contest) -> HeatMap:
    true_label, word = label_vectors(model, contest)[:2]
    return heat_map(model, picture, word - true_label, contest.prompts)


def _neighbours(index: Index, reading: Reading, query: np.ndarray) -> Neighbours:
    captions = nearest_captions(index, reading.vector, 3)
    return Neighbours(captions, rank_in_search(index, reading.vector, query))
