"""The journal's format: what a student kept and answered. docs/course.md describes it.

The browser owns the journal. Whatever reaches this module came from a stranger, and is only data.
"""

import html
import json
import re
from typing import Annotated, Any, Literal

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from clip_lab import limits
from clip_lab.course.exercises import MOST_TRIES
from clip_lab.errors import LabError
from clip_lab.files import digest
from clip_lab.reading.json_text import parse_json

FORMAT_VERSION = 2  # version 1 is the same, with none of the fields that came later
SET_ASIDE = "@"  # in the key of an answer to a step as it once was
DATA_TAG = '<script type="application/json" id="clip-lab-data">'
RESULT_STARTS, RESULT_ENDS = "<!--result-->", "<!--/result-->"  # around each entry's markup
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_WITHOUT_SPACES = dict.fromkeys(code for code in range(0x3001) if chr(code).isspace())
_ENDLESS_CHARACTER_CODE = re.compile(r"&#\d{100}")
_DEEPEST = 30
_MOST_PLACE_CHARACTERS = 50_000_000  # as CSV, each value stands beside all the keys above it


def _cut(most: int) -> BeforeValidator:
    """Whatever a browser has stored must stay readable, so its text is cut rather than refused."""
    return BeforeValidator(
        lambda text: _UNPRINTABLE.sub(" ", text[:most]) if isinstance(text, str) else text
    )


def _whole_characters(data: dict[str, Any]) -> dict[str, Any]:
    """JSON can write half a character, which cannot be sent on as UTF-8."""
    return json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))


Name = Annotated[str, _cut(limits.PROMPT_CHARACTERS)]
Prose = Annotated[str, _cut(limits.PROSE_CHARACTERS)]
Writing = Annotated[str, _cut(limits.JOURNAL_BYTES)]  # a student's own, which is never cut
Count = Annotated[int, Field(gt=-(2**53), lt=2**53)]
Number = Annotated[float, Field(allow_inf_nan=False)]


class Subject(BaseModel):
    """What a question is about: a view with all its settings, on one model."""

    tab: Name
    settings: Annotated[dict[Name, bool | Count | Number | Prose], Field(max_length=40)]
    model: Name = ""  # empty for the worked example, which needs none
    revision: Name = ""

    def is_like(self, other: "Subject") -> bool:
        """One of version 1 also has the settings of its tab's other views, which do not count."""
        shared = self.settings.keys() & other.settings.keys()
        is_alike = all(self.settings[name] == other.settings[name] for name in shared)
        return is_alike and (self.tab, self.revision) == (other.tab, other.revision)


class Claim(Subject):
    """That it gave these figures."""

    figures: Annotated[dict[Name, Count | Number | Prose], Field(max_length=40)]
    gallery_size: Count = 0
    exact: bool = False  # whether they are known to be float32's


class KeptResult(Claim):
    """A result as it was when kept."""

    id: Name
    kept: Name  # when, by the server's clock
    title: Name
    finding: Prose
    data: Annotated[
        dict[Name, Any], AfterValidator(_whole_characters)
    ] = {}  # as a command's --json has it
    commands: Annotated[list[Prose], Field(max_length=10)] = []
    html: Annotated[str, _cut(limits.JOURNAL_BYTES)] = ""
    checksum: Name = ""
    step: Name = ""  # the step that asked for it
    note: Writing = ""

    def current_checksum(self) -> str:
        """It shows a casual edit of the result. Anyone can compute it, so it proves nothing."""
        unsaid = () if self.exact else ("exact",)  # as in version 1
        result = self.model_dump(exclude={"html", "checksum", "step", "note", *unsaid})
        # A browser writes 1.0 as 1, and reorders keys.
        plain = json.loads(json.dumps(result), parse_int=_as_float, parse_float=_as_float)
        printed = html.unescape(re.sub("<[^<>]*>", "", self.html)).translate(_WITHOUT_SPACES)
        return digest(json.dumps(plain, sort_keys=True), printed)


class Answer(BaseModel):
    """All that was answered in one step, with the wording that the student saw."""

    title: Name = ""
    question: Prose = ""
    subject: Subject | None = None
    predict: Name = ""  # the figure that was asked for
    exercise: Name = ""  # and the kind of arithmetic
    prediction: Number | Name | None = None
    reveal: Prose = ""
    claim: Claim | None = None  # behind the reveal
    name: Name = ""  # whose numbers the tries are for
    tries: Annotated[
        list[Annotated[list[Name], Field(max_length=10)]], Field(max_length=MOST_TRIES)
    ] = []
    solved: bool = False  # for the page alone: marking checks the tries itself
    working: Annotated[list[Prose], Field(max_length=12)] = []  # the last try, explained
    write: Prose = ""
    text: Writing = ""

    @property
    def is_begun(self) -> bool:
        return self.prediction is not None or bool(self.tries or self.text)


