"""Freeze whatever a piece of work needed, so that it can be repeated with no encoding."""

import json
from pathlib import Path

from clip_lab.files import replacing, write_whole
from clip_lab.model import results
from clip_lab.model.caches import Recording
from clip_lab.model.embedder import Embedder
from clip_lab.model.store import VectorFile


class Freezer:
    """Do the work with `embedder`, then `write`."""

    def __init__(self, stored: Embedder) -> None:
        assert stored.results
        self._vectors, self._results = Recording(stored.vectors), Recording(stored.results)
        self.embedder = Embedder(stored.encoder, self._vectors, self._results)

    def write(self, folder: Path) -> list[Path]:
        traits = self.embedder.traits
        vector_path, result_path = folder / f"{traits.id}.vectors", folder / f"{traits.id}.json"
        with replacing(vector_path) as fresh:
            VectorFile(fresh, traits.id).append(dict(sorted(self._vectors.seen.items())))
        Path(f"{fresh}.lock").unlink(missing_ok=True)
        described = {
            "version": results.FORMAT_VERSION,
            "model": traits.name,
            "revision": traits.revision,
            "results": self._results.seen,
        }
        write_whole(result_path, json.dumps(described, sort_keys=True).encode() + b"\n")
        return [vector_path, result_path]
