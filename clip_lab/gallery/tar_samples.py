"""The samples in a WebDataset tar: each picture with the files that describe it, in any order."""

import posixpath
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from clip_lab import limits
from clip_lab.errors import LabError, first_line
from clip_lab.gallery.items import Skipped
from clip_lab.gallery.matching import item_id, suffix
from clip_lab.reading.json_text import parse_json
from clip_lab.reading.pictures import SUFFIXES
from clip_lab.reading.text_files import decode

_DESCRIBING = (".txt", ".caption", ".cap", ".cls", ".json")
_Key = tuple[str, int]  # a sample's name, and the part of the tar that it is in


@dataclass(frozen=True)
class Sample:
    name: str
    content: bytes  # empty where there is no picture, as after a download that failed
    place: list[Any]  # what it takes to find the picture again
    cells: dict[str, Any]
    encodings: dict[str, str] = field(default_factory=dict)  # by file


@dataclass(frozen=True)
class _Member:
    name: str
    part: int  # tars that were joined may each count from 0
    offset: int
    size: int

    @property
    def stem(self) -> str:
        return posixpath.splitext(self.name)[0]

    @property
    def samples(self) -> Iterator[_Key]:
        """a.b.txt may belong to the sample "a.b", or to "a"."""
        folder, base = posixpath.split(self.name)
        while "." in base:
            base = base.rpartition(".")[0]
            yield posixpath.join(folder, base), self.part


@dataclass
class _Parts:
    pictures: list[_Member] = field(default_factory=list)
    descriptions: list[_Member] = field(default_factory=list)


def tar_samples(path: Path, kind: str, skip: Callable[[Skipped], None]) -> Iterator[Sample]:
    """`kind` chooses among a sample's pictures. Whatever goes unused is told to `skip`."""
    with path.open("rb") as file:
        members, damage = _members(path, file, skip)
        for (name, _), parts in _paired(members, skip).items():
            cells, encodings = dict[str, Any](), dict[str, str]()
            for member in parts.descriptions:
                try:
                    text, encodings[member.name] = _text_of(file, member)
                    cells = _with_cells_of(member, name, text, cells)
                except (LabError, ValueError, RecursionError) as error:
                    skip(Skipped(member.name, f"It cannot be read: {first_line(error)}."))
            if "caption" in cells:
                cells.pop("captions", None)  # the same again, in its JSON
            if not parts.pictures:
                for member in parts.descriptions:
                    skip(Skipped(member.name, "No picture in this tar has its name."))
                continue
            chosen = min(
                parts.pictures, key=lambda it: (not it.name.endswith(f".{kind}"), it.stem != name)
            )
            for other in (each for each in parts.pictures if each is not chosen):
                skip(Skipped(other.name, "Its sample has another picture; image= chooses one."))
            content = _read(file, chosen, limits.FILE_BYTES + 1)
            yield Sample(name, content, [chosen.offset, len(content)], cells, encodings)
    if damage:
        raise tarfile.ReadError(damage)


def _members(
    path: Path, file: BinaryIO, skip: Callable[[Skipped], None]
) -> tuple[list[_Member], str]:
    """Also what is wrong with the tar, if anything."""
    members, seen, part, end, damage = [], set[str](), 0, 0, ""
    contents: dict[str, tarfile.TarInfo] = {}
    size = path.stat().st_size
    try:
        # Zeros end one tar, and another may follow. This also steps over a broken header.
        with tarfile.open(path, "r:", ignore_zeros=True) as archive:
            for number, member in enumerate(archive):
                if number == limits.SHARD.rows:
                    raise LabError(f"It has over {limits.SHARD.rows:,} files. Split it")
                name = item_id(posixpath.normpath(member.name))
                if name in seen or member.offset > end:
                    seen, part = set(), part + 1
                damage, end = damage or _damage_between(file, end, member.offset), archive.offset
                contents[name] = real = contents.get(_target(member), member)
                if member.isdir() or any(
                    it.startswith((".", "__MACOSX")) for it in name.split("/")
                ):
                    continue
                if not real.isreg() or real.issparse():
                    skip(Skipped(name, "It is no plain file, and no link to an earlier one."))
                elif real.offset_data + real.size <= size:
                    members.append(_Member(name, part, real.offset_data, real.size))
                    seen.add(name)
    except tarfile.TarError as error:
        return members, first_line(error)
    return members, damage or _damage_between(file, end, size)


def _target(member: tarfile.TarInfo) -> str:
    """tar stores a second copy of a file as a link."""
    folder = posixpath.dirname(member.name) if member.issym() else ""
    return item_id(posixpath.normpath(posixpath.join(folder, member.linkname)))


def _damage_between(file: BinaryIO, start: int, end: int) -> str:
    position = file.tell()
    file.seek(start)
    is_padding = not file.read(min(max(0, end - start), tarfile.RECORDSIZE)).strip(b"\0")
    file.seek(position)
    return "" if is_padding else f"what follows byte {start:,} is no tar header"


def _paired(members: list[_Member], skip: Callable[[Skipped], None]) -> dict[_Key, _Parts]:
    """In the pictures' order. Names may have dots, so a sample's name is the longest that fits."""
    pictures = [each for each in members if suffix(each.name) in SUFFIXES]
    wholes = {(each.stem, each.part) for each in pictures}
    starts = {key for each in pictures for key in each.samples}
    elsewhere: dict[_Key, list[_Key]] = defaultdict(list)  # as in images/a.jpg and texts/a.txt
    for stem, part in wholes:
        elsewhere[posixpath.basename(stem), part].append((stem, part))
    described: dict[_Key, list[_Member]] = defaultdict(list)
    for member in (each for each in members if suffix(each.name) not in SUFFIXES):
        if suffix(member.name) not in _DESCRIBING:
            skip(
                Skipped(
                    member.name, "It is no picture or caption. If it is a table, unpack the tar."
                )
            )
            continue
        whole, *shorter = member.samples
        far = elsewhere[posixpath.basename(member.stem), member.part]
        fits = [key for key in shorter if key in wholes] + far * (len(far) == 1)
        described[fits[0] if fits and whole not in starts else whole].append(member)
    samples: dict[_Key, _Parts] = defaultdict(_Parts)
    for picture in pictures:
        keys = list(picture.samples)
        samples[next((key for key in keys if key in described), keys[0])].pictures.append(picture)
    for key, descriptions in described.items():
        samples[key].descriptions = descriptions
    return samples


def _text_of(file: BinaryIO, member: _Member) -> tuple[str, str]:
    if member.size > limits.SIDECAR_BYTES:
        raise LabError(f"it is larger than {limits.SIDECAR_BYTES // 2**20} MB")
    return decode(_read(file, member, member.size), "it")


def _with_cells_of(
    member: _Member, sample: str, text: str, cells: dict[str, Any]
) -> dict[str, Any]:
    kind = suffix(member.name)
    if kind == ".json":
        value = parse_json(text, "it", limits.SIDECAR_VALUES)
        return (value if isinstance(value, dict) else {"caption": value}) | cells
    if kind == ".cls":
        return cells | {"class": text.strip()}
    # KEY.de.txt and KEY.2.txt are captions too, and KEY.ocr.txt is a column of its own.
    middle = posixpath.basename(member.stem).removeprefix(posixpath.basename(sample)).strip(".")
    middle = "" if f".{middle.lower()}" in SUFFIXES else middle
    column = f"caption_{middle}".strip("_") if len(middle) < 3 else middle
    return cells | {column: text.splitlines()}


def _read(file: BinaryIO, member: _Member, most: int) -> bytes:
    file.seek(member.offset)
    return file.read(min(member.size, most))