class Version(BaseModel):
    """Of a note or a written answer. static/merging.js says how these are put together."""

    text: Writing = ""
    removed: bool = False
    seen: Annotated[dict[Name, Count], Field(max_length=1000)]


class Place(BaseModel):
    place: Count
    step: Name = ""
    changed: Count = 0


class Journal(BaseModel):
    version: Literal[1, 2]
    name: Name = ""
    saved: Name = ""
    entries: Annotated[list[KeptResult], Field(max_length=limits.JOURNAL_ENTRIES)] = []
    answers: Annotated[dict[Name, Answer], Field(max_length=500)] = {}  # by `Step.key`
    # When each item was changed or removed
    versions: dict[Name, Annotated[list[Version], Field(min_length=1, max_length=50)]] = {}
    changed: dict[Name, Count] = {}
    places: dict[Name, Place] = {}

    @pydantic.field_validator("answers")
    @classmethod
    def _without_emptied(cls, answers: dict[str, Answer]) -> dict[str, Answer]:
        """That one was emptied stands in `versions`."""
        return {key: answer for key, answer in answers.items() if answer.is_begun}


def parse_journal(fields: Any) -> Journal:
    version = fields.get("version") if isinstance(fields, dict) else None
    if type(version) is int and version > FORMAT_VERSION:
        raise LabError(
            f"It was saved by a newer CLIP Lab; this one reads version {FORMAT_VERSION}."
        )
    try:
        return Journal.model_validate(fields)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ascii(".".join(map(str, first["loc"]))[:80])
        raise LabError(f"Its data is damaged at {place}: {first['msg']}.") from error


def read_journal(file: bytes) -> Journal:
    """From a hand-in, or from the JSON beside it."""
    if len(file) > limits.JOURNAL_BYTES:
        raise LabError(f"It is larger than {limits.JOURNAL_BYTES // 2**20} MB.")
    is_wide = file[:2] in (b"\xff\xfe", b"\xfe\xff")  # as Notepad can save it
    text = file.decode("utf-16" if is_wide else "utf-8-sig", errors="replace").strip()
    if not text:
        raise LabError("It is empty.")
    if text.startswith("{"):
        return _with_markup_checked(_from_json(text))
    page, tag, data = text.rpartition(DATA_TAG)
    if not tag:
        is_ours = 'content="CLIP Lab hand-in"' in text[:1000]
        raise LabError("It is cut short." if is_ours else "It is not a CLIP Lab hand-in.")
    journal = _from_json(data.partition("</script>")[0])
    results = page.split(RESULT_STARTS, limits.JOURNAL_ENTRIES)[1:]
    for entry, result in zip(journal.entries, results, strict=False):
        entry.html = result.partition(RESULT_ENDS)[0]
    return _with_markup_checked(journal)


def _with_markup_checked(journal: Journal) -> Journal:
    markup = [entry.html for entry in journal.entries]
    if sum(each.count("<") + each.count("&") for each in markup) > limits.JOURNAL_VALUES:
        raise LabError(f"Its results hold more than {limits.JOURNAL_VALUES:,} tags.")
    if any(map(_ENDLESS_CHARACTER_CODE.search, markup)):
        raise LabError("The markup of its results is damaged.")
    return journal


def _from_json(text: str) -> Journal:
    try:
        fields = parse_json(text, "It", limits.JOURNAL_VALUES, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise LabError("Its data is damaged or cut short.") from error
    if not (isinstance(fields, dict) and "journal" in fields):
        is_report = isinstance(fields, dict) and "appendix" in fields
        raise LabError("It is a report with no journal." if is_report else "It is not a journal.")
    if _place_characters(fields["journal"]) > _MOST_PLACE_CHARACTERS:
        raise LabError("Its data has too many values under long names.")
    return parse_journal(fields["journal"])


def _place_characters(value: Any, above: int = 0, depth: int = 0) -> int:
    """The length of the keys that lead to a value, summed over all the values in this one."""
    if depth > _DEEPEST:
        raise LabError("Its data is nested too deeply.")
    if isinstance(value, dict):
        above += len(str(value.get("occupation", "")))  # it stands in for a position in a list
        inner = (_place_characters(it, above + len(key), depth + 1) for key, it in value.items())
        return above + sum(inner)
    if isinstance(value, list):
        return above + sum(_place_characters(each, above + 1, depth + 1) for each in value)
    return above


def _as_float(number: str) -> float:
    return float(number) + 0.0  # and -0.0 becomes 0.0
