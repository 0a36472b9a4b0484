"""Reading a TOML file that a person wrote, so that each mistake names its line."""

import bisect
import contextlib
import difflib
import functools
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from clip_lab import limits
from clip_lab.errors import LabError
from clip_lab.reading.text_files import read_text

T = TypeVar("T")
Key = str | int
_NEEDED: Any = object()
_DEEPEST = 20
_BACKSLASH = (
    "Between double quotes, a backslash starts a code such as \\t. Write a path with forward "
    "slashes, or put the text in 'single quotes'."
)
# The time and memory that tomllib takes grow with the square of a dotted key's parts.
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = re.compile(f"(?:{_KEY_PART}){{{_DEEPEST}}}")
# What makes valid TOML of a file that is cut off within a text or a list.
_ENDINGS = ("", '"""', "]", "'''", '"""]', '"""}]', "]}]", "]]")


def suggestion(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "there is no such name"."""
    known = list(known)
    if close := difflib.get_close_matches(name[:100], known, 1):
        return f"Did you mean “{close[0]}”?"
    return f"Choose from: {', '.join(known)}." if known else "There are none here."


def checked_path(value: object, what: str) -> str:
    """In "data\\toys", TOML has made a tab of the backslash and the t."""
    if isinstance(value, str) and re.search("[\b\t\n\f\r]", value.rstrip()):
        raise LabError(f"The {what} reads as {value!r:.80}. {_BACKSLASH}")
    limits.checked_text(value, what, 1000)  # but a file's name must stay in its own Unicode form
    return str(value).strip().replace("\\", "/")  # which Windows reads too


@dataclass(frozen=True)
class Section:
    """A table or a list of the file, which knows where it stands."""

    values: dict[Any, Any]  # a list's keys are its positions
    file_name: str
    text: str
    path: tuple[Key, ...] = ()

    @classmethod
    def read(cls, path: Path) -> "Section":
        return cls.parse(read_text(path, limits.TOML_BYTES), path.name)

    @classmethod
    def parse(cls, text: str, file_name: str) -> "Section":
        if len(text) > limits.TOML_CHARACTERS:
            raise LabError(f"{file_name} has more than {limits.TOML_CHARACTERS:,} characters.")
        if found := _LONG_KEY.search(text):
            line = text.count("\n", 0, found.start()) + 1
            raise LabError(f"{file_name}, line {line}: A name has more than {_DEEPEST} parts.")
        try:
            values = tomllib.loads(text)
            _check_values(values)
        except RecursionError as error:
            raise LabError(f"{file_name} has lists or tables nested too deeply.") from error
        except ValueError as error:
            hint = 'A text goes in straight "quotes", and yes and no are true and false.'
            hint = (
                _BACKSLASH
                if re.search(r"(?i)hex value|unescaped|escaped char", str(error))
                else hint
            )
            raise LabError(f"{file_name} is not valid TOML: {error}. {hint}") from error
        return cls(values, file_name, text)

    def get(self, key: Key, check: Callable[[Any], T], default: Any = _NEEDED) -> T:
        if key not in self.values:
            if default is _NEEDED:
                raise self.mistake(f"The setting “{key}” is missing.")
            return default
        with self.blaming(key):
            return check(self.values[key])

    def require_version(self, newest: int) -> None:
        """It may be left out, or stand in quotes."""
        version = self.get("version", lambda it: limits.checked_count(it, "version"), newest)
        if version > newest:
            sentence = (
                f"It has version {version}, and this CLIP Lab reads {newest}. Upgrade the lab."
            )
            raise self.mistake(sentence, "version")

    def table(self, key: Key) -> "Section":
        return self._inner(key, dict, "a table of settings")

    def list_at(self, key: Key) -> "Section":
        return self._inner(key, list, f"a list, such as {key} = […] or several [[{key}]] tables")

    def each(self, key: str, check: Callable[[Any], T]) -> tuple[T, ...]:
        listed = self.list_at(key)
        return tuple(listed.get(at, check) for at in listed.values)

    def tables(self, key: str) -> list["Section"]:
        listed = self.list_at(key)
        return [listed.table(at) for at in listed.values]

    def allow(self, *known: str) -> None:
        for key in self.values:
            if key not in known:
                sentence = f"There is no setting “{key}” here. {suggestion(key, known)}"
                raise self.mistake(sentence, key)

    @contextlib.contextmanager
    def blaming(self, *keys: Key) -> Iterator[None]:
        try:
            yield
        except LabError as error:
            raise self.mistake(str(error), *keys) from error

    def mistake(self, sentence: str, *keys: Key) -> LabError:
        return LabError(f"{self.file_name}, line {self.line(*keys)}: {sentence}")

    def line(self, *keys: Key) -> int:
        """That of the table around it, for a value that the file leaves out."""
        # Parsers keep no positions, so this looks for the fewest lines that hold the value.
        ends = [found.start() for found in re.finditer("(?m)$", self.text)]

        def depth(end: int) -> int:
            return _depth_reached(_values_before(self.text, end), (*self.path, *keys))

        return bisect.bisect_left(ends, depth(ends[-1]), key=depth) + 1

    def _inner(self, key: Key, kind: type, described: str) -> "Section":
        """An empty one, if the file leaves it out."""
        found = self.values.get(key, kind())
        if not isinstance(found, kind):
            name = f"“{key}”" if isinstance(key, str) else f"Each “{self.path[-1]}”"
            raise self.mistake(f"{name} must be {described}.", key)
        values = found if isinstance(found, dict) else dict(enumerate(self.values.get(key, ())))
        return Section(values, self.file_name, self.text, (*self.path, key))


@functools.lru_cache(32)  # the searches for neighbouring lines take the same first steps
def _values_before(text: str, end: int) -> dict[str, Any]:
    for ending in _ENDINGS:
        with contextlib.suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(f"{text[:end]}\n{ending}")
    return {}


def _depth_reached(value: Any, place: tuple[Key, ...]) -> int:
    for depth, key in enumerate(place):
        try:
            value = value[key]
        except (LookupError, TypeError):
            return depth
    return len(place)


def _check_values(value: Any, depth: int = 0) -> None:
    """Python can parse more than it can later print in a message."""
    if depth > _DEEPEST:
        raise RecursionError
    if isinstance(value, int) and value.bit_length() > 1000:
        raise ValueError("a number is too long")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_values(inner, depth + 1)
