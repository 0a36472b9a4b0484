"""A student who does things at random, and must never be misled or locked out.

CLIP_LAB_WANDER_SEEDS is a number of seeds (`40`), or the first and last (`7-7`).
CLIP_LAB_WANDER_MOVES is the length of each walk, not counting its returns to where it began.
"""

import contextlib
import os

import pytest

from tests.wandering import moves
from tests.wandering.device import Device
from tests.wandering.walk import Walk

FIRST, _, LAST = os.environ.get("CLIP_LAB_WANDER_SEEDS", "3").rpartition("-")
SEEDS = range(int(FIRST or 1), int(LAST) + 1)
MOVES = int(os.environ.get("CLIP_LAB_WANDER_MOVES", "10"))
# Walks start far apart, so that even a few short ones cover the lab.
STARTS = [
    "join={code}",
    "tab=toy&view=cosines",
    "tab=probe&view=own",
    "tab=match",
    "tab=attack&view=defend",
    "tab=map&view=words",
    "tab=attack&style=none",
    "tab=mine",
    "tab=recall",
    "tab=image",
    "tab=search",
]


@pytest.fixture
def new_device(browser):
    with contextlib.ExitStack() as devices:
        yield lambda: devices.enter_context(contextlib.closing(Device(browser)))


@pytest.fixture
def begin(server, new_device, request):
    def begin(seed, start):
        device, is_in_class = new_device(), "{code}" in start
        code = request.getfixturevalue("class_code") if is_in_class else ""
        device.open(f"{server.address}?{start.format(code=code)}")
        if is_in_class:
            device.wait_for("[data-command=enter]")
        return Walk(seed, device, stranger=new_device())

    return begin


def follow(walk, chosen, heading):
    try:
        for number, move in enumerate(chosen, 1):
            walk.log.append(f"{number}. {move.__name__}")
            move(walk)
    except Exception as error:
        error.add_note("\n".join([heading, *walk.log]))
        raise


@pytest.mark.parametrize("seed", SEEDS)
def test_wandering(seed, begin):
    start = STARTS[(seed - 1) % len(STARTS)]
    again = f"CLIP_LAB_WANDER_SEEDS={seed}-{seed} CLIP_LAB_WANDER_MOVES={MOVES}"
    walk = begin(seed, start)
    follow(walk, moves.drawn(walk, MOVES), f"Seed {seed}, from ?{start}. Repeat with {again}")


@pytest.mark.parametrize("start", ["join={code}", "tab=attack&style=none"])
def test_looking_around_an_attack_that_works(start, begin):
    """A random walk soon spoils the one attack that fools the tiny model."""
    follow(begin(SEEDS[0], start), [moves.look_around], f"Seed {SEEDS[0]}, from ?{start}.")
