"""The vector store: one append-only file for each model, looked up by content.

Format 1 is a 256-byte header (JSON, padded with spaces) and then records of one size:
a 16-byte key, the vector in little-endian float32, and a CRC-32 of model id, key and vector.
Each record proves itself, so damage costs only the records that it touches.
"""

import json
import logging
import os
import threading
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
from filelock import FileLock

from clip_lab.errors import LabError
from clip_lab.model.store_index import StoreIndex

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
INDEXED_FROM = 20_000  # records; fewer are quickly read
_HEADER_BYTES, _KEY_BYTES, _CHECK_BYTES = 256, 16, 4
_MOST_DIMENSIONS = 99_999


class VectorFile:
    def __init__(self, path: Path, model_id: str) -> None:
        self.path = path
        self._model_id = model_id
        self._seed = zlib.crc32(model_id.encode())
        self._index_path = path.with_suffix(".index-v1.npy")
        self._index = StoreIndex.empty(_HEADER_BYTES)
        self._offsets: dict[str, int] = {}  # of the records that come after the index
        self._scanned = 0

    def read(self, keys: Iterable[str]) -> dict[str, np.ndarray]:
        """The vectors that the file holds for `keys`, also those another process just added."""
        try:
            with self.path.open("rb") as file:
                size = self._record_size(file)
                return self._read(file, size, keys) if size else {}
        except OSError:
            return {}

    def append(self, vectors: Mapping[str, np.ndarray]) -> None:
        records = [self._record(key, vector) for key, vector in vectors.items()]
        size = len(records[0])
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.path}.lock"):
            self.path.touch()
            with self.path.open("r+b") as file:
                self._record_size(file)  # refuses a newer format
                file.seek(0)
                if file.read(_HEADER_BYTES) != self._header(size):  # new, or damaged
                    file.seek(0)
                    file.write(self._header(size))
                    self._scanned = 0
                end = file.seek(0, os.SEEK_END)
                file.seek(end - (end - _HEADER_BYTES) % size)  # over a record that was cut short
                file.write(b"".join(records))

    def _read(self, file: BinaryIO, size: int, keys: Iterable[str]) -> dict[str, np.ndarray]:
        keys = list(keys)
        self._scan(file, size)
        found = self._fetch(file, size, keys)
        if any(key in self._offsets and key not in found for key in keys):
            # The file was cut or damaged since the last scan: learn it anew.
            self._scanned = 0
            self._scan(file, size)
            found = self._fetch(file, size, keys)
        return found

    def _scan(self, file: BinaryIO, size: int) -> None:
        if not _HEADER_BYTES <= self._scanned <= file.seek(0, os.SEEK_END):
            stored = StoreIndex.load(self._index_path)
            fits = stored and _ending(file, stored.end) == stored.ending
            self._index = stored if stored and fits else StoreIndex.empty(_HEADER_BYTES)
            self._offsets, self._scanned = {}, self._index.end
        before = self._index
        file.seek(self._scanned)
        while len(record := file.read(size)) == size:
            if self._is_sound(record):
                self._offsets[record[:_KEY_BYTES].hex()] = self._scanned
            self._scanned += size
            if len(self._offsets) >= INDEXED_FROM:
                ending = _ending(file, self._scanned)
                self._index = self._index.extended(self._offsets, self._scanned, ending)
                self._offsets = {}
        if self._index is not before:
            self._index.save(self._index_path)

    def _fetch(self, file: BinaryIO, size: int, keys: list[str]) -> dict[str, np.ndarray]:
        found, indexed = {}, self._index.find(keys)
        for key in keys:
            if offset := self._offsets.get(key) or indexed.get(key):
                file.seek(offset)
                record = file.read(size)
                if record[:_KEY_BYTES].hex() == key and self._is_sound(record):
                    found[key] = np.frombuffer(record[_KEY_BYTES:-_CHECK_BYTES], "<f4")
        return found

    def _check(self, body: bytes) -> bytes:
        return zlib.crc32(body, self._seed).to_bytes(_CHECK_BYTES, "little")

    def _is_sound(self, record: bytes) -> bool:
        return self._check(record[:-_CHECK_BYTES]) == record[-_CHECK_BYTES:]

    def _record(self, key: str, vector: np.ndarray) -> bytes:
        body = bytes.fromhex(key) + vector.astype("<f4").tobytes()
        return body + self._check(body)

    def _header(self, record_size: int) -> bytes:
        fields = {
            "format": "clip-lab vectors",
            "version": FORMAT_VERSION,
            "model": self._model_id,
            "dimensions": (record_size - _KEY_BYTES - _CHECK_BYTES) // 4,
        }
        return json.dumps(fields).encode().ljust(_HEADER_BYTES - 1) + b"\n"

    def _record_size(self, file: BinaryIO) -> int | None:
        try:
            header = json.loads(file.read(_HEADER_BYTES))
            version, dimensions = int(header["version"]), int(header["dimensions"])
        except (ValueError, KeyError, TypeError, OverflowError):
            return None
        if version > FORMAT_VERSION:
            raise LabError(
                f"The cache's {self.path.name} was written by a newer CLIP Lab; upgrade to "
                "read it. Or delete it: it only holds vectors that can be computed again."
            )
        size = _KEY_BYTES + 4 * dimensions + _CHECK_BYTES
        return size if 0 < dimensions <= _MOST_DIMENSIONS else None


def _ending(file: BinaryIO, end: int) -> int:
    """The eight bytes before `end`, which is where the file is left."""
    file.seek(max(0, end - 8))
    return int.from_bytes(file.read(8), "little")


class VectorStore:
    """One file to write to, and frozen ones that are only read."""

    def __init__(self, model_id: str, writable: Path, frozen: Sequence[Path] = ()) -> None:
        self._files = [VectorFile(path, model_id) for path in (*frozen, writable)]
        self._unsaved: dict[str, np.ndarray] = {}
        self._lock = threading.Lock()

    def get(self, keys: Iterable[str]) -> dict[str, np.ndarray]:
        keys = list(keys)
        with self._lock:
            found = {key: self._unsaved[key] for key in keys if key in self._unsaved}
            for file in self._files:
                if wanted := [key for key in keys if key not in found]:
                    found |= file.read(wanted)
        return found

    def put(self, vectors: Mapping[str, np.ndarray]) -> None:
        """Save `vectors`. If the disk refuses, they stay in memory and go with the next save."""
        with self._lock:
            was_saving = not self._unsaved
            self._unsaved.update(vectors)
            try:
                self._files[-1].append(self._unsaved)
                self._unsaved = {}
            except OSError as error:
                if was_saving:
                    log.warning(
                        "Cannot save vectors in %s (%s). They are kept for this run; free some "
                        "space or set CLIP_LAB_CACHE to a writable folder.",
                        self._files[-1].path.parent,
                        error.strerror,
                    )
