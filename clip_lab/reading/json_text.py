"""Parsing JSON from outside. Parsed, a text of tiny values takes thirty times its size."""

import itertools
import json
import re
from typing import Any

from clip_lab.errors import LabError

_TEXT_OR_MARK = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|([,\[{])', re.DOTALL)


def parse_json(text: str, name: str, most_values: int, **options: Any) -> Any:
    """As `json.loads`, whose errors are the caller's to word."""
    # A value follows each of these marks. Counting them is quick, but includes those in texts.
    if sum(map(text.count, ",[{")) > most_values:
        marks = (found for found in _TEXT_OR_MARK.finditer(text) if found[1])
        if next(itertools.islice(marks, most_values, None), None):
            raise LabError(f"{name} holds more than {most_values:,} values.")
    return json.loads(text, **options)
