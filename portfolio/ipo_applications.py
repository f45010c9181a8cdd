"""What each of a user's accounts did about an issue, until its shares are in the ledger."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, fields, replace
from datetime import date
from decimal import Decimal
from typing import Literal, TypeAlias, get_args

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from market.values import two_places
from portfolio import named_accounts
from store.database import Transaction
from store.tables import ipo_applications, ledger
from store.upsert import upsert

Stage: TypeAlias = Literal["not_allotted", "applied", "allotted", "listed"]
"""Of two applications that a merge brings together, the one later in this list is kept."""


@dataclass(frozen=True)
class Application:
    """One account's application for one issue."""

    issue: str
    account: str
    company: str
    stage: Stage
    units: int
    """Applied for, or else allotted."""
    price: Decimal
    day: date
    symbol: str | None = None

    @property
    def amount(self) -> Decimal:
        return two_places(self.units * self.price)


async def read(connection: AsyncConnection, user: str) -> list[Application]:
    """Oldest first."""
    column = ipo_applications.c
    query = select(*(column[field.name] for field in fields(Application)))
    query = query.where(column.user_id == user).order_by(column.day, column.issue, column.account)
    return [Application(*row) for row in await connection.execute(query)]


async def in_ledger(connection: AsyncConnection, user: str, symbol: str) -> set[str]:
    """The accounts whose ledger has an allotment of it already, typed or imported."""
    query = select(ledger.c.account).where(
        ledger.c.user_id == user, ledger.c.symbol == symbol, ledger.c.kind == "ipo"
    )
    return set(await connection.scalars(query))


async def save(tx: Transaction, user: str, applications: Iterable[Application]) -> None:
    rows = [asdict(application) | {"user_id": user} for application in applications]
    await upsert(tx, ipo_applications, rows)
    await named_accounts.add(tx, user, {row["account"] for row in rows})


async def remove(tx: Transaction, user: str, issue: str, accounts: Collection[str]) -> None:
    column = ipo_applications.c
    these = (column.user_id == user, column.issue == issue, column.account.in_(accounts))
    await tx.execute(delete(ipo_applications).where(*these))


async def follow_account(tx: Transaction, user: str, old: str, new: str) -> None:
    """Moves an account's name and applications, for a rename or a merge.

    One person may apply only once, so two applications for one issue become one.
    """
    order = get_args(Stage)
    of_both = [one for one in await read(tx, user) if one.account in (old, new)]
    kept = {
        one.issue: replace(one, account=new)
        for one in sorted(of_both, key=lambda one: (order.index(one.stage), one.account == new))
    }
    column = ipo_applications.c
    await tx.execute(delete(ipo_applications).where(column.user_id == user, column.account == old))
    await named_accounts.remove(tx, user, old)
    await named_accounts.add(tx, user, [new])
    await save(tx, user, kept.values())
