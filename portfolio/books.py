"""A user's accounts, worked out from their ledger."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from market import profiles
from market.board import Board
from portfolio.entries import Doubt, Entry
from portfolio.matching import Days
from portfolio.positions import Position, Replay
from portfolio.reconcile import reconcile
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


async def open_books(database: Database, board: Board, entries: Sequence[Entry]) -> dict[str, Book]:
    pars = await profiles.par_values(database)

    def all_accounts() -> dict[str, Book]:
        accounts: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            accounts[entry.account].append(entry)
        return {name: work_out(name, accounts[name], board, pars) for name in sorted(accounts)}

    return await asyncio.to_thread(all_accounts)


async def open_book(
    database: Database, board: Board, account: str, entries: Sequence[Entry]
) -> Book:
    own = [entry for entry in entries if entry.account == account]
    return (await open_books(database, board, own)).get(account, Book(account, {}, {}))
