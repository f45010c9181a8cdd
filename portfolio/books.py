"""A user's accounts, worked out from their ledger."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from market.board import Board
from market.companies import profiles
from portfolio.entries import Entry, LedgerWarning
from portfolio.positions import Position, Replay
from portfolio.reconciliation.matching import Days
from portfolio.reconciliation.reconcile import reconcile
from portfolio.reconciliation.timeline import Timeline
from portfolio.rows import Row, entries_that_count
from store.database import Database


@dataclass(frozen=True)
class Book:
    """One account's timelines and positions, worked out from its ledger rows."""

    account: str
    timelines: dict[str, Timeline]
    positions: dict[str, Position]

    def held(self, symbol: str) -> Decimal:
        return self.positions[symbol].quantity if symbol in self.positions else Decimal(0)

    def timeline(self, symbol: str) -> Timeline:
        return self.timelines.get(symbol) or Timeline(symbol)

    def shortfall(self, symbol: str) -> Decimal:
        return self.timeline(symbol).shortfall

    @property
    def warnings(self) -> list[LedgerWarning]:
        found: list[LedgerWarning] = []
        for symbol, position in self.positions.items():
            found += (*self.timelines[symbol].warnings, *position.warnings)
            known = position.known_part
            if position.reported and known and (unpriced := position.quantity - known.quantity):
                # Whoever has sent the WACC report is not asked for it again.
                found.append(LedgerWarning("cost_partly_known", symbol, unpriced, known.quantity))
            elif position.quantity and position.wacc is None:
                found.append(LedgerWarning("cost_unknown", symbol))
            elif position.cost_assumed:
                found.append(LedgerWarning("cost_assumed", symbol))
        return found


def gathered(warnings: Sequence[LedgerWarning]) -> list[LedgerWarning]:
    """The warnings, with all those about an unknown cost merged into one."""
    unknown = sorted({warning.symbol for warning in warnings if warning.code == "cost_unknown"})
    others = [warning for warning in warnings if warning.code != "cost_unknown"]
    return [LedgerWarning("cost_unknown", ", ".join(unknown)), *others] if unknown else others


def work_out(
    account: str, entries: Iterable[Entry], board: Board, pars: Mapping[str, Decimal]
) -> Book:
    own = [entry for entry in entries if entry.account == account]
    timelines = reconcile(own, Days(board.calendar))
    replay = Replay(timelines, board.calendar.rules, board.securities, pars, board.open_ended)
    return Book(account, timelines, {symbol: replay.position(symbol) for symbol in timelines})


@dataclass(frozen=True)
class Reference:
    """What books need to know of the market. It can be handed to another process."""

    board: Board
    pars: Mapping[str, Decimal]

    @classmethod
    async def read(cls, database: Database, board: Board) -> Self:
        still = Board(board.calendar.rules)
        still.calendar, still.securities = board.calendar, dict(board.securities)
        still.open_ended = dict(board.open_ended)
        return cls(still, await profiles.par_values(database))

    def book(
        self, account: str, entries: Iterable[Entry], symbols: Collection[str] | None = None
    ) -> Book:
        """An account's book for the given securities, or for all if none are given."""
        book = work_out(account, entries, self.board, self.pars)
        wanted = [symbol for symbol in book.timelines if symbols is None or symbol in symbols]
        return Book(
            account, {s: book.timelines[s] for s in wanted}, {s: book.positions[s] for s in wanted}
        )

    def books(self, entries: Iterable[Entry]) -> dict[str, Book]:
        accounts: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            accounts[entry.account].append(entry)
        return {name: self.book(name, accounts[name]) for name in sorted(accounts)}


def books_in(rows: Sequence[Row], reference: Reference) -> list[Book]:
    return list(reference.books(entries_that_count(rows)).values())


async def open_books(database: Database, board: Board, entries: Sequence[Entry]) -> dict[str, Book]:
    return await asyncio.to_thread((await Reference.read(database, board)).books, entries)
