"""A step's text: Markdown with maths, as HTML that fetches nothing, and as plain words."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin

from clip_lab.errors import LabError

BLANK = re.compile(r"\{(\w+)\}")
_BARE_MATHS = re.compile(r"\\[a-zA-Z]+(\{[^{}]*\})+")
_MATHS = "math_inline math_inline_double math_block math_block_label math_block_eqno".split()
_TAGS = set(
    "a blockquote br code em h3 hr li ol p pre strong table tbody td th thead tr ul math mfrac mi "
    "mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd "
    "mtext mtr munder munderover".split()
)
_ATTRIBUTES = set(
    "accent columnalign display displaystyle fence form href linethickness mathvariant maxsize "
    "minsize movablelimits scriptlevel start stretchy width".split()
)


@dataclass(frozen=True)
class Wording:
    plain: str = ""  # as a journal keeps it
    html: str = ""

    def __bool__(self) -> bool:
        return bool(self.plain)

    def __html__(self) -> str:
        return self.html

    @property
    def inline(self) -> Markup:
        return Markup(self.html.strip().removeprefix("<p>").removesuffix("</p>"))


NO_WORDS = Wording()


def worded(source: str, fill: Callable[[re.Match[str]], str] = lambda blank: blank[0]) -> Wording:
    """Blanks are filled after parsing, so their words stay text, and maths keeps its braces."""
    tokens = _MARKDOWN.parse(source)
    for token in tokens:
        token.tag = re.sub(r"h\d", "h3", token.tag)  # the step's title stands above them all
        for part in (it for it in token.children or [] if it.type == "text"):
            if bare := _BARE_MATHS.search(part.content):
                raise LabError(f"Put maths between dollar signs: ${bare[0]:.60}$.")
            part.content = BLANK.sub(fill, part.content)
    html = nh3.clean(
        _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}),
        tags=_TAGS,
        attributes={"*": _ATTRIBUTES},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return Wording("\n\n".join(_paragraphs(tokens)), html)


def _paragraphs(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        parts = (
            " " if it.type.endswith("break") else it.content for it in token.children or [token]
        )
        if words := " ".join("".join(parts).split()):
            yield words


def _mathml(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    token = tokens[at]
    try:
        return convert(token.content, display="inline" if token.type == "math_inline" else "block")
    except Exception as error:  # the library's errors have no common base
        raise LabError(f"This maths cannot be read: {token.content.strip():.80}") from error


def _parser() -> MarkdownIt:
    """Without pictures, which would be fetched. In "$5 or $10", the dollars stay dollars."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "code"])
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    parser.use(texmath_plugin, delimiters="brackets")
    for kind in _MATHS:
        parser.add_render_rule(kind, _mathml)
    return parser


_MARKDOWN = _parser()
