"""How one kind of result appears: on the page, in a notebook, as JSON, and to be predicted."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from markupsafe import Markup

from clip_lab.gallery.index import Index
from clip_lab.gallery.results import Hit, display_of
from clip_lab.measures.rates import Rate
from clip_lab.reading.pictures import Picture
from clip_lab.views.common import html, plots
from clip_lab.views.common.figures import Figures

R = TypeVar("R")
Data = dict[str, Any]
Rows = Iterator[Data]


@dataclass(frozen=True)
class Shown:
    """A template and its values. With no `result` it asks for something, and cannot be kept."""

    template: str
    values: Mapping[str, Any] = field(default_factory=dict)
    result: Any = None
    finding: str = ""
    figures: Callable[[], Figures] = dict
    searched: Index | None = None  # the gallery on show, if that may be only partly indexed
    is_whole: bool = False  # it asks for nothing although it has no result, so it can be projected

    @property
    def awaited(self) -> int:
        """How many of its pictures are still to be indexed."""
        return self.searched.awaited if self.searched else 0

    @property
    def context(self) -> dict[str, Any]:
        return {**self.values, "result": self.result, "finding": self.finding}

    def printed(self, **values: Any) -> Markup:
        """With nothing to tap."""
        return Markup(html.PRINTED.get_template(self.template).render(self.context | values))


@dataclass(frozen=True)
class Display(Generic[R]):
    """Making one registers it for its `kind`."""

    kind: type[R]
    template: str
    figures: Callable[[R], Figures]  # their names are part of the course file and the journal
    rows: Callable[[R], Iterable[Data]]  # a flat table: a plain value in each cell
    data: Callable[[R], Data]  # for --json and the web API; see docs/reference.md
    draw: Callable[[Any, R], None] | None  # its chart, on matplotlib's axes
    values: Mapping[str, Any] = field(default_factory=dict)  # that a view need not give
    columns: Sequence[str] | None = None  # of a table that can be empty
    is_data_bare: bool = False  # else the finding and the provenance are added
    picture: Callable[[R], Picture | None] = lambda _: None  # beside a question about it
    file: Callable[[R], tuple[str, bytes] | None] = lambda _: None  # to download, with its name
    ranked_among: Callable[[R], int] = lambda _: 0  # where that is not the whole gallery

    def __post_init__(self) -> None:
        display_of.register(self.kind, lambda _: self)

    def of(
        self,
        result: R,
        searched: Index | None = None,
        *,
        template: str = "",
        finding: str = "",
        more_figures: Callable[[], Figures] = dict,
        **values: Any,
    ) -> Shown:
        return Shown(
            template or self.template,
            {**self.values, **values},
            result,
            finding or getattr(result, "finding", ""),
            lambda: self.figures(result) | more_figures(),
            searched,
        )

    def frame(self, result: R) -> Any:
        import pandas as pd

        frame = pd.DataFrame(list(self.rows(result)), columns=self.columns)
        frame.attrs = _about(result)
        return frame

    def figure(self, result: R) -> Any:
        return plots.on_paper(self.draw, result)

    def html(self, result: R) -> str:
        return html.in_a_cell(self.of(result).printed(folds_start_open=False))


def as_data(result: Any) -> Data:
    display = display_of(result)
    return display.data(result) | ({} if display.is_data_bare else _about(result))


def named_data(result: Any) -> dict[str, Data]:
    """Under the name that it has in a report."""
    return {re.sub("(?<=.)(?=[A-Z])", "_", type(result).__name__).lower(): as_data(result)}


def _about(result: Any) -> Data:
    finding = {"finding": result.finding} if hasattr(result, "finding") else {}
    source = dataclasses.asdict(result.provenance) if hasattr(result, "provenance") else {}
    return finding | source


def hit_data(hit: Hit) -> Data:
    caption = {"caption": hit.caption} if hit.caption else {}
    return {"id": hit.id, "rank": hit.rank, "score": hit.score, **caption}


def hit_rows(hits: Iterable[Hit]) -> Rows:
    for hit in hits:
        caption = hit.caption or next(iter(hit.item.captions), "")
        yield {"rank": hit.rank, "id": hit.id, "cosine": hit.score, "caption": caption}


def rate_data(rate: Rate) -> Data:
    return {**vars(rate), "share": rate.share, "interval": list(rate.interval)}


def rate_cells(rate: Rate) -> Data:
    low, high = rate.interval
    return {"count": rate.count, "total": rate.total, "share": rate.share, "low": low, "high": high}
