"""What `get_portfolio` gives, and its card."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Annotated, ClassVar

from pydantic import Field

from market import facts
from market.board import Stamp
from messaging.replies import Button, Card, File
from messaging.words import Words, signed
from portfolio.valuing.holdings import Holding
from tools.buttons import command_button, refresh_button
from tools.dated import footer
from tools.families.portfolio.viewing.awaiting_listing import (
    Allotment,
    allotment_lines,
)
from tools.families.portfolio.viewing.holding_lines import View, gain_text, listing, view_buttons
from tools.families.portfolio.viewing.one_holding import OneHolding
from tools.results import Result

_MOST_IN_DETAIL = 3
_WARNINGS_IN_BRIEF = 4


class Portfolio(Result):
    """Each total covers the holdings for which it is known, and the warnings name the others."""

    subject: ClassVar[str] = facts.PORTFOLIO
    size_factor: ClassVar[int] = 4  # so that the model sees all of thirty holdings

    account: str | None
    market_value: Annotated[Decimal | None, facts.money("value")]
    pending_bonus_value: Annotated[Decimal | None, facts.money("value")]
    value_with_pending_bonus: Annotated[Decimal | None, facts.money("value")] = None
    """The sum of those two. The unrealised gain is measured from it."""
    invested: Annotated[Decimal | None, facts.money("invested")]
    """In the holdings that have a price, so that it can be set against their value."""
    invested_in_unpriced: Annotated[Decimal | None, facts.money("invested")]
    value_of_unknown_cost: Annotated[Decimal | None, facts.money("value")]
    """The part of the value, with its pending bonus, that is left out of the gain."""
    unrealised_gain: Annotated[Decimal | None, facts.money("gain", "signed")]
    unrealised_gain_percent: Annotated[Decimal | None, facts.percent("gain", "signed")] = None
    todays_gain: Annotated[Decimal | None, facts.money("todays_gain", "signed")]
    todays_gain_percent: Annotated[Decimal | None, facts.percent("todays_gain", "signed")] = None
    realised_gain: Annotated[Decimal | None, facts.money("realised_gain", "signed")]
    """Of all years, after tax, against the cash paid."""
    realised_taxable_gain: Annotated[Decimal | None, facts.money("realised_gain", "signed")] = None
    """Of the same sales, before tax and against WACC, as in the tax report."""
    taxable_gain_by_fiscal_year: Annotated[
        dict[str, Decimal | None], facts.money("realised_gain", "signed")
    ] = Field(default_factory=dict)
    tax_on_sales: Annotated[Decimal | None, facts.money("tax")] = None
    dividends_before_tax: Annotated[Decimal, facts.money("dividend")]
    interest_before_tax: Annotated[Decimal, facts.money("interest")] = Decimal(0)
    sale_would_net: Annotated[Decimal | None, facts.money("net")]
    value_by_account: Annotated[dict[str, Decimal | None], facts.money("value")]
    holdings_count: Annotated[int | None, facts.number()] = None
    holdings_in_gain: Annotated[int | None, facts.number()] = None
    holdings_in_loss: Annotated[int | None, facts.number()] = None
    """These two leave out a holding whose gain is unknown."""
    bonuses_known_up_to: dt.date | None = None
    """A bonus that was announced later, or any if this is null, is not counted as pending."""
    unpriced: list[str]
    no_longer_traded: list[str] = Field(default_factory=list)
    """They are among the unpriced, since an old price is not what they are worth."""
    warnings: list[str]
    holdings: list[Holding]
    dated: list[Stamp] = Field(exclude=True)
    png: bytes | None = Field(None, exclude=True)
    asked_about: OneHolding | None = None
    """The holding that was named. The totals above are still of all holdings."""
    awaiting_listing: list[Allotment] = Field(default_factory=list)
    """IPO allotments that no total includes yet."""
    view: View | None = Field(None, exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def card(self, words: Words) -> Card:
        if self.asked_about:
            return self._one_holding_card(words, self.asked_about)
        allotted = tuple(allotment_lines(words, self.awaiting_listing))
        if not (self.holdings or self.realised_gain or self.warnings):
            return Card(lines=allotted or tuple(words("portfolio.empty").splitlines()))
        lines = [
            words("portfolio.total", amount=words.rupees(self.market_value)),
            *self._if_any(words, "pending_bonus_value"),
            *(self._if_any(words, "value_with_pending_bonus") if self.pending_bonus_value else ()),
            *self._if_any(words, "value_of_unknown_cost"),
            words("portfolio.invested", amount=words.rupees(self.invested)),
            *self._if_any(words, "invested_in_unpriced"),
            words(
                "portfolio.gains",
                gain=gain_text(words, self.unrealised_gain, self.unrealised_gain_percent),
                today=gain_text(words, self.todays_gain, self.todays_gain_percent),
            ),
            words("portfolio.sale", amount=words.rupees(self.sale_would_net)),
        ]
        if self.realised_gain != 0:
            lines.append(words("portfolio.realised", gain=gain_text(words, self.realised_gain)))
            lines += self._against_the_tax_report(words)
        if self.dividends_before_tax:
            lines.append(words("portfolio.dividends", amount=self.dividends_before_tax))
        if self.interest_before_tax:
            lines.append(words("debenture.interest_total", amount=self.interest_before_tax))
        if len(self.value_by_account) > 1:
            lines += ("", *(f"{n}: {words.rupees(v)}" for n, v in self.value_by_account.items()))
        if not self.png:
            lines += listing(words, self.holdings, self._view)
            lines += ("", *allotted) if allotted else ()
        return Card(
            title=" · ".join(filter(None, (words("portfolio.title"), self.account))),
            lines=(*lines, *[""] * bool(self.warnings), *self._warning_lines(words)),
            footer=footer(words, self.stamps()),
            file=File(name="allocation.png", content=self.png) if self.png else None,
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        checklist = [Button.running(words("ipos.title"), "checklist")] * bool(self.awaiting_listing)
        if not self.holdings:
            return tuple(checklist)
        account = f"account {self.account}" if self.account else ""
        if self.png:
            return (command_button(words, "portfolio", account), command_button(words, "sources"))
        if self.asked_about:
            symbol = self.asked_about.symbol
            return (
                refresh_button(words, "portfolio", f"{symbol} {account}"),
                Button.running(words("holding.trades"), f"ledger {symbol} {account}".strip()),
                command_button(words, "chart", symbol),
            )
        is_long = len(self.holdings) > _MOST_IN_DETAIL
        return (
            refresh_button(
                words, "portfolio", f"by:{self.view} {account}" if self.view else account
            ),
            *(view_buttons(words, self._view, account) if is_long else ()),
            command_button(words, "performance", account),
            command_button(words, "allocation", account),
            *checklist,
            command_button(words, "sources"),
        )

    @property
    def _view(self) -> View:
        return self.view or ("value" if len(self.holdings) > _MOST_IN_DETAIL else "detail")

    def _warning_lines(self, words: Words) -> list[str]:
        more = len(self.warnings) - _WARNINGS_IN_BRIEF
        if more <= 1 or self.png or self._view == "detail":
            return self.warnings
        return [*self.warnings[:_WARNINGS_IN_BRIEF], words("holding.more_warnings", count=more)]

    def _one_holding_card(self, words: Words, asked: OneHolding) -> Card:
        held = [holding for holding in self.holdings if holding.symbol == asked.symbol]
        warnings = [line for line in self.warnings if asked.symbol in re.findall(r"\w+", line)]
        lines = [*listing(words, held, "detail")[1:], *asked.lines(words)]
        return Card(
            title=" · ".join(filter(None, (asked.symbol, self.account))),
            lines=(*lines, *[""] * bool(warnings), *warnings),
            footer=footer(words, asked.dated),
        )

    def _against_the_tax_report(self, words: Words) -> Iterator[str]:
        """The steps from the report's gain to the realised gain, if they differ."""
        real, taxable, tax = self.realised_gain, self.realised_taxable_gain, self.tax_on_sales
        years = self.taxable_gain_by_fiscal_year
        if real is None or taxable is None or tax is None or (real == taxable and len(years) < 2):
            return
        yield words("portfolio.realised_before_tax", gain=signed(taxable), tax=tax)
        yield from (f"• {year}: {gain_text(words, gain)}" for year, gain in years.items())
        if abs(unpaid := real - taxable + tax) >= 1:  # less is the rounding of the bills
            yield words("portfolio.realised_unpaid", amount=signed(unpaid))

    def _if_any(self, words: Words, *names: str) -> Iterator[str]:
        """The amounts without which the headline figures would not add up."""
        for name in names:
            if amount := getattr(self, name):
                yield words(f"portfolio.{name}", amount=words.rupees(amount))
