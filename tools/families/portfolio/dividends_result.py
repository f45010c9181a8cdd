"""What `get_own_dividends` gives, and its card."""

import datetime as dt
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from market import facts
from market.board import Stamp
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio.reports.fiscal import year_name
from tools.dated import footer
from tools.results import Result

_ROWS_SHOWN = 20
_SYMBOL_BUTTONS = 4
_YEAR_BUTTONS = 2


class Expected(BaseModel):
    """What one account should have got at a book close, and has not recorded."""

    account: str
    symbol: str
    book_close: Annotated[dt.date, facts.day("book_close")]
    held: Annotated[Decimal, facts.units("quantity")]
    cash: Annotated[Decimal, facts.money("dividend")]
    """Before tax."""
    bonus_units: Annotated[int, facts.units("quantity")]
    bonus_has_come: bool
    tax: Annotated[Decimal, facts.money("tax")]


class Coming(BaseModel):
    """What one account gets at a book close that is still to come, if it keeps its units."""

    account: str
    symbol: str
    book_close: Annotated[dt.date, facts.day("book_close")]
    held: Annotated[Decimal, facts.units("quantity")]
    cash: Annotated[Decimal, facts.money("dividend")]
    """Before tax."""
    cash_after_tax: Annotated[Decimal, facts.money("dividend")]
    bonus_units: Annotated[int, facts.units("quantity")]


class Received(BaseModel):
    """A cash dividend or bonus that is in the ledger."""

    account: str
    symbol: str
    day: dt.date
    cash: Annotated[Decimal, facts.money("dividend")]
    bonus_at_par: Annotated[Decimal, facts.money("dividend")]


class YearsDividends(Result):
    """A fiscal year's dividends, recorded and expected. Cash is before tax."""

    fiscal_year: str
    total_cash: Annotated[Decimal, facts.money("dividend")]
    total_cash_after_tax: Annotated[Decimal, facts.money("dividend")]
    """Less the tax on that cash alone."""
    tax_on_bonus_shares: Annotated[Decimal, facts.money("tax")]
    recorded_cash: Annotated[Decimal, facts.money("dividend")]
    expected_cash: Annotated[Decimal, facts.money("dividend")]
    yield_on_cost_percent: Annotated[Decimal | None, facts.percent("yield")]
    """The year's cash on the units still held, over the cash invested in them."""
    recorded: list[Received]
    expected: list[Expected]
    coming: list[Coming]
    """Declared, with the book close still to come. They are in no total."""
    left_out_for_unknown_dates: list[str]
    other_years_with_unrecorded: Annotated[list[int], facts.number()]
    declared_are_known: bool
    """Whether the list of declared dividends is up to date, or runs past the end of this year."""
    declared_known_until: dt.date | None = None
    only_symbol: str | None = None
    """If set, every figure is of this security alone."""
    year: int = Field(exclude=True)
    names_accounts: bool = Field(exclude=True)
    selections: dict[str, str] = Field(exclude=True)
    """The code that records each symbol's rows. Under an empty symbol, the one for all."""
    dated: list[Stamp] = Field(exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def card(self, words: Words) -> Card:
        lines = [words("own_dividends.total", amount=self.total_cash)]
        if self.total_cash:
            lines.append(words("own_dividends.after_tax", amount=self.total_cash_after_tax))
        if self.tax_on_bonus_shares:
            lines.append(words("own_dividends.bonus_tax", amount=self.tax_on_bonus_shares))
        if self.yield_on_cost_percent is not None:
            lines.append(words("own_dividends.yield", rate=words.rate(self.yield_on_cost_percent)))
        if self.recorded:
            lines += ("", words("own_dividends.recorded", amount=self.recorded_cash))
            lines += first_lines(words, [self._received_line(words, row) for row in self.recorded])
        title = words("own_dividends.title", year=self.fiscal_year)
        return Card(
            title=f"{title} · {self.only_symbol}" if self.only_symbol else title,
            lines=(*lines, *self.unrecorded_lines(words), *self._coming_lines(words)),
            footer=footer(words, self.dated),
        )

    def unrecorded_lines(self, words: Words) -> Iterator[str]:
        if self.expected:
            yield from ("", words("own_dividends.expected", amount=self.expected_cash))
            for row in self.expected:  # all of them, since one tap records all
                yield from self._expected_lines(words, row)
            yield words("own_dividends.check_first")
        if symbols := self.left_out_for_unknown_dates:
            yield from ("", words("own_dividends.undated", symbols=symbols))
        if years := self.other_years_with_unrecorded:
            yield from ("", words("own_dividends.other_years", years=[*map(year_name, years)]))
        if not self.declared_are_known:
            is_old = self.declared_known_until is not None
            yield from ("", words("company.dividends_stale" if is_old else "own_dividends.no_data"))

    def _coming_lines(self, words: Words) -> Iterator[str]:
        if not self.coming:
            return
        yield from ("", words("own_dividends.coming"))
        for row in self.coming[:_ROWS_SHOWN]:
            parts = [words("own_dividends.cash", amount=row.cash)] if row.cash else []
            if row.bonus_units:
                parts.append(words("own_dividends.bonus", units=row.bonus_units))
            yield f"{self._name(row)}: {words.show(parts)}"
            yield words("own_dividends.if_held", held=words.units(row.held), day=row.book_close)
        if (more := len(self.coming) - _ROWS_SHOWN) > 0:
            yield words("common.and_more", count=more)
        if cash := sum(row.cash for row in self.coming):
            net = sum(row.cash_after_tax for row in self.coming)
            yield words("own_dividends.coming_total", amount=cash, net=net)

    def _name(self, row: Coming | Expected | Received) -> str:
        return f"{row.symbol} [{row.account}]" if self.names_accounts else row.symbol

    def _received_line(self, words: Words, row: Received) -> str:
        key = "own_dividends.cash" if row.cash else "own_dividends.bonus_at_par"
        return f"{self._name(row)}: {words(key, amount=row.cash or row.bonus_at_par)}"

    def _expected_lines(self, words: Words, row: Expected) -> tuple[str, str]:
        parts = [words("own_dividends.cash", amount=row.cash)] if row.cash else []
        if row.bonus_units:
            key = "bonus" if row.bonus_has_come else "bonus_pending"
            parts.append(words(f"own_dividends.{key}", units=row.bonus_units))
        held = words("own_dividends.held", held=words.units(row.held), day=row.book_close)
        return f"{self._name(row)}: {words.show(parts)}", held

    def record_buttons(self, words: Words) -> tuple[Button, ...]:
        shown = list(self.selections.items())
        if not 2 < len(shown) <= 1 + _SYMBOL_BUTTONS:
            shown = shown[:1]
        return tuple(
            Button.running(
                words("own_dividends.record_one", symbol=symbol)
                if symbol
                else words("own_dividends.record_all"),
                f"dividends record {self.year} shown:{code}",
            )
            for symbol, code in shown
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        subject = f" {self.only_symbol}" if self.only_symbol else ""
        others = (
            Button.running(year_name(year), f"dividends mine {year}{subject}")
            for year in self.other_years_with_unrecorded[:_YEAR_BUTTONS]
        )
        return (*self.record_buttons(words), *others)


def first_lines(words: Words, lines: Sequence[str]) -> list[str]:
    more = len(lines) - _ROWS_SHOWN
    return [*lines[:_ROWS_SHOWN], *([words("common.and_more", count=more)] if more > 0 else [])]
