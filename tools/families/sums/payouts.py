"""What a dividend, bonus or rights issue gives, from figures that the user gives."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from market import costs, facts
from market.board import Stamp
from market.book_close import Declared
from market.companies import announcements, profiles
from market.companies.announcements import Dividend
from market.rules import in_force
from market.values import four_places, two_places
from messaging.replies import Button, Card
from messaging.words import Words
from tools.arguments import (
    Percent,
    Price,
    Quantity,
    Symbol,
    find_security,
)
from tools.context import Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.guide.buttons import article_button
from tools.results import PublicRefusal, Result


class DividendSum(Result):
    """What a dividend comes to on a number of units, before and after tax."""

    quantity: Annotated[int, facts.units("quantity")]
    par_value: Annotated[Decimal, facts.money("par")]
    cash_before_tax: Annotated[Decimal, facts.money("dividend")]
    tax_percent: Annotated[Decimal, facts.percent("tax")]
    tax: Annotated[Decimal, facts.charge("tax")]
    cash_after_tax: Annotated[Decimal, facts.money("net")]
    tax_to_pay: Annotated[Decimal, facts.money("tax")]
    """What the cash does not cover of the tax on the bonus."""
    bonus_units: Annotated[int, facts.units("quantity")]
    bonus_fraction: Annotated[Decimal, facts.units("quantity")]
    rights_units: Annotated[int, facts.units("quantity")]
    money_needed_for_rights: Annotated[Decimal, facts.money("net")]
    restated_price: Annotated[Decimal | None, facts.money("trade_price")]
    warnings: list[str]
    symbol: str | None = None
    fiscal_year: str | None = None
    """Of the declared dividend that was used, when no percentage was given."""
    cash_percent: Annotated[Decimal | None, facts.percent("cash")] = None
    bonus_percent: Annotated[Decimal | None, facts.percent("bonus")] = None
    total_percent: Annotated[Decimal | None, facts.percent("dividend")] = None
    cash_per_unit: Annotated[Decimal | None, facts.money("dividend")] = None
    dividend_yield_percent: Annotated[Decimal | None, facts.percent("yield")] = None
    """The cash before tax, on the price that was given."""
    units_after: Annotated[int | None, facts.units("quantity")] = None
    """With the bonus, and with all the rights taken up."""
    dated: list[Stamp] = Field([], exclude=True)

    def stamps(self) -> Sequence[Stamp]:
        return self.dated

    def card(self, words: Words) -> Card:
        shown = ["cash_after_tax", "tax_to_pay", "bonus_units", "bonus_fraction", "rights_units"]
        shown += ["money_needed_for_rights", "restated_price"]
        lines = [
            words(f"payout.{name}", value=getattr(self, name))
            for name in shown
            if getattr(self, name)
        ]
        if self.tax:
            rate = words.rate(self.tax_percent)
            on_bonus = self.bonus_units or self.bonus_fraction
            key = (
                "tax_on_cash" if not on_bonus else "tax" if self.cash_before_tax else "tax_on_bonus"
            )
            lines.append(
                words(f"payout.{key}", cash=self.cash_before_tax, rate=rate, amount=self.tax)
            )
        title = words("payout.title", quantity=self.quantity, par=words.units(self.par_value))
        if self.fiscal_year:
            used = {"cash": words.rate(self.cash_percent), "bonus": words.rate(self.bonus_percent)}
            lines.insert(
                0, words("payout.latest", symbol=self.symbol, year=self.fiscal_year, **used)
            )
        return Card(title=title, lines=(*lines, *self.warnings), footer=footer(words, self.dated))

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (article_button(words, "rights" if self.rights_units else "dividend"),)


@tool(Risk.LOW, derives=True)
async def calculate_dividend(
    context: Public,
    quantity: Quantity,
    cash_percent: Percent | None = None,
    bonus_percent: Percent | None = None,
    rights_percent: Annotated[
        Percent | None, Field(description="1:1 is 100, and 2:1 is 50")
    ] = None,
    price: Annotated[Price | None, Field(description="The close before the book close")] = None,
    symbol: Symbol | None = None,
    par_value: Price | None = None,
) -> DividendSum:
    """What a cash dividend, bonus or rights issue gives a holder, and the restated price.

    Use it for cash after tax, new units, the money needed for rights, and the price after a book
    close. Do not use it just to find what a company declared, which get_announcements gives. It
    needs the units held, and a percentage or a symbol: with no percentage it uses the company's
    latest known dividend. Give the symbol whenever there is one, since par is not always 100.
    """
    rules, none = context.exchange.rules, Decimal(0)
    look_up = symbol and (cash_percent, bonus_percent, rights_percent) == (None, None, None)
    if not (cash_percent or bonus_percent or rights_percent or look_up):
        raise PublicRefusal("bad_arguments", problem="give a cash, bonus or rights percent")
    security = None
    if symbol and (look_up or par_value is None):
        security = await find_security(context, symbol)
    latest: Dividend | None = None
    dated: list[Stamp] = []
    if security and look_up:
        latest, dated = await _latest_dividend(context, security.symbol)
        cash_percent, bonus_percent = latest.cash_percent, latest.bonus_percent
    if security and par_value is None:
        par_value = (await profiles.read(context.database, security.symbol)).par_value
        par_value = par_value or rules.par_of(
            security.symbol, costs.instrument_at(price, security.instrument)
        )
    par = par_value or rules.par_of("", "equity")
    declared = Declared(par, cash_percent or none, bonus_percent or none, rights_percent or none)
    units, percent = Decimal(quantity), in_force(rules.dividend_tax, context.today).percent
    cash, tax, bonus = (
        declared.cash(units),
        declared.tax(units, percent),
        declared.bonus_units(units),
    )
    restated = declared.restate(price) if price else None
    return DividendSum(
        quantity=quantity,
        par_value=par,
        cash_before_tax=two_places(cash),
        tax_percent=percent,
        tax=two_places(tax),
        cash_after_tax=two_places(max(cash - tax, none)),
        tax_to_pay=two_places(max(tax - cash, none)),
        bonus_units=int(bonus),
        bonus_fraction=bonus % 1,
        rights_units=declared.rights_units(units),
        money_needed_for_rights=declared.rights_units(units) * par,
        restated_price=restated if restated and restated > 0 else None,
        warnings=[context.words("payout.both_unconfirmed")]
        if price and bonus and rights_percent
        else [],
        symbol=security.symbol if security else None,
        fiscal_year=latest.fiscal_year if latest else None,
        cash_percent=cash_percent or none,
        bonus_percent=bonus_percent or none,
        total_percent=(cash_percent or none) + (bonus_percent or none),
        cash_per_unit=four_places(cash / units),
        dividend_yield_percent=two_places(100 * cash / units / price) if price else None,
        units_after=quantity + int(bonus) + declared.rights_units(units),
        dated=dated,
    )


async def _latest_dividend(context: Public, symbol: str) -> tuple[Dividend, list[Stamp]]:
    await context.exchange.fetch_announcements("dividends")
    known = await announcements.dividends_of(context.database, symbol)
    latest = next((dividend for dividend in known if dividend.total_percent), None)
    if latest is None:
        raise PublicRefusal("no_dividend_known", symbol=symbol)
    stamp = await context.exchange.stamp_of("dividends")
    return latest, [stamp] if stamp else []
