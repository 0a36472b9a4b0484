"""A kept result's markup, with nothing left in it that can run, fetch, or be tapped.

A journal can come from a file that someone else has edited.
"""

import re

import nh3

from clip_lab.course.reports.plain_markup import plain_markup

_TAGS = set(
    "b bdi br caption code details div figcaption figure h2 h3 i img li ol p section small span "
    "summary table tbody td th thead tr ul svg g path circle rect text tspan defs use "
    "clipPath".split()
)
_ATTRIBUTES = set(
    "class style role aria-label aria-hidden scope open src alt id viewBox preserveAspectRatio d "
    "x y cx cy r width height transform text-anchor clip-path href".split()
)
# The templates' and matplotlib's. None of them takes an element out of its place in the page.
_STYLES = (
    r"--(at|depth|flip|from|share|to)|aspect-ratio|bottom|height|left|width|opacity|text-anchor"
    r"|white-space|(fill|stroke|font)(-[a-z]+)?"
)
_PLOT_PART = "[mp][0-9a-f]{10}"  # as matplotlib names its markers and clips
_ONLY = {
    "src": re.compile("data:image/jpeg;base64,[A-Za-z0-9+/=]*"),
    "id": re.compile(_PLOT_PART),
    "href": re.compile(f"#{_PLOT_PART}"),
    "clip-path": re.compile(rf"url\(#{_PLOT_PART}\)"),
    "style": re.compile(rf"(\s*({_STYLES}):(var\(--\w+\)|[-\w\s.,%#'/])*+;?)*+\s*"),
}


def cleaned(html: str) -> str:
    return nh3.clean(
        plain_markup(html),
        tags=_TAGS,
        attributes={"*": _ATTRIBUTES},
        attribute_filter=_harmless,
        url_schemes={"data"},
    )


def _harmless(_tag: str, attribute: str, value: str) -> str | None:
    return value if attribute not in _ONLY or _ONLY[attribute].fullmatch(value) else None
