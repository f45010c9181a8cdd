"""A Nepali fiscal year's gains, tax and dividends."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from market import facts
from market.rules import Rules
from market.sambat import fiscal_year_of
from market.values import two_places
from messaging.processes import COMPUTATION
from messaging.replies import Card, File
from messaging.words import Words, signed
from portfolio.reports.fiscal import Year, year_name, year_of
from portfolio.reports.spreadsheet import Cell, workbook
from tools.accounts import books_of
from tools.arguments import Account, FiscalYear
from tools.context import Personal
from tools.definition import Risk, tool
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

    def card(self, words: Words) -> Card:
        lines: list[str] = []
        for totals in self.accounts if len(self.accounts) == 1 else (self.total, *self.accounts):
            lines += ("", *words("report.totals", **dict(totals)).splitlines())
        return Card(
            title=words("report.title", year=self.fiscal_year),
            lines=(*lines, "", *self.warnings, words("report.worked_out")),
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

    Use it for how much the user gained or paid in tax in a year, and for a statement of it. Do not
    use it for unsold holdings, or for one trade's tax. It needs nothing for the current year. The
    user is sent the spreadsheet.
    """
    rules = context.exchange.rules
    begins = fiscal_year or fiscal_year_of(context.today)
    years = [year_of(book, begins, rules) for book in await books_of(context, account)]
    return await COMPUTATION.run(_report, context.words, rules, begins, years)


def _report(words: Words, rules: Rules, begins: int, years: Sequence[Year]) -> TaxReport:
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
    if unknown := sum(sale.tax is None for sale in sales):
        warnings.append(words("portfolio.unknown_sales", count=unknown))
    return TaxReport(
        fiscal_year=year_name(begins),
        total=total,
        accounts=accounts,
        warnings=warnings,
        xlsx=_spreadsheet(words, [*accounts, total], years, warnings),
    )


def _spreadsheet(
    words: Words, totals: Sequence[Totals], years: Sequence[Year], warnings: Sequence[str]
) -> bytes:
    def money(*amounts: Decimal | None) -> list[Cell]:
        return [words.show(None) if amount is None else two_places(amount) for amount in amounts]

    rows: dict[str, list[Sequence[Cell]]] = {
        "summary": [*([*dict(row).values()] for row in totals), *([text] for text in warnings)],
        "sales": [
            [year.account, s.day, s.symbol, s.quantity, *money(s.proceeds, s.taxable_gain, s.tax)]
            for year in years
            for s in year.sales
        ],
        "dividends": [
            [year.account, p.day, p.symbol, *money(p.cash, p.bonus_at_par, p.tax)]
            for year in years
            for p in year.payouts
        ],
    }
    sheets = {}
    for key, body in rows.items():
        name, *heading = words(f"sheets.{key}").split("|")
        sheets[name] = [heading, *body]
    return workbook(sheets)
