"""Where the lab keeps things, and how it writes them so that a crash leaves no half file."""

import atexit
import contextlib
import functools
import hashlib
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)

PACKAGE = Path(__file__).resolve().parent
# A wheel carries galleries/ and the requirement lists inside the package.
PROJECT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
GALLERIES = PROJECT / "galleries"
OUTPUT_LIST = ".clip-lab-output.json"  # in a folder that the lab filled: the files that are its own


def user_path(text: str | Path) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - pathlib raises on "~photos"


def cache_dir() -> Path:
    """The folder for everything the lab writes; a temporary one if that cannot be made."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return _usable(user_path(os.environ.get("CLIP_LAB_CACHE") or home / "clip-lab"))


@functools.cache
def _usable(wanted: Path) -> Path:
    try:
        wanted.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        log.warning(
            "Cannot create the cache %s (%s), so work is kept for this run only. "
            "Set CLIP_LAB_CACHE to a writable folder.",
            wanted,
            error.strerror,
        )
        temporary = Path(tempfile.mkdtemp(prefix="clip-lab-")).resolve()
        atexit.register(shutil.rmtree, temporary, ignore_errors=True)
        return temporary
    return wanted.resolve()


def digest(*parts: str | bytes) -> str:
    """A 128-bit name for content, in hex."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8, "little"))
        hasher.update(data)
    return hasher.hexdigest()[:32]


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to fill, which then replaces `path` in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(data)


def read_cached(path: Path) -> Any:
    """JSON that can be computed again, so a missing or damaged file is just None."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def write_cached(path: Path, value: Any) -> None:
    with contextlib.suppress(OSError):
        write_whole(path, json.dumps(value).encode())


def is_lfs_pointer(path: Path) -> bool:
    """What a clone without Git LFS has in place of a large file."""
    with path.open("rb") as file:
        return file.read(23) == b"version https://git-lfs"


def hash_file(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def content_hashes(
    folder: Path, names: Iterable[str], hash_of: Callable[[str], str] = hash_file
) -> dict[str, str | OSError]:
    """Each file's content hash, or why it cannot be read. Unchanged files are not read again."""
    record = cache_dir() / "hashes-v1" / f"{digest(str(folder.resolve()), hash_of.__name__)}.json"
    known = read_cached(record) or {}
    current: dict[str, list[str]] = {}
    hashes: dict[str, str | OSError] = {}
    for name in names:
        path = f"{folder}{os.sep}{name}"  # pathlib would double the time for 100,000 files
        try:
            stat = os.stat(path)  # noqa: PTH116
            # ctime also catches a file that was replaced with its old date restored.
            stamp = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
            entry = known.get(name)
            current[name] = entry if entry and entry[0] == stamp else [stamp, hash_of(path)]
            hashes[name] = current[name][1]
        except OSError as error:
            hashes[name] = error
    if current != known:
        write_cached(record, current)
    return hashes
