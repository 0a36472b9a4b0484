"""Markdown and maths in a step's text."""

import pytest

from clip_lab.course.wording import worded
from clip_lab.errors import LabError


@pytest.mark.parametrize(
    "marks", ["$%s$", "$$%s$$", "\n\n$$\n%s\n$$\n\n", r"\(%s\)", "\n\n\\[%s\\]\n\n"]
)
def test_maths_keeps_its_braces(marks):
    wording = worded("Of {pictures}: " + marks % r"\frac{1}{Q}", lambda _: "60")
    assert "<mfrac><mrow><mn>1</mn></mrow><mrow><mi>Q</mi></mrow></mfrac>" in wording.html
    assert wording.plain.split() == ["Of", "60:", r"\frac{1}{Q}"]


def test_markdown_is_shown_and_a_journal_gets_its_words():
    wording = worded("# Top\nA **bold**\n  line.\n\n    Indented.\n\n- one\n- two")
    assert wording.plain == "Top\n\nA bold line.\n\nIndented.\n\none\n\ntwo"
    assert "<h3>Top</h3>" in wording.html and "<strong>bold</strong>" in wording.html


@pytest.mark.parametrize(
    "text", ["It is $5 or $10.", "a <b>tag</b> & more", "2 * 3 * 4", "a_b_c {}"]
)
def test_ordinary_text_stays_as_it_is(text):
    assert worded(text).plain == text
    assert worded(text).html.count("<") == 2


def test_what_fills_a_blank_stays_text():
    value = "*a* $b$ <i> [c](https://example.org) {d}"
    wording = worded("For {query}.", lambda _: value)
    assert (wording.plain, wording.html.count("<")) == (f"For {value}.", 2)


@pytest.mark.parametrize(
    "text",
    [
        "![a](https://example.org/a.png)",
        "[a](javascript:alert(1))",
        r"$\text{<img src=x onerror=alert(1)>}$",
        r"$\href{javascript:alert(1)}{a}$",
    ],
)
def test_nothing_is_fetched_or_run(text):
    html = worded(text).html
    assert "<img" not in html and 'href="javascript' not in html


@pytest.mark.parametrize(
    ("text", "cause"),
    [(r"It is \frac{1}{Q}.", "between dollar signs"), (r"$\left( a^$", "cannot be read")],
)
def test_broken_maths_is_named(text, cause):
    with pytest.raises(LabError, match=cause):
        worded(text)
