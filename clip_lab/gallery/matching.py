"""Which file a table means by a name. Only files found in the folder can ever be the answer."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from clip_lab.errors import LabError
from clip_lab.gallery.labels import label_key


def item_id(name: str) -> str:
    """A file's relative path as valid text, even if its name is in another encoding."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _loose(name: str) -> str:
    return label_key(item_id(name))


class FileMatcher:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._by_basename: dict[str, list[str]] | None = None

    def find(self, written: str, where: str) -> str | None:
        """The file that `written` means, whatever its case, slashes or Unicode form."""
        if written in self._names:
            return written
        path = posixpath.normpath(written.replace("\\", "/"))
        if path.split("/")[0] == "..":
            raise LabError(f"{where}: “{written}” points outside the gallery's folder.")
        if path in self._names:
            return path
        wanted = _loose(re.sub(r"#\d+$", "", path))  # Flickr numbers its captions "photo.jpg#0"
        named = self._called(posixpath.basename(wanted))
        fits = [name for name in named if _loose(name) == wanted] or [
            # A full path from another computer, or a name without its sub-folder or suffix
            name
            for name in named
            if _ends_alike(posixpath.dirname(_loose(name)), posixpath.dirname(wanted))
        ]
        if len(fits) > 1:
            deepest = max(name.count("/") for name in fits) if "/" in wanted else None
            fits = [name for name in fits if deepest in (None, name.count("/"))]
        if len(fits) > 1:
            raise LabError(
                f"{where}: “{written}” could mean {fits[0]} or {fits[1]}. Write its full name."
            )
        return fits[0] if fits else None

    def _called(self, basename: str) -> list[str]:
        if self._by_basename is None:
            self._by_basename = defaultdict(list)
            for name in sorted(self._names):
                loose = _loose(posixpath.basename(name))
                for form in {loose, posixpath.splitext(loose)[0]}:
                    self._by_basename[form].append(name)
        return self._by_basename.get(basename, [])


def _ends_alike(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return not shorter or f"/{longer}".endswith(f"/{shorter}")
