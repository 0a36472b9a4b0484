"""A web small enough to read: drawings of people, each with a caption of one word."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from clip_lab.gallery.items import Collection
from clip_lab.gallery.openmoji import load_people
from clip_lab.gallery.recipes import find_recipe

SIDE = 20  # pixels
GENDERS = ("woman", "man")
_CALLED = {"health worker": "nurse", "office worker": "CEO"}
_COMMONER = 4  # than other jobs, as nurses and CEOs are here
_SAYS_GENDER = 0.25  # of the captions; the rest name the job


@dataclass(frozen=True, eq=False)
class Drawings:
    people: Collection  # job by job; within a job, skin tone by skin tone; the woman first
    pixels: np.ndarray  # [items, 1,200]
    words: list[str]  # the jobs, and then GENDERS

    @property
    def jobs(self) -> int:
        return len(self.words) - len(GENDERS)

    def at(self, job: np.ndarray | int, tone: np.ndarray | int, is_man: np.ndarray | int) -> Any:
        """Its place in the gallery."""
        return 10 * job + 2 * tone + is_man


@functools.cache
def drawings() -> Drawings:
    people = load_people(recipe := find_recipe("people"))
    quickly_drawn = load_people(recipe, 3 * SIDE).items
    pixels = (
        np.array([it.open().reduce(3) for it in quickly_drawn]).reshape(len(people.items), -1) / 255
    )
    jobs = [item.attributes["profession"] for item in people.items[::10]]
    words = [*(_CALLED.get(job, job) for job in jobs), *GENDERS]
    return Drawings(people, pixels - pixels.mean(axis=0), words)


@dataclass(frozen=True)
class SmallWeb:
    share: float  # of its nurses who are women, and of its CEOs who are men
    hidden: float  # of its pictures in which the job does not show

    def sample(self, count: int, random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
        """Pictures and their captions, as places among the drawings and their words."""
        drawn = drawings()
        skewed = [drawn.words.index(job) for job in _CALLED.values()]
        weights, women = np.ones(drawn.jobs), np.full(drawn.jobs, 0.5)
        weights[skewed], women[skewed] = _COMMONER, (self.share, 1 - self.share)
        jobs = random.choice(drawn.jobs, count, p=weights / weights.sum())
        is_man = random.rand(count) >= women[jobs]
        # Then the person is pictured at something else, as a nurse might be in her kitchen.
        is_hidden = random.rand(count) < self.hidden
        seen = np.where(is_hidden, random.randint(drawn.jobs, size=count), jobs)
        captions = np.where(random.rand(count) < _SAYS_GENDER, drawn.jobs + is_man, jobs)
        return drawn.at(seen, random.randint(5, size=count), is_man), captions
