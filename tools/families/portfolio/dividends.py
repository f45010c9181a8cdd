"""The user's own dividends and bonus shares: seeing what is expected, and recording it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Annotated

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from market.board import Stamp
from market.companies import announcements
from market.sambat import fiscal_year_of
from market.values import two_places
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio import ledger
from portfolio.books import Reference
from portfolio.entries import Entry
from portfolio.reports.dividends import DividendYear, dividend_years
from portfolio.reports.fiscal import year_name
from store.database import Transaction
from tools.accounts import compute, rows_of
from tools.arguments import Account, FiscalYear, Symbol
from tools.buttons import undo_button
from tools.context import Personal
from tools.definition import Risk, tool
from tools.families.portfolio.dividends_result import (
    Coming,
    Expected,
    Received,
    YearsDividends,
    first_lines,
)
from tools.families.portfolio.recording.typed_entries import describe
from tools.families.portfolio.viewing.one_holding import account_and_symbol
from tools.results import Plan, PublicRefusal, Refusal, Result


async def read_years(
    context: Personal, year: int, account: str | None, symbol: str | None = None
) -> tuple[list[DividendYear], Stamp | None]:
    """Each account's year, and the age of the declared dividends that it rests on."""
    rows = await rows_of(context, account)
    reference = await Reference.read(context.database, await context.exchange.board())
    if rows:
        await context.exchange.fetch_announcements("dividends")
    declared = await announcements.dividends_of(context.database, *{row[0] for row in rows})
    years = await compute(
        len(rows), dividend_years, rows, reference, declared, year, context.today, symbol
    )
    return years, await context.exchange.stamp_of("dividends")


def _recordable(years: Iterable[DividendYear]) -> list[Entry]:
    return [e for year in years for one in year.expected for e in one.entries(year.account)]


def _code_of(entries: Iterable[Entry]) -> str:
    """Short enough for a button, and different once any of the entries is."""
    said = [(e.account, e.symbol, e.kind, e.day, e.quantity, e.price) for e in entries]
    return hashlib.sha256(repr(said).encode()).hexdigest()[:10]


