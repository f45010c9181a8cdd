"""A Nepali fiscal year's gains, tax and dividends."""

from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from market import costs, facts
from market.board import Stamp
from market.rules import Rules
from market.sambat import fiscal_year_of
from market.values import two_places
from messaging.processes import COMPUTATION
from messaging.replies import Button, Card, File
from messaging.words import Words, signed
from portfolio.positions import Sale
from portfolio.reports.dividends import DividendYear
from portfolio.reports.fiscal import Year, year_name
from portfolio.reports.spreadsheet import Cell, workbook
from tools.arguments import Account, FiscalYear
from tools.context import Personal
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.portfolio.dividends import read_years, summarise
from tools.families.portfolio.dividends_result import YearsDividends
from tools.families.sums.calculators import tax_warnings
from tools.results import Result


class Totals(BaseModel):
    """A fiscal year's sales, dividends and tax, for one account or for all."""

    account: str
    sales: Annotated[int, facts.number()]
    proceeds: Annotated[Decimal, facts.money("value")]
    gains: Annotated[Decimal, facts.money("gain", "up")]
    losses: Annotated[Decimal, facts.money("gain", "down")]
    gains_tax: Annotated[Decimal, facts.money("tax")]
    dividends: Annotated[Decimal, facts.money("dividend")]
    dividend_tax: Annotated[Decimal, facts.money("tax")]
    """On the cash, and on bonus shares at par."""


class TaxReport(Result):
    """A fiscal year's totals, and the spreadsheet that has the details."""

    fiscal_year: str
    total: Totals
    accounts: list[Totals]
    warnings: list[str]
    xlsx: bytes = Field(exclude=True)
    dividend_details: YearsDividends | None = None
    """With those that are expected and not recorded, which the totals leave out."""
    interest_before_tax: Annotated[Decimal, facts.money("interest")] = Decimal(0)
    """From debentures. The totals leave it out."""

    def stamps(self) -> Sequence[Stamp]:
        return self.dividend_details.stamps() if self.dividend_details else ()

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return self.dividend_details.record_buttons(words) if self.dividend_details else ()

    def card(self, words: Words) -> Card:
        lines: list[str] = []
        for totals in self.accounts if len(self.accounts) == 1 else (self.total, *self.accounts):
            lines += ("", *words("report.totals", **dict(totals)).splitlines())
        if self.dividend_details:
            lines += self.dividend_details.unrecorded_lines(words)
        return Card(
            title=words("report.title", year=self.fiscal_year),
            lines=(*lines, "", *self.warnings, words("report.worked_out")),
            footer=footer(words, self.stamps()),
            file=File(name=f"report-{self.fiscal_year.replace('/', '-')}.xlsx", content=self.xlsx),
        )


def _sum(amounts: Iterable[Decimal | None]) -> Decimal:
    """Of rounded amounts, as each bill is rounded, and so that the sheet's rows add up to it."""
    return sum((two_places(amount) for amount in amounts if amount), Decimal(0))


def _totals(name: str, years: Sequence[Year]) -> Totals:
    sales, payouts = [s for y in years for s in y.sales], [p for y in years for p in y.payouts]
    gains = [sale.taxable_gain for sale in sales if sale.taxable_gain]
    return Totals(
        account=name,
        sales=len(sales),
        proceeds=_sum(sale.proceeds for sale in sales),
        gains=_sum(gain for gain in gains if gain > 0),
        losses=_sum(-gain for gain in gains if gain < 0),
        gains_tax=_sum(sale.tax for sale in sales),
        dividends=_sum(payout.cash for payout in payouts),
        dividend_tax=_sum(payout.tax for payout in payouts),
    )


@tool(Risk.MEDIUM)
async def get_tax_report(
    context: Personal,
    fiscal_year: FiscalYear | None = None,
    account: Account | None = None,
) -> TaxReport:
    """A Nepali fiscal year's realised gains, tax and dividends by account, with a spreadsheet.

    Use it for how much the user gained or paid in tax in a year, and for a statement of it. Use it
    too for their own dividends and bonus shares: those recorded, those expected from what they held
    at each book close, and the yield on cost. Do not use it for the gain on unsold holdings, or for
    one trade's tax. It needs nothing for the current year. The user is sent the spreadsheet.
    """
    rules = context.exchange.rules
    begins = fiscal_year or fiscal_year_of(context.today)
    years, stamp = await read_years(context, begins, account)
    return await COMPUTATION.run(_report, context.words, rules, begins, years, stamp)


