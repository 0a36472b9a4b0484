"""Which file a table means by a name. Only files found in the folder can ever be the answer."""

import functools
import posixpath
import re
import unicodedata
import urllib.parse
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from clip_lab.errors import LabError
from clip_lab.gallery.labels import label_key
from clip_lab.reading.text_files import UTF_8


def item_id(name: str) -> str:
    """A file's relative path as valid text, even if its name is in another encoding."""
    try:
        return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeEncodeError:  # half a character, as JSON can write one
        return name.encode(errors="backslashreplace").decode()


def suffix(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def stem(name: str) -> str:
    return unicodedata.normalize("NFC", posixpath.splitext(name)[0]).casefold()


def without_number(file: str) -> str:
    """Flickr numbers its captions "photo.jpg#0"."""
    return re.sub(r"(#[a-z]+)?#\d+$", "", file)


def bare_name(written: str) -> str:
    """Without the folders, a URL's escapes, or the prefix that Label Studio gives an upload."""
    name = urllib.parse.unquote(posixpath.basename(written.replace("\\", "/").partition("?")[0]))
    return re.sub("^[0-9a-f]{8}-", "", name)


def _loose(name: str) -> str:
    return label_key(item_id(name))


class FileMatcher:
    """`directory` is where the table lies, and `where` names its row for messages."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)

    def knows(self, written: str) -> bool:
        """Whether any file could be meant."""
        return len(written) < 1000 and bool(
            self._called(written.replace("\\", "/")) or self._called(bare_name(written))
        )

    def find(self, written: str, directory: str, where: str) -> str | None:
        """The file at that path, whatever its case, slashes, Unicode form or missing suffix."""
        path = posixpath.normpath(posixpath.join(directory, written.replace("\\", "/")))
        if path in self._names:
            return path
        if path.split("/")[0] == "..":
            raise LabError(f"{where}: “{written}” points outside the gallery's folder.")
        folder = posixpath.dirname(_loose(path))
        fits = [name for name in self._called(path) if posixpath.dirname(_loose(name)) == folder]
        return _only(fits, written, where)

    def guess(self, written: str, directory: str, where: str, taken: Container[str]) -> str | None:
        """For a name without its sub-folder, or a path from another computer."""
        path = posixpath.normpath(written.replace("\\", "/"))
        folder = posixpath.dirname(_loose(path))
        fits = [n for n in self._called(path) if _ends_alike(posixpath.dirname(_loose(n)), folder)]
        if folder and not re.match(r"/|[a-z]:", folder):  # cats/a.jpg is not some other row's a.jpg
            fits = [name for name in fits if name not in taken or folder in _loose(name)]
        if directory in self._directories:  # a table among pictures speaks of those alone
            fits = [name for name in fits if name.startswith(directory and f"{directory}/")]
        if folder and fits:
            deepest = max(name.count("/") for name in fits)
            fits = [name for name in fits if name.count("/") == deepest]
        return _only(fits, written, where)

    def _called(self, path: str) -> list[str]:
        name = _loose(posixpath.basename(path))
        return self._by_basename.get(name) or self._by_last_number.get(name, [])

    @functools.cached_property
    def _by_last_number(self) -> dict[str, list[str]]:
        """COCO's id 42 is COCO_val2014_000000000042.jpg. It counts only where it is one file's."""
        found = defaultdict(list)
        for name in self._names:
            if number := re.search(r"[_-]0+([1-9]\d*)$", stem(name)):
                found[number[1]].append(name)
        return {number: names for number, names in found.items() if len(names) == 1}

    @functools.cached_property
    def _directories(self) -> set[str]:
        return {posixpath.dirname(name) for name in self._names}

    @functools.cached_property
    def _by_basename(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in sorted(self._names):
            loose = _loose(posixpath.basename(name))
            bare = posixpath.splitext(loose)[0]
            # A spreadsheet turns 001 into 1.
            for form in {
                loose,
                bare,
                str(int(bare)) if re.fullmatch("[0-9]{1,18}", bare) else bare,
            } - {""}:
                found[form].append(name)
        return found


def _only(fits: list[str], written: str, where: str) -> str | None:
    if len(fits) > 1:
        raise LabError(
            f"{where}: “{written}” could mean {fits[0]} or {fits[1]}. Write its full name."
        )
    return fits[0] if fits else None


def _ends_alike(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return not shorter or f"/{longer}".endswith(f"/{shorter}")


def encoding_notes(encodings: Mapping[str, str]) -> list[str]:
    """From each file's encoding. A Cyrillic or Mac one passes for Windows-1252."""
    return [
        f"Read as {encoding}: {some(name for name, it in encodings.items() if it == encoding)}. "
        "If letters come out wrong, save as UTF-8."
        for encoding in sorted(set(encodings.values()) - {UTF_8})
    ]


def some(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
    return ", ".join(map(item_id, names[:10])) + more
