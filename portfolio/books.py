"""A user's accounts, worked out from their ledger."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from market import profiles
from market.board import Board
from portfolio.entries import Doubt, Entry
from portfolio.matching import Days
from portfolio.positions import Position, Replay
from portfolio.reconcile import reconcile
from portfolio.rows import Row, entries_that_count
from portfolio.story import Story
from store.database import Database


@dataclass(frozen=True)
class Book:
    """One account."""

    account: str
    stories: dict[str, Story]
    positions: dict[str, Position]

    def held(self, symbol: str) -> Decimal:
        return self.positions[symbol].quantity if symbol in self.positions else Decimal(0)

    def story(self, symbol: str) -> Story:
        return self.stories.get(symbol) or Story(symbol)

    def shortfall(self, symbol: str) -> Decimal:
        return self.story(symbol).shortfall

    @property
    def doubts(self) -> list[Doubt]:
        found: list[Doubt] = []
        for symbol, position in self.positions.items():
            found += (*self.stories[symbol].doubts, *position.doubts)
            known = position.known_part
            if position.reported and known and (unpriced := position.quantity - known.quantity):
                # Whoever has sent the WACC report is not asked for it again.
                found.append(Doubt("cost_partly_known", symbol, unpriced, known.quantity))
            elif position.quantity and position.wacc is None:
                found.append(Doubt("cost_unknown", symbol))
            elif position.cost_assumed:
                found.append(Doubt("cost_assumed", symbol))
        return found


def gathered(doubts: Sequence[Doubt]) -> list[Doubt]:
    """With one for all the unknown costs, which after a first import is every holding's."""
    unknown = sorted({doubt.symbol for doubt in doubts if doubt.code == "cost_unknown"})
    others = [doubt for doubt in doubts if doubt.code != "cost_unknown"]
    return [Doubt("cost_unknown", ", ".join(unknown)), *others] if unknown else others


def work_out(
    account: str, entries: Iterable[Entry], board: Board, pars: Mapping[str, Decimal]
) -> Book:
    own = [entry for entry in entries if entry.account == account]
    stories = reconcile(own, Days(board.calendar))
    replay = Replay(stories, board.calendar.rules, board.securities, pars)
    return Book(account, stories, {symbol: replay.position(symbol) for symbol in stories})


@dataclass(frozen=True)
class Reference:
    """What books need to know of the market. It can be handed to another process."""

    board: Board
    pars: Mapping[str, Decimal]

    @classmethod
    async def read(cls, database: Database, board: Board) -> Self:
        still = Board(board.calendar.rules)
        still.calendar, still.securities = board.calendar, dict(board.securities)
        return cls(still, await profiles.par_values(database))

    def book(
        self, account: str, entries: Iterable[Entry], symbols: Collection[str] | None = None
    ) -> Book:
        """Of those securities, or else of all."""
        book = work_out(account, entries, self.board, self.pars)
        wanted = [symbol for symbol in book.stories if symbols is None or symbol in symbols]
        return Book(
            account, {s: book.stories[s] for s in wanted}, {s: book.positions[s] for s in wanted}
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


async def open_book(
    database: Database, board: Board, account: str, entries: Sequence[Entry]
) -> Book:
    own = [entry for entry in entries if entry.account == account]
    return (await open_books(database, board, own)).get(account, Book(account, {}, {}))