def _report(
    words: Words, rules: Rules, begins: int, found: Sequence[DividendYear], stamp: Stamp | None
) -> TaxReport:
    years = [each.recorded for each in found]
    accounts = [_totals(year.account, [year]) for year in years]
    total, sales = _totals(words("report.all"), years), [s for year in years for s in year.sales]
    warnings = sorted(
        {w for sale in sales if sale.tax for w in tax_warnings(words, rules, sale.day, 0)}
    )
    if on_bonus := [p for year in years for p in year.payouts if p.bonus_at_par]:
        par, tax = _sum(p.bonus_at_par for p in on_bonus), _sum(p.tax for p in on_bonus)
        warnings.append(words("report.bonus_tax", tax=tax, par=par))
    if known := [sale.real_gain for sale in sales if sale.real_gain is not None]:
        realised = two_places(sum(known, Decimal(0)))
        if realised != total.gains - total.losses:
            warnings.append(words("report.realised", gain=signed(realised)))
    if interest := _sum(year.interest for year in years):
        warnings.append(words("debenture.in_the_report", amount=interest))
    if unknown := sum(sale.tax is None for sale in sales):
        warnings.append(words("portfolio.unknown_sales", count=unknown))
    return TaxReport(
        fiscal_year=year_name(begins),
        total=total,
        accounts=accounts,
        warnings=warnings,
        xlsx=_spreadsheet(words, rules, [*accounts, total], found, warnings),
        interest_before_tax=interest,
        dividend_details=summarise(begins, found, stamp),
    )


def _spreadsheet(
    words: Words,
    rules: Rules,
    totals: Sequence[Totals],
    found: Sequence[DividendYear],
    warnings: Sequence[str],
) -> bytes:
    def money(*amounts: Decimal | None) -> list[Cell]:
        return [words.show(None) if amount is None else two_places(amount) for amount in amounts]

    def stated(*cells: Cell) -> list[Cell]:
        return [words.show(None) if cell is None else cell for cell in cells]

    years = [each.recorded for each in found]
    sales = [(year.account, sale) for year in years for sale in year.sales]
    rows: dict[str, list[Sequence[Cell]]] = {
        "summary": [*([*dict(row).values()] for row in totals), *([text] for text in warnings)],
        "sales": [
            [
                *(account, s.day, s.symbol, s.quantity),
                *money(s.proceeds, s.taxable_gain, s.tax),
                *stated(*_workings(s, rules)),
            ]
            for account, s in sales
        ],
        "dividends": [
            [year.account, p.day, p.symbol, *money(p.cash, p.bonus_at_par, p.tax)]
            for year in years
            for p in year.payouts
        ],
        "lots": [
            [account, s.day, s.symbol, *stated(*lot, *_age_and_rate(s, lot.since, rules))]
            for account, s in sales
            for lot in s.lots
        ],
        "expected": [
            [each.account, e.book_close, e.symbol, e.held, e.cash, e.bonus_units, e.tax]
            for each in found
            for e in each.expected
        ],
    }
    sheets = {}
    for key, body in rows.items():
        name, *heading = words(f"sheets.{key}").split("|")
        if key == "sales":
            heading += words("sheets.workings").split("|")
        if body or key not in ("lots", "expected"):
            sheets[name] = [heading, *body]
    return workbook(sheets)


def _age_and_rate(sale: Sale, since: date | None, rules: Rules) -> tuple[int | None, Decimal]:
    days = (sale.day - since).days if since else None
    return days, costs.tax_percent(rules, sale.day, days)


def _workings(sale: Sale, rules: Rules) -> tuple[Cell, ...]:
    """Its price, fees and WACC, the age of its oldest units, and the rate weighted by units."""
    fees = None
    if sale.price is not None and sale.proceeds is not None:
        fees = two_places(sale.price * sale.quantity) - two_places(sale.proceeds)
    terms = [(lot.quantity, *_age_and_rate(sale, lot.since, rules)) for lot in sale.lots]
    if not terms:
        return sale.price, fees, sale.wacc, None, None
    rate = sum(units * percent for units, _, percent in terms) / sale.quantity
    return sale.price, fees, sale.wacc, terms[0][1], round(rate, 6)
