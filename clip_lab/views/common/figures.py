"""A result's figures: what a step can ask a student to predict, and what marking computes again."""

from collections.abc import Iterable
from dataclasses import dataclass

_FAST_COSINE_SLACK = 0.025  # above what the fast path moves one; see docs/performance.md


@dataclass(frozen=True)
class Figure:
    what: str  # such as "gold's rank"
    value: float | str
    choices: tuple[str, ...] = ()  # with none, it is a number
    span: tuple[float, float] = (0, 100)
    unit: str = ""
    slack: float = 0  # how far rounding, or another processor, may move it
    out_of: int = 0
    fast_slack: float = 0  # and the fast path, on which a version 1 journal may have been made

    @property
    def sentence(self) -> str:
        among = f" of {self.out_of:,}" if self.out_of else ""
        return f"{self.what[0].upper()}{self.what[1:]}: {self}{among}."

    @property
    def is_count(self) -> bool:
        return isinstance(self.value, int)

    def show(self, value: float | str) -> str:
        return value if isinstance(value, str) else f"{value:,g}{self.unit}".replace("-", "−")

    def __str__(self) -> str:
        return self.show(self.value)

    def agrees_with(self, claimed: float | str, is_exact: bool) -> bool:
        if isinstance(claimed, str) or isinstance(self.value, str):
            return claimed == self.value
        return (
            abs(claimed - self.value) <= max(self.slack, 0 if is_exact else self.fast_slack) + 1e-9
        )

    @staticmethod
    def choice(what: str, value: str, choices: Iterable[str]) -> "Figure":
        return Figure(what, value, tuple(choices))

    @staticmethod
    def yes_or_no(what: str, is_so: bool) -> "Figure":
        return Figure.choice(what, "yes" if is_so else "no", ("yes", "no"))

    @staticmethod
    def count(what: str, value: int, most: int, least: int = 0) -> "Figure":
        return Figure(what, int(value), span=(least, most))

    @staticmethod
    def some_of(what: str, value: int, total: int, fast_slack: float = 0) -> "Figure":
        return Figure(what, int(value), span=(0, total), out_of=total, fast_slack=fast_slack)

    @staticmethod
    def percent(what: str, share: float, slack: float = 0.2, fast_slack: float = 0) -> "Figure":
        return Figure(
            what, round(100 * float(share), 1), unit="%", slack=slack, fast_slack=fast_slack
        )

    @staticmethod
    def cosine(what: str, value: float) -> "Figure":
        cosine = round(float(value), 3)
        return Figure(what, cosine, span=(-1, 1), slack=0.001, fast_slack=_FAST_COSINE_SLACK)

    @staticmethod
    def rank(what: str, rank: int, among: int, fast_slack: float = 0) -> "Figure":
        slack = rank // 20  # far down, near ties are common
        return Figure(what, int(rank), span=(1, among), slack=slack, fast_slack=fast_slack)


Figures = dict[str, Figure]
