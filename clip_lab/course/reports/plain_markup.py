"""Markup that an HTML parser can read in time and memory that match its length.

A parser's work grows with the square of the nesting, and of a tag's attributes. It also copies
a <b> or <i> that was left open into every later paragraph.
"""

import re

from clip_lab.errors import LabError

_MOST_TAGS = 200_000
_DEEPEST = 100
_MOST_COPIED_CHARACTERS = 1_000_000
_ATTRIBUTE = r"""[ \t\r\n]++[\w:.-]++(?:=(?:"[^"]*+"|'[^']*+'|[\w#.%-]++))?"""
_TOKEN = re.compile(
    rf"<(?P<closes>/?)(?P<name>[a-zA-Z][\w:-]*+)(?:{_ATTRIBUTE}){{0,40}}[ \t\r\n]*+(?P<empty>/?)>"
    r"|(?P<comment><!--.*?(?:-->|\Z)|<[!?][^<>]*+>)|<",
    re.DOTALL,
)
_VOID = frozenset("area br col embed hr img input link meta source track wbr".split())
_COPIED = frozenset("a b big code em font i nobr s small strike strong tt u".split())


def plain_markup(html: str) -> str:
    """Without comments, and with any "<" that starts no well-formed tag turned into text."""
    if html.count("<") > _MOST_TAGS:
        raise LabError(f"A result has more than {_MOST_TAGS:,} tags.")
    opened: list[tuple[str, int]] = []  # each name, and how much would be copied inside it
    copied = 0

    def plain(token: re.Match[str]) -> str:
        nonlocal copied
        if not token["name"]:
            return "" if token["comment"] else "&lt;"
        name, tag = token["name"].lower(), "<" + token[0][1:].replace("<", "&lt;")
        around = opened[-1][1] if opened else 0
        copied += around
        if token["closes"]:
            if opened and opened[-1][0] == name:
                opened.pop()
        elif token["empty"] and name not in _VOID:  # outside a drawing, "/>" closes nothing
            tag = f"{tag[:-2]}></{name}>"
        elif name not in _VOID:
            opened.append((name, around + len(tag) * (name in _COPIED)))
        if len(opened) > _DEEPEST or copied > _MOST_COPIED_CHARACTERS:
            raise LabError("A result's markup is nested too deeply, or its tags are not closed.")
        return tag

    return _TOKEN.sub(plain, html)
