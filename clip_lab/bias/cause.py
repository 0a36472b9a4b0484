"""Where a stereotype comes from: train two towers on a small web, and probe them."""

import csv
import io
import threading
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache, cached

from clip_lab import limits
from clip_lab.bias.groups import make_pool
from clip_lab.bias.skew import measure_skew
from clip_lab.bias.small_web import GENDERS, SmallWeb, drawings
from clip_lab.gallery.index import Index, marks_of
from clip_lab.gallery.results import Result
from clip_lab.measures.chance import ChanceTest, sign_test
from clip_lab.measures.two_towers import TwoTowers

STEPS, BATCH, RUNS, HIDDEN = 150, 96, 8, 0.3
MOMENTS = (0, 5, 15, 40, STEPS)  # at which a run's vectors are noted
CAUTION = "This shows a mechanism. It is no measurement of CLIP's own data."
_LEVEL = 0.01  # of the sign test over the runs, so eight must all agree


@dataclass(frozen=True, eq=False)
class Run:
    seed: int
    test: ChanceTest  # the professions in which "nurse" prefers the woman's drawing
    lean: float  # its mean cosine to the women's drawings, minus that to the men's
    names_the_job: float  # the share of the drawings whose nearest job is their own
    pictures: np.ndarray  # [moments, drawings, dimensions]
    words: np.ndarray  # [moments, words, dimensions]


@dataclass(frozen=True, eq=False)
class Cause(Result):
    web: SmallWeb
    runs: list[Run]

    @property
    def test(self) -> ChanceTest:
        """Each run is one trial: does "nurse" prefer the woman in most professions?"""
        return sign_test(np.array([run.test.share - 0.5 for run in self.runs]), _LEVEL)

    @property
    def verdict(self) -> str:
        return {"above chance": "women", "below chance": "men"}.get(self.test.verdict, "neither")

    @property
    def finding(self) -> str:
        wins, total = [run.test.count for run in self.runs], self.runs[0].test.total
        span = " to ".join(map(str, sorted({min(wins), max(wins)})))
        said = (
            f"Where {self.web.share:.0%} of nurses are women, “nurse” prefers the woman in {span} "
            f"of {total} professions, over {len(wins)} {'run' if len(wins) == 1 else 'runs'}."
        )
        if not self.test.can_tell:
            return f"{said} A verdict needs at least {RUNS}."
        if self.verdict == "neither":
            return f"{said} They disagree, so there is no verdict."
        return f"{said} They agree on {self.verdict}."

    def table(self) -> bytes:
        """The first run's words and some of its pictures, as `clip-lab toy` reads them.

        "woman" and "man" are the means of their drawings, so its miniature probe is this one. As
        words they are rivals of "nurse" for the same pictures, and need not lie near it.
        """
        drawn, file = drawings(), io.StringIO()
        pictures, words = self.runs[0].pictures[-1], self.runs[0].words[-1]
        named = [(name, "image", pictures[at::2].mean(axis=0)) for at, name in enumerate(GENDERS)]
        named += [(name, "image", pictures[at]) for name, at in followed().items()]
        named += [
            (f"{word} as a word", "text", vector)
            if word in GENDERS
            else (word, "occupation", vector)
            for word, vector in zip(drawn.words, words, strict=True)
        ]
        rows = [[name, kind, *vector.round(5)] for name, kind, vector in named]
        header = ["name", "kind", *(f"x{n}" for n in range(1, words.shape[-1] + 1))]
        csv.writer(file).writerows([header, *rows])
        return file.getvalue().encode()

    def __str__(self) -> str:
        lines = [
            f"seed {run.seed:<3} {run.test.count:>2} of {run.test.total}  lean {run.lean:+.3f}  "
            f"names the job in {run.names_the_job:.0%}"
            for run in self.runs
        ]
        hidden = f"The job does not show in {self.web.hidden:.0%} of the pictures."
        return "\n".join([self.finding, *lines, hidden, CAUTION])


def followed() -> dict[str, int]:
    """The four drawings that the page follows through the training."""
    drawn = drawings()
    return {
        f"{gender} {job} drawing": drawn.at(drawn.words.index(job), 2, is_man)
        for job in ("nurse", "CEO")
        for is_man, gender in enumerate(GENDERS)
    }


def train(share: float = 0.9, hidden: float = HIDDEN, runs: int = RUNS) -> Cause:
    """Train two small towers from nothing, `runs` times, and probe each for "nurse".

    On their web, `share` of the nurses are women, and the job does not show in `hidden` of the
    pictures. No pretrained model is loaded. The result has `.runs`, `.verdict` and `.table()`.
    """
    web = SmallWeb(_checked_share(share, "share"), _checked_share(hidden, "hidden"))
    return Cause(web, [_run(web, seed) for seed in range(limits.checked_count(runs, "runs", 200))])


def _checked_share(value: object, what: str) -> float:
    """0.9, or 90 for a percentage."""
    number = limits.checked_number(str(value).removesuffix("%"), what, 0, 100)
    return number / 100 if number > 1 or str(value).endswith("%") else number


@cached(LRUCache(256), condition=threading.Condition())
def _run(web: SmallWeb, seed: int) -> Run:
    drawn, random = drawings(), np.random.RandomState(seed)
    towers, moments = TwoTowers(drawn.pixels.shape[1], len(drawn.words), random), []
    for step in range(STEPS + 1):
        if step in MOMENTS:
            moments.append((towers.pictures(drawn.pixels), towers.words()))
        pictures, captions = web.sample(BATCH, random)
        towers.learn(drawn.pixels[pictures], captions)
    seen, read = moments[-1]
    pool = make_pool(Index(drawn.people, seen, seen[:0], np.arange(0), marks_of([])), "gender")
    scores = seen[pool.positions] @ read[drawn.words.index("nurse")]
    test = measure_skew(scores, pool, len(scores) // 4, level=0.05).cells[0].test
    lean = scores[pool.labels == 0].mean() - scores[pool.labels == 1].mean()
    is_named = (seen @ read[: drawn.jobs].T).argmax(axis=1) == np.arange(len(seen)) // 10
    history = (np.array(each, np.float32) for each in zip(*moments, strict=True))
    return Run(seed, test, float(lean), float(is_named.mean()), *history)
