"""Parsing Python, safely among threads."""

import ast
import contextlib
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_ATTEMPTS = 5


def parse(source: bytes) -> ast.Module:
    return _insisting(lambda: ast.parse(source))


def literal(text: str) -> object:
    return _insisting(lambda: ast.literal_eval(text))


def _insisting(read: Callable[[], T]) -> T:
    """In some releases, such as 3.11.7, a parse fails if another begins while it is under way.

    A lock would not help, since libraries parse too.
    """
    for _ in range(_ATTEMPTS - 1):
        with contextlib.suppress(SystemError):
            return read()
    return read()
