"""What `get_performance` gives, and its card."""

import datetime as dt
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated, ClassVar

from pydantic import BaseModel, Field

from market import facts
from market.board import Stamp
from messaging.replies import Button, Card, File
from messaging.words import Words, signed
from portfolio.performance.investments import Reason
from tools.buttons import command_button
from tools.dated import footer
from tools.results import Result

_NAMED = 3
_YEAR = 365

_Gain = Annotated[Decimal, facts.money("gain", "signed")]
_Value = Annotated[Decimal, facts.money("value")]
_Return = Annotated[Decimal | None, facts.percent("return", "signed")]
_Xirr = Annotated[Decimal | None, facts.percent("xirr", "signed")]


class Contributor(BaseModel):
    """What one security gained in the period, with its dividends and any that merged into it."""

    symbol: str
    gain: _Gain


class LeftOut(BaseModel):
    """A holding that is in none of the figures."""

    symbol: str
    account: str
    reason: Reason


class IndexReturn(BaseModel):
    """The same cash, on the same days, in the NEPSE index, which has no fees, tax or dividends."""

    subject: ClassVar[str] = facts.MARKET

    end_value: _Value
    gain: _Gain
    return_percent: _Return
    xirr_percent: _Xirr


class LaterComparison(BaseModel):
    """The portfolio against the index, over the part of the period for which the index is known."""

    start: Annotated[dt.date, facts.day()]
    return_percent: _Return
    same_cash_in_nepse: IndexReturn


class Performance(Result):
    """How the user's money did between two closes. No figure includes what was left out."""

    subject: ClassVar[str] = facts.PORTFOLIO

    account: str | None
    symbol: str | None = None
    """Set if only this security was measured. The figures are then facts about it."""
    start: Annotated[dt.date, facts.day()]
    end: Annotated[dt.date, facts.day()]
    days: Annotated[int, facts.number()]
    xirr_percent: _Xirr
    total_gain: Annotated[Decimal | None, facts.money("gain", "signed")]
    total_return_percent: _Return
    """The plain return: the gain over the value at the start and the cash paid."""
    start_value: _Value
    cash_paid: Annotated[Decimal, facts.money("invested")]
    cash_from_sales: Annotated[Decimal, facts.money("net")]
    dividends_before_tax: Annotated[Decimal, facts.money("dividend")]
    end_value: _Value
    oldest_stale_price: Annotated[dt.date | None, facts.day()] = None
    """Its day, if the value at the end rests on any stale price."""
    same_cash_in_nepse: IndexReturn | None
    gain_over_nepse: Annotated[Decimal | None, facts.money("lead", "signed")]
    since_index_begins: LaterComparison | None = None
    contributors: list[Contributor]
    """The best first."""
    left_out: list[LeftOut]
    warnings: list[str]
    dated: list[Stamp] = Field(exclude=True)
    png: bytes | None = Field(None, exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def title(self, words: Words) -> str:
        return " · ".join(filter(None, (words("performance.title"), self.symbol, self.account)))

    def gain_line(self, words: Words) -> str:
        gain, percent = self.total_gain or Decimal(0), words.percent(self.total_return_percent)
        return words("performance.gain", gain=signed(gain), percent=percent)

    def card(self, words: Words) -> Card:
        if not self.contributors:
            nothing = words("performance.all_left_out" if self.left_out else "performance.nothing")
            return Card(lines=(nothing, *self.warnings))
        return Card(
            title=self.title(words),
            lines=(*self._returns(words), "", *self._cash(words), *self._ranks(words))
            + (("", *self.warnings) if self.warnings else ()),
            footer=footer(words, self.dated),
            file=File(name="chart.png", content=self.png) if self.png else None,
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        named = (self.symbol, self.account and f"account {self.account}")
        scope = " ".join(filter(None, named))
        periods = (
            Button.running(words(f"performance.over_{span}"), f"performance {span} {scope}".strip())
            for span in ("1y", "fytd")
        )
        return (*periods, command_button(words, "portfolio", scope)) if self.contributors else ()

    def _returns(self, words: Words) -> Iterator[str]:
        yield self.gain_line(words)
        if self.xirr_percent is not None:
            key = "performance.xirr_short" if self.days < _YEAR else "performance.xirr"
            yield words(key, percent=words.percent(self.xirr_percent))
        if index := self.same_cash_in_nepse:
            percent = words.percent(index.return_percent)
            yield words("performance.index", gain=signed(index.gain), percent=percent)
        yield words("performance.period", start=self.start, end=self.end)
        if later := self.since_index_begins:
            own = words.percent(later.return_percent)
            nepse = words.percent(later.same_cash_in_nepse.return_percent)
            yield from ("", words("performance.later", start=later.start, own=own, nepse=nepse))

    def _cash(self, words: Words) -> Iterator[str]:
        for name in ("start_value", "cash_paid", "cash_from_sales"):
            if amount := getattr(self, name):
                yield words(f"performance.{name}", amount=words.rupees(amount))
        yield words("performance.dividends", amount=words.rupees(self.dividends_before_tax))
        yield words("performance.end_value", amount=words.rupees(self.end_value))

    def _ranks(self, words: Words) -> Iterator[str]:
        best = [c for c in self.contributors if c.gain > 0][:_NAMED]
        worst = [c for c in reversed(self.contributors) if c.gain < 0][:_NAMED]
        for name, ranked in (("best", best), ("worst", worst)):
            if ranked and len(self.contributors) > 1:
                yield from ("", words(f"performance.{name}"))
                yield from (f"{c.symbol} {signed(c.gain)}" for c in ranked)
