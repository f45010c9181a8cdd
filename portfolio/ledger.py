"""What a user bought and sold, and the holdings that follow from it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from datetime import date, datetime
from decimal import Decimal
from itertools import accumulate
from typing import Literal

from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.database import Transaction
from store.tables import ledger

MAIN_ACCOUNT = "main"


@dataclass(frozen=True)
class Entry:
    account: str
    symbol: str
    kind: Literal["buy", "sell"]
    day: date
    quantity: Decimal
    price: Decimal

    @property
    def movement(self) -> Decimal:
        return self.quantity if self.kind == "buy" else -self.quantity


def account_name(typed: str | None) -> str:
    return " ".join((typed or MAIN_ACCOUNT).casefold().split())


def quantities(entries: Iterable[Entry]) -> dict[str, Decimal]:
    held: defaultdict[str, Decimal] = defaultdict(Decimal)
    for entry in entries:
        held[entry.symbol] += entry.movement
    return {symbol: quantity for symbol, quantity in sorted(held.items()) if quantity}


def sellable(entries: Iterable[Entry], account: str, symbol: str, day: date) -> Decimal:
    """The most that a sale on the day can take, leaving enough for the sales recorded after it."""
    moved: defaultdict[date, Decimal] = defaultdict(Decimal, {day: Decimal(0)})
    for entry in entries:
        if (entry.account, entry.symbol) == (account, symbol):
            moved[max(entry.day, day)] += entry.movement
    return min(accumulate(moved[when] for when in sorted(moved)))


async def read(connection: AsyncConnection, user: str) -> list[Entry]:
    columns = (ledger.c[field.name] for field in fields(Entry))
    query = select(*columns).where(ledger.c.user_id == user).order_by(ledger.c.day, ledger.c.id)
    return [Entry(*row) for row in await connection.execute(query)]


async def add(tx: Transaction, user: str, entry: Entry, now: datetime) -> None:
    await tx.execute(insert(ledger), {"user_id": user, "recorded_at": now} | asdict(entry))
