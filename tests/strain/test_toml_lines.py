"""Each value's line, found without parsing the file again."""

import tomllib

import pytest

from clip_lab.course.course_file import built_in_text
from clip_lab.reading.toml_lines import lines_by_place

AWKWARD = '''# [not] = "a table"
text = """
key = [ \\""" # still text
""""
"a.b" . 'c' = 1979-05-27 07:32:00.5  # it's a date
list = [
  [1.5, ']'], # ]
  {name = "x", more = {deep = []}},
]
[[lesson]]
[[lesson.step]]
[[lesson]]
[[lesson.step]]
[[ lesson . step ]]
"\\u0069d" = \'\'\'
\'\'\'
[lesson.step.view]
tab = ""'''


def places(value, place=()):
    yield place
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(inner, (*place, key))


@pytest.mark.parametrize("text", [AWKWARD, built_in_text(), ""], ids=["awkward", "ours", "empty"])
def test_it_finds_just_the_values_that_the_parser_does(text):
    assert set(lines_by_place(text)) == set(places(tomllib.loads(text)))


def test_each_is_on_its_own_line():
    expected = {
        ("a.b", "c"): 5,
        ("list", 0, 1): 7,
        ("list", 1, "more", "deep"): 8,
        ("lesson",): 10,
        ("lesson", 1, "step", 0): 13,
        ("lesson", 1, "step", 1, "id"): 15,
        ("lesson", 1, "step", 1, "view", "tab"): 18,
    }
    assert {place: lines_by_place(AWKWARD)[place] for place in expected} == expected
