"""What `screen_stocks` gives, and its card."""

import datetime as dt
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated, ClassVar, Literal, TypeAlias

from pydantic import BaseModel, Field

from market import facts
from market.board import Stamp
from messaging.replies import Button, Card
from messaging.words import Words
from tools.buttons import command_button
from tools.dated import footer
from tools.results import Refusal, Result

Figure: TypeAlias = Literal[
    "price", "change_percent", "pe", "dividend_percent", "turnover", "below_high_percent",
    "above_low_percent", "pb", "yield_percent", "volume", "volume_ratio", "rsi",
    "return_1w_percent", "return_1m_percent", "return_3m_percent", "return_6m_percent",
    "return_1y_percent", "from_average_20_percent", "from_average_50_percent",
    "from_average_200_percent",
]  # fmt: skip
_IF_KNOWN = Field(exclude_if=lambda value: value is None)
_Return = Annotated[Decimal | None, facts.percent("return", "signed"), _IF_KNOWN]
_Distance = Annotated[Decimal | None, facts.percent("distance", "signed"), _IF_KNOWN]


class Match(BaseModel):
    """One security that passed a screen."""

    symbol: str
    name: str | None = None
    date: dt.date
    price: Annotated[Decimal, facts.money("price")]
    change_percent: Annotated[Decimal | None, facts.percent("change", "signed")]
    pe: Annotated[Decimal | None, facts.number("pe")]
    dividend_percent: Annotated[Decimal | None, facts.percent("dividend")]
    turnover: Annotated[Decimal | None, facts.money("turnover")]
    below_high_percent: Annotated[Decimal | None, facts.percent("distance")]
    above_low_percent: Annotated[Decimal | None, facts.percent("distance")]
    pb: Annotated[Decimal | None, facts.number("pb")] = None
    yield_percent: Annotated[Decimal | None, facts.percent("yield")] = None
    volume: Annotated[int | None, facts.units("volume")] = None
    at_limit: Literal["upper", "lower"] | None = None
    volume_ratio: Annotated[Decimal | None, facts.number("volume_ratio"), _IF_KNOWN] = None
    """This and those below are worked out only if the screen asks for one of them."""
    rsi: Annotated[Decimal | None, facts.number("rsi"), _IF_KNOWN] = None
    return_1w_percent: _Return = None
    return_1m_percent: _Return = None
    return_3m_percent: _Return = None
    return_6m_percent: _Return = None
    return_1y_percent: _Return = None
    from_average_20_percent: _Distance = None
    from_average_50_percent: _Distance = None
    from_average_200_percent: _Distance = None


class Screen(Result):
    """One page of the securities that passed a screen, and how many were left out."""

    size_factor: ClassVar[int] = 2

    total: Annotated[int, facts.number()]
    page: Annotated[int, facts.number()]
    pages: Annotated[int, facts.number()]
    left_out_as_unknown: Annotated[int, facts.number()]
    screened: Annotated[int | None, facts.number()] = None
    """How many shares were tried, of which `total` met the conditions."""
    unknown_figures: Annotated[dict[Figure, int], facts.number()] = Field({})
    """For each figure in a condition, how many were left out for want of it."""
    left_out_without_sector: Annotated[int, facts.number()] = 0
    """They may belong to the sector that was asked for, and were not tried."""
    left_out_without_recent_price: Annotated[int, facts.number()] = 0
    has_next_page: bool = False
    matches: list[Match]
    warnings: list[str] = Field([])
    figures: list[Figure] = Field(exclude=True)
    dated: list[Stamp] = Field(exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def labels(self, words: Words) -> tuple[str, ...]:
        return tuple(self.warnings)

    def card(self, words: Words) -> Card:
        if self.page > self.pages:
            return Refusal("no_such_page", page=self.page).card(words)
        lines = [
            " · ".join([f"{match.symbol} {words.show(match.price)}", *self._figures(words, match)])
            for match in self.matches
        ] or [words("screen.none")]
        if left_out := [*self._left_out(words), *self.warnings]:
            lines += ("", *left_out)
        if self.page < self.pages:
            lines += ("", words("screen.more", page=self.page + 1))
        title = words("screen.title", total=self.total, page=self.page, pages=self.pages)
        return Card(title=title, lines=tuple(lines), footer=footer(words, self.stamps()))

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (command_button(words, "sources"),)

    def _left_out(self, words: Words) -> Iterator[str]:
        if self.left_out_as_unknown:
            yield words("screen.unknown", count=self.left_out_as_unknown)
        for figure, count in self.unknown_figures.items():
            yield f"• {words(f'screen_figures.{figure}')}: {count}"
        if self.left_out_without_sector:
            yield words("screen.no_sector", count=self.left_out_without_sector)
        if self.left_out_without_recent_price:
            yield words("screen.no_price", count=self.left_out_without_recent_price)

    def _figures(self, words: Words, match: Match) -> list[str]:
        labelled = [
            words(f"screen.{figure}", value=_shown(words, figure, getattr(match, figure)))
            for figure in self.figures
            if figure != "price"
        ]
        return labelled + [words(f"screen.{side}_limit") for side in [match.at_limit] if side]


def _shown(words: Words, figure: Figure, value: Decimal | None) -> str:
    if figure == "turnover":
        return words.large_rupees(value)
    if figure == "volume" and value is not None:
        return words.units(Decimal(value))
    if figure.startswith(("change_", "return_", "from_average_")):
        return words.percent(value)
    return words.rate(value) if figure.endswith("_percent") else words.show(value)
