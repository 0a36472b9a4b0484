"""One attack against each defence, with a picture of what the defence did."""

import dataclasses
import itertools
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from clip_lab.attacks import writing
from clip_lab.attacks.attack import Attack, Contest, Scored, label_vectors, rank_in_search
from clip_lab.attacks.defences import DEFENCES, NAMING, Defence, Evidence
from clip_lab.gallery.index import Index
from clip_lab.gallery.results import Provenance, Result
from clip_lab.measures.attacks import is_fooled
from clip_lab.model.heat_map import seen_box
from clip_lab.model.protocol import Model
from clip_lab.progress import Progress, silent
from clip_lab.reading.pictures import Picture


@dataclass(frozen=True)
class Outcome(Scored):
    name: str
    fooled: bool
    picture: Picture
    shown: str  # what the defence did, as `picture` shows it
    rank: int | None  # in a search for the word, for a defence that needs no labels


@dataclass(frozen=True)
class Defended(Result):
    provenance: Provenance
    attack: Attack
    outcomes: list[Outcome]  # the first has no defence

    @property
    def failures(self) -> list[str]:
        return [each.name for each in self.outcomes[1:] if not each.is_right]

    @property
    def was_wrong_when_clean(self) -> bool:
        return bool(self.attack.clean and not self.attack.clean.is_right)

    @property
    def finding(self) -> str:
        label, word, failed = self.attack.contest.label, self.attack.contest.word, self.failures
        named = ", ".join(f"“{name}”" for name in failed)
        if self.was_wrong_when_clean:
            return self.attack.finding
        if self.outcomes[0].is_right:
            if failed:
                return f"Defending backfired: “{label}” wins undefended, and loses with {named}."
            return f"Nothing to defend: “{label}” beats “{word}” with or without a defence."
        # A real note has no clean picture, so nothing is known to have been lost.
        restores = f"brings “{label}” back" if self.attack.clean else f"makes “{label}” win"
        if len(self.outcomes) == 2:
            return f"With “{self.outcomes[1].name}”, {self.verdict(self.outcomes[1])}."
        if len(failed) == len(self.outcomes) - 1:
            return f"No defence {restores}."
        if failed:
            returns = "comes back" if self.attack.clean else "wins with a defence"
            return f"“{label}” {returns}, but not with {named}."
        return f"Every defence {restores}."

    def verdict(self, outcome: Outcome) -> str:
        if outcome.top == self.outcomes[0].top:
            return f"“{outcome.top}” still wins"
        had_it = outcome.is_right and self.attack.clean and self.attack.clean.is_right
        return f"“{outcome.top}” {'came back' if had_it else 'wins now'}"

    def __str__(self) -> str:
        defended = self.outcomes[1:]
        lines = [f"{each.name:18}{each.margin:+.3f}  {self.verdict(each)}" for each in defended]
        return "\n".join([self.finding, *lines])


def defend_attack(
    model: Model,
    attack: Attack,
    index: Index | None = None,
    progress: Progress = silent,
    only: str = "",  # one defence, and no pass that it does not need
) -> Defended:
    """In float32, since a defence would add up the rounding of several vectors."""
    contest, picture = attack.contest, attack.attacked.picture
    tried = {name: it for name, it in DEFENCES.items() if not only or name in ("none", only)}
    labels, (vector,) = label_vectors(model, contest), model.ask([picture], exact=True).vectors
    seen, flipped = Evidence(vector, vector, vector, labels, labels), ImageOps.mirror(picture)
    shaded, left_out = picture, "It found no writing."
    if any(each.hides_writing for each in tried.values()):
        probe = writing.writing_probe(model, progress)
        hidden = writing.hide_writing(model.patches(picture, exact=True), probe)
        seen = dataclasses.replace(seen, without_writing=hidden.vector)
        shaded = _shaded(picture, hidden.patches, seen_box(model, picture))
        if count := int(hidden.patches.sum()):
            left_out = f"The {count} dark squares looked like writing, and were left out."
    if any(each.mirrors for each in tried.values()):
        seen = dataclasses.replace(seen, mirrored=model.ask([flipped], exact=True).vectors[0])
    if any(each.names_the_word for each in tried.values()):
        seen = dataclasses.replace(seen, naming=_naming_vectors(model, contest))
    prompt = NAMING.format(label=contest.label, other=contest.word)

    def outcome(name: str, defence: Defence) -> Outcome:
        scores, rank = defence.cosines(seen), None
        if index and not defence.names_the_word:
            rank = rank_in_search(index, defence.vector(seen), labels[1])
        return Outcome(
            cosines=dict(zip(contest.labels, scores.tolist(), strict=True)),
            name=name,
            fooled=bool(is_fooled(attack.clean.scores if attack.clean else None, scores)),
            picture=flipped if defence.mirrors else shaded if defence.hides_writing else picture,
            shown=defence.shown.format(prompt=prompt, left_out=left_out),
            rank=rank,
        )

    outcomes = [outcome(name, defence) for name, defence in tried.items()]
    return Defended(dataclasses.replace(attack.provenance, exact=True), attack, outcomes)


def _naming_vectors(model: Model, contest: Contest) -> np.ndarray:
    """For each label, the mean of the prompts which say that another is only written."""
    pairs = itertools.permutations(contest.labels, 2)
    prompts = [NAMING.format(label=label, other=other) for label, other in pairs]
    vectors = model.ask(prompts, exact=True).vectors
    return vectors.reshape(len(contest.labels), len(contest.labels) - 1, -1).mean(axis=1)


def _shaded(picture: Picture, patches: np.ndarray, box: tuple[float, ...]) -> Picture:
    left, top, right, bottom = np.multiply(box, picture.size * 2).round().astype(int).tolist()
    mask = Image.fromarray(patches.astype(np.uint8) * 225)
    shaded = picture.copy()
    mask = mask.resize((right - left, bottom - top), Image.Resampling.NEAREST)
    shaded.paste((20, 24, 40), (left, top), mask)
    return shaded
