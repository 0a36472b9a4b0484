"""The page, as `Lab.serve` hands it back."""

import html
from collections.abc import Callable
from dataclasses import dataclass, field

from clip_lab.course.embed import embed_code


@dataclass(frozen=True)
class Served:
    """The page, running at `.url` until `.close()` is called."""

    url: str
    close: Callable[[], None] = field(repr=False)

    def _repr_html_(self) -> str:
        link = html.escape(self.url)
        return f'<p><a href="{link}" target="_blank">{link}</a></p>{embed_code(self.url)}'