def _by_symbol(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """With all of them first, under an empty symbol."""
    groups = defaultdict(list)
    for entry in entries:
        groups[""].append(entry)
        groups[entry.symbol].append(entry)
    return groups


def _covers(stamp: Stamp | None, year: int) -> bool:
    if stamp is None:
        return False
    return not stamp.stale or fiscal_year_of(stamp.day) > year


def summarise(year: int, years: Sequence[DividendYear], stamp: Stamp | None) -> YearsDividends:
    recorded = [Received(account=y.account, **vars(p)) for y in years for p in y.recorded.payouts]
    expected = [Expected(account=y.account, **vars(one)) for y in years for one in y.expected]
    coming = [Coming(account=y.account, **vars(one)) for y in years for one in y.coming]
    recorded_cash = sum((row.cash for row in recorded), Decimal(0))
    expected_cash = sum((row.cash for row in expected), Decimal(0))
    cost, cash = sum(y.cost for y in years), sum((y.cash_on_cost for y in years), Decimal(0))
    return YearsDividends(
        fiscal_year=year_name(year),
        total_cash=recorded_cash + expected_cash,
        total_cash_after_tax=recorded_cash + expected_cash - sum(y.cash_tax for y in years),
        tax_on_bonus_shares=sum((y.bonus_tax for y in years), Decimal(0)),
        recorded_cash=recorded_cash,
        expected_cash=expected_cash,
        yield_on_cost_percent=two_places(100 * cash / cost) if cost else None,
        recorded=recorded,
        expected=expected,
        coming=sorted(coming, key=lambda row: (row.book_close, row.symbol)),
        left_out_for_unknown_dates=sorted({symbol for y in years for symbol in y.undated}),
        other_years_with_unrecorded=sorted({n for y in years for n in y.other_years}, reverse=True),
        declared_are_known=_covers(stamp, year) or not years,
        declared_known_until=stamp.day if stamp else None,
        year=year,
        names_accounts=len(years) > 1,
        selections={s: _code_of(some) for s, some in _by_symbol(_recordable(years)).items()},
        dated=[stamp] if stamp and years else [],
    )


@tool(Risk.MEDIUM, offered=False, noted=True)
async def get_own_dividends(
    context: Personal,
    fiscal_year: FiscalYear | None = None,
    account: Account | None = None,
    symbol: Symbol | None = None,
) -> YearsDividends:
    """The user's dividends in a fiscal year, recorded and expected, and the yield on cost."""
    year = fiscal_year or fiscal_year_of(context.today)
    account, symbol = await account_and_symbol(context, account, symbol)
    years, stamp = await read_years(context, year, account, symbol)
    if not years and symbol:
        raise Refusal("no_such_holding_for_dividends", symbol=symbol)
    if not years:
        raise Refusal("no_holdings_for_dividends")
    return summarise(year, years, stamp).model_copy(update={"only_symbol": symbol})


class DividendsRecorded(Result):
    """Confirms the expected dividends and bonus shares that were put in the ledger."""

    recorded: list[str]
    numbers: dict[str, int] = Field(exclude=True)
    """Of each account's change, as /ledger lists it."""

    def card(self, words: Words) -> Card:
        return Card(
            title=words("own_dividends.done"), lines=tuple(first_lines(words, self.recorded))
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        buttons = {name: undo_button(words, f"undo {n}") for name, n in self.numbers.items()}
        if len(buttons) == 1:
            return tuple(buttons.values())
        return tuple(b.model_copy(update={"label": f"{b.label}: {n}"}) for n, b in buttons.items())


def _as_shown(years: Sequence[DividendYear], code: str) -> list[Entry]:
    """What a button stood for, on a card for all accounts or for one. Empty if that has changed."""
    for accounts in (years, *([year] for year in years)):
        for entries in _by_symbol(_recordable(accounts)).values():
            if _code_of(entries) == code:
                return entries
    return []


@tool(Risk.HIGH, offered=False)
async def record_dividends(
    context: Personal,
    fiscal_year: FiscalYear | None = None,
    account: Account | None = None,
    shown: Annotated[str, Field(pattern=r"^[0-9a-f]{10}$")] | None = None,
    symbol: Symbol | None = None,
) -> Plan:
    """Records a fiscal year's expected dividends and bonus shares, or those that a card showed."""
    if context.turn.shared:
        raise PublicRefusal("only_in_direct_chat")
    async with context.database.read() as connection:
        state = await ledger.state(connection, context.user)
    year, words = fiscal_year or fiscal_year_of(context.today), context.words
    years, _ = await read_years(context, year, *await account_and_symbol(context, account, symbol))
    entries = _as_shown(years, shown) if shown else _recordable(years)
    if not entries:
        raise Refusal("dividends_changed" if shown else "no_dividends_due", year=str(year))
    if state.rows + len(entries) > ledger.MOST_ROWS:
        raise Refusal("ledger_full", cap=ledger.MOST_ROWS, rows=state.rows, more=len(entries))
    # A change belongs to one account, since undo checks what it would do to that account.
    accounts = dict.fromkeys(entry.account for entry in entries)
    numbers = {name: number for number, name in enumerate(accounts, state.next_change)}
    added = [replace(entry, change=numbers[entry.account]) for entry in entries]
    lines = [f"{describe(words, entry)} [{entry.account}]" for entry in added]

    async def is_current(connection: AsyncConnection) -> bool:
        return await ledger.version(connection, context.user) == state.version

    async def apply(tx: Transaction) -> DividendsRecorded:
        await ledger.add(tx, context.user, added, context.now)
        return DividendsRecorded(recorded=lines, numbers=numbers)

    card = Card(title=words("trade.ask_event"), lines=tuple(first_lines(words, lines)))
    arguments = {"fiscal_year": year, "shown": _code_of(entries)}
    return Plan(arguments, card, apply, is_current=is_current)
