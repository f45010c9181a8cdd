"""One holding in full: the accounts that have it, their lots, and its trades."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from market import facts
from market.board import Stamp
from messaging.words import Phrase, Words
from portfolio import ledger
from portfolio.books import Reference
from portfolio.entries import LONG_AGO, Entry, Kind, Source
from portfolio.rows import Row
from portfolio.valuing.holdings import Holding
from portfolio.valuing.lots import Owned, holders_and_entries
from tools.accounts import account_names, accounts_meant, compute, find_holdable
from tools.context import Personal
from tools.results import Refusal

_MOST_LOTS = 10
_MOST_TRADES = 15


class HeldLot(BaseModel):
    """Units that have been held since one day, which is null if no record gives it."""

    quantity: Annotated[Decimal, facts.units("quantity")]
    since: dt.date | None


class Holder(BaseModel):
    """One account's part of a holding, with its oldest lots."""

    account: str
    quantity: Annotated[Decimal, facts.units("quantity")]
    wacc: Annotated[Decimal | None, facts.money("cost")]
    lots: list[HeldLot]
    later_lots: Annotated[int, facts.number()]

    def lines(self, words: Words) -> Iterator[str]:
        units = words.units(self.quantity)
        yield words("holding.in_account", account=self.account, units=units, wacc=self.wacc)
        for lot in self.lots:
            key = "holding.lot" if lot.since else "holding.undated_lot"
            yield words(key, units=words.units(lot.quantity), day=lot.since)
        if self.later_lots:
            yield words("common.and_more", count=self.later_lots)


class Movement(BaseModel):
    """A trade or other event, typed or imported."""

    symbol: str
    kind: Kind
    date: dt.date | None
    quantity: Annotated[Decimal, facts.units("quantity")]
    price: Annotated[Decimal | None, facts.money("trade_price")]
    dividend: Annotated[Decimal | None, facts.money("dividend")]
    account: str
    source: Source
    number: int | None = Field(exclude=True)
    """What /undo takes, if it was typed."""
    is_interest: bool = False
    """Whether the dividend is really a debenture's interest."""

    def line(self, words: Words) -> str:
        if self.kind == "dividend":
            key = "entry.interest" if self.is_interest else "entry.dividend"
            parts = [words(key, price=self.dividend, symbol=self.symbol, day=self.date)]
        else:
            kind, units = Phrase(f"movements.{self.kind}"), words.units(self.quantity)
            parts = [words("holding.movement", kind=kind, units=units, symbol=self.symbol)]
            parts += [words("holding.at", price=self.price)] if self.price else []
            parts += [words("holding.on", day=self.date)] if self.date else []
        origin = "" if self.source == "typed" else f" · {words(f'exports.{self.source}')}"
        mark = f"{self.number}." if self.number else "•"
        return f"{mark} {' '.join(parts)} [{self.account}]{origin}"


class OneHolding(BaseModel):
    """Who has a security, and its latest trades, newest first."""

    symbol: str
    holders: list[Holder]
    latest_trades: list[Movement]
    dated: list[Stamp] = Field(exclude=True)

    def lines(self, words: Words) -> list[str]:
        return [line for holder in self.holders for line in ("", *holder.lines(words))]


def movement_of(entry: Entry) -> Movement:
    is_dividend = entry.kind == "dividend"
    return Movement(
        symbol=entry.symbol,
        kind=entry.kind,
        date=None if LONG_AGO in (entry.day, entry.credited) and not entry.is_trade else entry.day,
        quantity=entry.quantity,
        price=None if is_dividend else entry.price,
        dividend=entry.price if is_dividend else None,
        account=entry.account,
        source=entry.source,
        is_interest=entry.is_interest,
        number=entry.change if entry.source == "typed" and entry.change else None,
    )


async def account_and_symbol(
    context: Personal, account: str | None, symbol: str | None
) -> tuple[str | None, str | None]:
    """Tells "/portfolio NABIL" from "/portfolio aama". An account of that name comes first."""
    if symbol:
        return account, (await find_holdable(context, symbol)).symbol
    if account and (known := await account_names(context)):
        try:
            accounts_meant(account, known)
        except Refusal:
            if meant := await _symbol_meant(context, account):
                return None, meant
            if both := await _account_beside_symbol(context, account, known):
                return both
            raise
    return account, None


async def _account_beside_symbol(
    context: Personal, text: str, known: Sequence[str]
) -> tuple[str, str] | None:
    """Reads "NABIL thulo buwa" or "aama, didi NABIL". A refusal names only the unknown account."""
    words, unknown = text.split(), None
    for cut in range(1, len(words)):
        first, last = (" ".join(part).strip(", ") for part in (words[:cut], words[cut:]))
        for name, rest in ((last, first), (first, last)) if first and last else ():
            try:
                accounts = accounts_meant(name, known)
            except Refusal as refusal:
                if rest.upper() in context.exchange.last_known.securities:
                    unknown = unknown or refusal
                continue
            if symbol := await _symbol_meant(context, rest):
                return name if accounts[1:] else accounts[0], symbol
    if unknown:
        raise unknown
    return None


async def _symbol_meant(context: Personal, text: str) -> str | None:
    """The symbol that the text means. A company's name counts only if the user's ledger has it.

    Otherwise a mistyped account could be taken for a company that it resembles.
    """
    with suppress(Refusal):
        symbol = (await find_holdable(context, text)).symbol
        async with context.database.read() as connection:
            if symbol == text.upper() or await ledger.has_symbol(connection, context.user, symbol):
                return symbol
    return None


async def one_holding(
    context: Personal,
    rows: Sequence[Row],
    reference: Reference,
    symbol: str,
    holdings: Sequence[Holding],
) -> OneHolding:
    holding = next((holding for holding in holdings if holding.symbol == symbol), None)
    if holding is None:
        raise Refusal("not_held", symbol=symbol)
    found = await compute(len(rows), holders_and_entries, rows, reference, symbol, _MOST_TRADES)
    board = context.exchange.last_known
    return OneHolding(
        symbol=symbol,
        holders=[*map(_holder, found.owners)],
        latest_trades=[*map(movement_of, found.latest)],
        dated=[board.stamp(board.quotes[symbol], context.now)] if holding.price else [],
    )


def _holder(owned: Owned) -> Holder:
    lots = [HeldLot(quantity=lot.quantity, since=lot.since) for lot in owned.lots[:_MOST_LOTS]]
    return Holder(
        account=owned.account,
        quantity=owned.quantity,
        wacc=owned.wacc,
        lots=lots,
        later_lots=len(owned.lots) - len(lots),
    )
