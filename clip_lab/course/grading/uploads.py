"""The files in a folder, or in a course hub's zip, and in students' zips. Nothing is unpacked."""

import contextlib
import functools
import io
import zipfile
import zlib
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from clip_lab import limits
from clip_lab.errors import LabError, first_line

_READ_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error)
_MOST_INSIDE = 50  # files in one student's zip
_NAME_IS_UTF_8 = 0x800


@dataclass(frozen=True)
class Upload:
    name: str  # as the course hub has it
    inside: str = ""  # its place in that, if that is a zip
    content: bytes = b""
    trouble: str = ""  # why it cannot be read

    @property
    def file(self) -> str:
        return f"{self.name}/{self.inside}" if self.inside else self.name


def uploads_in(source: Path, ours: Container[Path]) -> Iterator[Upload]:
    """One at a time. `ours` are files that marking itself wrote."""
    for name, open_file in _files(source, ours):
        upload = _read(name, "", open_file)
        yield from _inside(upload) if upload.content.startswith(b"PK\x03\x04") else [upload]


def _read(name: str, inside: str, open_file: Callable[[], IO[bytes]]) -> Upload:
    try:
        with open_file() as file:
            return Upload(name, inside, file.read(limits.JOURNAL_BYTES + 1))
    except LabError as error:
        return Upload(name, inside, trouble=str(error))
    except _READ_ERRORS as error:
        return Upload(name, inside, trouble=f"It cannot be read: {first_line(error)}.")


def _inside(upload: Upload) -> Iterator[Upload]:
    members, trouble = [], "It is a zip or an Office file, not a hand-in."
    with contextlib.suppress(*_READ_ERRORS):
        members = list(_members(zipfile.ZipFile(io.BytesIO(upload.content))))
    members = [it for it in members if it[0].lower().endswith((".html", ".htm", ".json"))]
    if len(members) > _MOST_INSIDE:
        members, trouble = [], f"It is a zip of over {_MOST_INSIDE} pages. Mark it by itself."
    if not members:
        yield Upload(upload.name, trouble=trouble)
    for inside, open_file in members:
        yield _read(upload.name, inside, open_file)


def _files(source: Path, ours: Container[Path]) -> Iterator[tuple[str, Callable[[], IO[bytes]]]]:
    if source.is_dir():
        for path in sorted(source.rglob("*")):
            name = path.relative_to(source).as_posix()
            if not (
                path.is_dir()
                or _is_litter(name)
                or any(it in ours for it in (path.resolve(), *path.resolve().parents))
            ):
                yield _printable(name), functools.partial(_open_plain, path)
    elif not source.is_file():
        raise LabError(f"There is no folder or file {source}.")
    elif source.suffix.lower() != ".zip" and not zipfile.is_zipfile(source):
        yield _printable(source.name), lambda: source.open("rb")
    else:
        try:
            archive = zipfile.ZipFile(source)
        except _READ_ERRORS as error:
            raise LabError(f"{source.name} is a damaged zip. Download it again.") from error
        with archive:
            yield from _members(archive)


def _members(archive: zipfile.ZipFile) -> Iterator[tuple[str, Callable[[], IO[bytes]]]]:
    for member in sorted(archive.infolist(), key=lambda each: each.filename):
        name = member.filename
        if not member.flag_bits & _NAME_IS_UTF_8:  # many programs write it, and do not say so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if name[-1:] not in ("", "/") and not _is_litter(name):
            yield _printable(name), functools.partial(_unzip, archive, member)


def _open_plain(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():
        raise LabError("It is a link or a device, not a file.")
    return path.open("rb")


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise LabError("It is packed in a rare way. Unpack the zip, and mark the folder.")
    return archive.open(member)


def _is_litter(name: str) -> bool:
    parts = name.split("/")
    return parts[-1].startswith(".") or "__MACOSX" in parts or parts[-1] == "Thumbs.db"


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in name[-300:])
