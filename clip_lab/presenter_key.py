"""The key that opens a live class's presenter view."""

import contextlib
import os
import re
import secrets
import sys
from dataclasses import dataclass, field

from clip_lab.errors import LabError
from clip_lab.files import cache_dir

VARIABLE = "CLIP_LAB_PRESENTER_KEY"
_SOUND = re.compile(r"[\w-]{22,200}", re.ASCII)


@dataclass(frozen=True)
class PresenterKey:
    secret: str = field(repr=False)
    place: str  # where its owner can look it up; empty if it could not be stored

    def opens(self, given: object) -> bool:
        return isinstance(given, str) and secrets.compare_digest(
            given.encode(errors="replace"), self.secret.encode()
        )

    def directions(self, lab: str) -> str:
        """Only a terminal is shown the key itself, since any other output may be a log."""
        page = f"{lab.rstrip('/')}/present"
        if sys.stdout.isatty():
            return f"Presenter's link, to keep to yourself: {page}#{self.secret}"
        if not self.place:
            return f"To present a class, set {VARIABLE} and start again."
        return f"Presenter's link: {page}#KEY, where KEY is in {self.place}"


def find_key(lab: str = "local") -> PresenterKey:
    """The variable's, or else one kept in the cache, so that a link outlives a restart."""
    if given := os.environ.get(VARIABLE, "").strip():
        if not _SOUND.fullmatch(given) or len(set(given)) < 10:
            raise LabError(
                f"{VARIABLE} could be guessed, or does not fit a link. "
                "It needs 22 or more random letters and digits."
            )
        return PresenterKey(given, f"the variable {VARIABLE}")
    new = secrets.token_urlsafe(24)
    if os.environ.get("SPACE_ID"):  # nobody can read a Space's disk
        return PresenterKey(new, "")
    path = cache_dir() / "presenter-keys" / lab
    with contextlib.suppress(OSError, ValueError):
        if _SOUND.fullmatch(stored := path.read_text().strip()):
            return PresenterKey(stored, str(path))
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.touch(mode=0o600)  # before it holds the key
        path.write_text(new)
    except OSError:
        return PresenterKey(new, "")
    return PresenterKey(new, str(path))
