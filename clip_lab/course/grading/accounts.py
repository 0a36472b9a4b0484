"""Who uploaded a file, as far as the course hub's name for it says."""

import re
import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Account:
    hub: str = ""
    name: str = ""
    id: str = ""
    upload: str = ""  # tells its uploads apart, and puts them in order
    prefix: str = ""  # how the hub begins a file of feedback for it

    def __bool__(self) -> bool:
        return bool(self.hub)

    def __str__(self) -> str:
        return f"{self.name} {self.id}".strip()

    @property
    def key(self) -> str:
        return f"{self.hub} {self.id or self.name}" if self else ""


# The first that fits holds. Each group is a field of `Account`.
_NAMES = {
    "Moodle": [r"(?:^|/)(?P<prefix>(?P<name>[^/]+?)(?:_(?P<id>\d+))?)_assignsubmission_"],
    "Blackboard": [r"(?:^|/)[^/]*_(?P<id>[^/_]+)_attempt_(?P<upload>\d{4}(?:-\d\d){5})[^/]*$"],
    "Brightspace": [r"(?:^|/)(?P<prefix>(?P<id>\d+)-\d+ - (?P<name>[^/]+?) - [^/]+?)(?:/| - )"],
    "Canvas": [
        r"(?:^|/)(?P<prefix>(?:LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{5})(?:_(?P<upload>\d+))?)_",
        r"(?:^|/)(?P<prefix>(?P<name>[^/]+?)(?:_(?i:late))?_(?P<id>\d+)_(?P<upload>\d+))_[^/]+$",
        r"(?:^|/)(?P<name>[^/]+?)(?:_(?i:late))?_(?P<id>\d+)_(?:text|link)\.html$",
    ],
}


def account_in(file: str) -> Account:
    for hub, patterns in _NAMES.items():
        for pattern in patterns:
            if found := re.search(pattern, unicodedata.normalize("NFC", file)):
                return Account(hub, **found.groupdict(""))
    return Account()


def name_words(name: str) -> frozenset[str]:
    """“Doe, Zoë” and “zoe doe” are one name."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return frozenset(
        re.findall(r"\w+", "".join(it for it in letters if not unicodedata.combining(it)))
    )
