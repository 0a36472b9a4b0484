"""A student who does things at random, and must never be misled or locked out.

CLIP_LAB_WANDER_SEEDS is a number of seeds (`40`), or the first and last (`7-7`).
CLIP_LAB_WANDER_MOVES is the length of each walk.
"""

import contextlib
import os

import pytest

from tests.wandering import moves
from tests.wandering.device import Device
from tests.wandering.walk import Walk

FIRST, _, LAST = os.environ.get("CLIP_LAB_WANDER_SEEDS", "6").rpartition("-")
SEEDS = range(int(FIRST or 1), int(LAST) + 1)
MOVES = int(os.environ.get("CLIP_LAB_WANDER_MOVES", "12"))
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


@pytest.mark.parametrize("seed", SEEDS)
def test_wandering(seed, server, new_device, request):
    device, start = new_device(), STARTS[(seed - 1) % len(STARTS)]
    if "{code}" in start:
        start = start.format(code=request.getfixturevalue("class_code"))
    device.open(f"{server.address}?{start}")
    if "join" in start:
        device.wait_for("[data-command=enter]")
    walk = Walk(seed, device, stranger=new_device())
    try:
        for number, move in enumerate(moves.drawn(walk, MOVES), 1):
            walk.log.append(f"{number}. {move.__name__}")
            move(walk)
    except Exception as error:
        again = f"CLIP_LAB_WANDER_SEEDS={seed}-{seed} CLIP_LAB_WANDER_MOVES={MOVES}"
        error.add_note("\n".join([f"Seed {seed}, from ?{start}. Repeat with {again}", *walk.log]))
        raise
