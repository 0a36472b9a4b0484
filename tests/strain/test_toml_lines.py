"""Each value's line, found by parsing the file's first lines."""

import re

from clip_lab.course.course_file import built_in_text
from clip_lab.reading.toml_file import Section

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


def test_each_step_and_occupation_of_our_course_is_on_its_line():
    course, lines = Section.parse(built_in_text(), "it"), built_in_text().split("\n")
    steps = [step for lesson in course.tables("lesson") for step in lesson.tables("step")]
    for sections, start in (
        (steps, r"\[\[lesson.step"),
        (course.table("probe").tables("occupations"), r" *\{ ?name"),
    ):
        expected = [number for number, line in enumerate(lines, 1) if re.match(start, line)]
        assert expected and [each.line() for each in sections] == expected


def test_each_is_on_its_own_line():
    expected = {
        ("a.b", "c"): 5,
        ("list", 0, 1): 7,
        ("list", 1, "more", "deep"): 8,
        ("lesson",): 10,
        ("lesson", 1, "step", 0): 13,
        ("lesson", 1, "step", 1, "id"): 15,
        ("lesson", 1, "step", 1, "view", "tab"): 18,
        ("lesson", 1, "step", 1, "absent"): 14,
        ("text",): 2,
        (): 1,
    }
    assert {place: Section.parse(AWKWARD, "it").line(*place) for place in expected} == expected
