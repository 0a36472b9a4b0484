"""Which pictures a fix is fitted on, and on which others it is judged."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from clip_lab.bias.groups import Pool
from clip_lab.errors import LabError

HALVINGS = 10
_MOST_FOLDS = 20


@dataclass(frozen=True, eq=False)
class Split:
    """Both are places among a pool's members."""

    fitted: np.ndarray
    judged: np.ndarray


def trials_of(pool: Pool) -> list[list[Split]]:
    """A trial is one probe, of all that its splits judge.

    Photos are halved, again and again. Half of the professions would be too few for the sign test,
    so drawings make one trial, in which each profession is judged by what the others have taught.
    """
    everyone = np.arange(len(pool.labels))
    if pool.units is None:
        halves = [_every_other(pool.labels, seed) for seed in range(HALVINGS)]
        trials = [[Split(everyone[is_in], everyone[~is_in])] for is_in in halves]
    else:
        folds = pool.units % _MOST_FOLDS
        trials = [[Split(everyone[folds != it], everyone[folds == it]) for it in np.unique(folds)]]
    if any(len({*(pool.labels[it.fitted] == 0)}) < 2 for trial in trials for it in trial):
        raise LabError("A fix is fitted on some pictures and judged on others; here are too few.")
    return trials


def _every_other(labels: np.ndarray, seed: int) -> np.ndarray:
    """Half of each group, at random."""
    is_in, order = np.zeros(len(labels), bool), np.random.RandomState(seed).permutation(len(labels))
    for group in np.unique(labels):
        is_in[order[labels[order] == group][1::2]] = True
    return is_in


def part_of_pool(pool: Pool, members: np.ndarray) -> Pool:
    """Matched sets are always judged whole."""
    if len(members) == len(pool.labels):
        return pool
    positions, labels = pool.positions[members], pool.labels[members]
    return dataclasses.replace(pool, positions=positions, labels=labels, pairs=None, units=None)
