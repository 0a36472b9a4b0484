"""The line on which each value of a valid TOML text starts. Parsers keep no positions."""

import functools
import re
import tomllib
from collections.abc import Iterator, Mapping

Place = tuple[str | int, ...]  # the keys and list positions that lead to a value
_TOKEN = re.compile(
    "|".join(
        [
            r'"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}',
            r"'''(?:[^']++|'(?!''))*+'{3,5}",
            r'"(?:[^"\\]++|\\.)*+"',
            r"'[^']*'",
            r"#[^\n]*",
            r"[\n\[\]{},=.]",
            r"""[^\s\[\]{},=.#"']+""",
        ]
    ),
    re.DOTALL,
)


@functools.lru_cache(4)
def lines_by_place(text: str) -> Mapping[Place, int]:
    return _Walk(text).lines


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for found in _TOKEN.finditer(text):
        if not found[0].startswith("#"):
            yield found[0], line
        line += found[0].count("\n")


class _Walk:
    def __init__(self, text: str) -> None:
        self.lines: dict[Place, int] = {(): 1}
        self._tokens = _tokens(text)
        self._token, self._line = "\n", 1
        self._lengths: dict[Place, int] = {}  # of the lists of [[tables]] so far
        table: Place = ()
        while self._skip("\n"):
            if self._token == "[":
                table = self._header()
            else:
                self._pair(table)

    def _advance(self) -> None:
        self._token, self._line = next(self._tokens, ("", self._line))

    def _skip(self, *tokens: str) -> str:
        while self._token in tokens:
            self._advance()
        return self._token

    def _header(self) -> Place:
        self._advance()
        is_listed = self._token == "["
        self._skip("[")
        place = self._key(())
        if is_listed:
            self._lengths[place] = self._lengths.get(place, 0) + 1
            place = (*place, self._lengths[place] - 1)
            self.lines[place] = self._line
        self._skip("]")
        return place

    def _key(self, place: Place) -> Place:
        while self._skip(".") not in ("=", "]", ""):
            if place in self._lengths:
                place = (*place, self._lengths[place] - 1)
            is_quoted = self._token[0] in "\"'"
            name = tomllib.loads(f"name = {self._token}")["name"] if is_quoted else self._token
            place = (*place, name)
            self.lines.setdefault(place, self._line)
            self._advance()
        return place

    def _pair(self, table: Place) -> None:
        place = self._key(table)
        self._advance()
        self._value(place)

    def _value(self, place: Place) -> None:
        self.lines.setdefault(place, self._line)
        opening, position = self._token, 0
        self._advance()
        if opening not in ("[", "{"):
            while self._token not in (",", "]", "}", "\n", ""):  # the rest of a number or a date
                self._advance()
            return
        while self._skip("\n", ",") not in ("]", "}", ""):
            if opening == "[":
                self._value((*place, position))
                position += 1
            else:
                self._pair(place)
        self._advance()
