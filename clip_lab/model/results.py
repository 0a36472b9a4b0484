"""Remembered results of long jobs. They are frozen in place of their many vectors."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from clip_lab.files import digest, read_cached, write_cached
from clip_lab.model.protocol import Model

FORMAT_VERSION = 1


def remembered(
    model: Model, question: Sequence[Any], compute: Callable[..., Any], *arguments: Any
) -> Any:
    """`compute(model, *arguments)` as JSON values, unless it has been asked before.

    `question` must hold all that the result depends on but the model, including the VERSION of
    the code. tests/test_versions.py fails when that needs raising.
    """
    key = digest(model.traits.id, json.dumps(question))
    if model.results and (found := model.results.get([key])):
        return found[key]
    result = json.loads(json.dumps(compute(model, *arguments)))
    if model.results:
        model.results.put({key: result})
    return result


class ResultFiles:
    """A folder with a file for each result, and one frozen file that is only read."""

    def __init__(self, folder: Path, frozen: Path) -> None:
        self._folder = folder
        held = read_cached(frozen) or {}
        self._frozen = held["results"] if held.get("version") == FORMAT_VERSION else {}

    def get(self, keys: Iterable[str]) -> dict[str, Any]:
        held = {key: self._frozen.get(key) or read_cached(self._path(key)) for key in keys}
        return {key: result for key, result in held.items() if result is not None}

    def put(self, values: Mapping[str, Any]) -> None:
        for key, result in values.items():
            write_cached(self._path(key), result)

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.json"
