"""What a step is worth, and for what. None of this is ever sent to a student's browser."""

from dataclasses import dataclass

from clip_lab import limits
from clip_lab.files import digest
from clip_lab.reading.toml_file import Section

MOST_POINTS, MOST_ITEMS = 1000, 9  # an item for each number key


@dataclass(frozen=True)
class RubricItem:
    text: str
    points: float

    @property
    def id(self) -> str:
        """By its words, so that scores stay with it when the items are put in another order."""
        return digest(self.text)[:8]


def read_rubric(step: Section) -> tuple[float | None, tuple[RubricItem, ...]]:
    """The step's points, if it names any, and its items. Plain texts share the points equally."""
    points = step.get(
        "points", lambda it: limits.checked_number(it, "points", 0, MOST_POINTS), None
    )
    listed = step.list_at("rubric")
    if len(listed.values) > MOST_ITEMS:
        raise step.mistake(f"A rubric has at most {MOST_ITEMS} items, one a key.", "rubric")
    if listed.values and not ({"write", "keep"} & step.values.keys()):
        raise step.mistake("A rubric needs something to score: “write” or “keep”.", "rubric")
    by_hand = None if points is None else max(0, points - ("exercise" in step.values))
    share = 1.0 if by_hand is None else by_hand / (len(listed.values) or 1)
    items = tuple(_item(listed, at, share) for at in listed.values)
    if len({item.id for item in items}) < len(items):
        raise step.mistake("Two items of this rubric have the same text.", "rubric")
    if points is None and items:
        points = sum(max(0, item.points) for item in items) + ("exercise" in step.values)
    return points, items


def _item(listed: Section, at: int, share: float) -> RubricItem:
    if isinstance(listed.values[at], str):
        return RubricItem(listed.get(at, _text), share)
    item = listed.table(at)
    item.allow("text", "points")
    points = item.get(
        "points", lambda it: limits.checked_number(it, "points", -MOST_POINTS, MOST_POINTS)
    )
    return RubricItem(item.get("text", _text), points)


def _text(value: object) -> str:
    return limits.checked_text(value, "item's text", limits.QUERY_CHARACTERS)
