"""Systematic investment plans: a fixed amount into an open-ended fund each month."""

import hashlib
from calendar import monthrange
from dataclasses import asdict, dataclass, fields
from datetime import date, timedelta
from decimal import ROUND_DOWN, Decimal
from typing import Literal, TypeAlias

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from market.funds.symbols import current_symbol, with_old_symbols
from market.sambat import month_ends, to_sambat
from portfolio.entries import INSTALMENT
from store.database import Transaction
from store.tables import ledger, sips
from store.upsert import upsert

CalendarName: TypeAlias = Literal["gregorian", "sambat"]

MOST_SIPS = 30
"""For one user, in all their accounts."""

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Sip:
    """One account's monthly instalment in one fund."""

    account: str
    symbol: str
    amount: Decimal
    day_of_month: int
    calendar: CalendarName
    next_due: date
    last_due: date | None = None

    @property
    def code(self) -> str:
        """Short enough for a button, and different once what a tap would record is."""
        said = f"{self.account} {self.symbol} {self.amount:.2f}"
        return hashlib.sha256(said.encode()).hexdigest()[:8]

    def due_after(self, day: date) -> date:
        return due_after(day, self.day_of_month, self.calendar)


def due_after(day: date, day_of_month: int, calendar: CalendarName) -> date:
    """The first instalment after the day. In a month that is too short, it is on the last day."""
    before, last = _month_around(day, calendar)
    if (due := min(before + day_of_month * _DAY, last)) > day:
        return due
    return min(last + day_of_month * _DAY, _month_around(last + _DAY, calendar)[1])


def _month_around(day: date, calendar: CalendarName) -> tuple[date, date]:
    """The last days of the month before and of this one."""
    if calendar == "sambat":
        return month_ends(*to_sambat(day)[:2])
    return day - day.day * _DAY, day.replace(day=monthrange(day.year, day.month)[1])


def units_for(amount: Decimal, nav: Decimal) -> Decimal:
    return (amount / nav).quantize(Decimal("0.01"), ROUND_DOWN)


def _row_of(user: str, sip: Sip) -> tuple[ColumnElement[bool], ...]:
    same_fund = sips.c.symbol.in_(with_old_symbols([sip.symbol]))
    return sips.c.user_id == user, sips.c.account == sip.account, same_fund


async def of_user(connection: AsyncConnection, user: str) -> list[Sip]:
    """The soonest first."""
    query = select(*(sips.c[field.name] for field in fields(Sip))).where(sips.c.user_id == user)
    rows = await connection.execute(query.order_by(sips.c.next_due, sips.c.symbol, sips.c.account))
    return [Sip(account, current_symbol(symbol), *rest) for account, symbol, *rest in rows]


async def users_due(connection: AsyncConnection, today: date) -> list[str]:
    query = select(sips.c.user_id).where(sips.c.next_due <= today).distinct()
    return list(await connection.scalars(query))


async def save(tx: Transaction, user: str, sip: Sip) -> None:
    await remove(tx, user, sip)  # it may be stored under the fund's old symbol
    await upsert(tx, sips, [asdict(sip) | {"user_id": user}])


async def remove(tx: Transaction, user: str, sip: Sip) -> None:
    await tx.execute(delete(sips).where(*_row_of(user, sip)))


async def recorded_days(connection: AsyncConnection, user: str, sip: Sip) -> list[date]:
    """The days of the instalments that are in the ledger."""
    column = ledger.c
    own = (column.user_id == user, column.account == sip.account, column.reference == INSTALMENT)
    query = select(column.day).where(*own, column.symbol.in_(with_old_symbols([sip.symbol])))
    return list(await connection.scalars(query))


async def follow_account(tx: Transaction, user: str, old: str, new: str) -> None:
    """For a renamed or merged account. If both have a SIP in one fund, the new one's stays."""
    taken = {sip.symbol for sip in await of_user(tx, user) if sip.account == new}
    moving = (sips.c.user_id == user, sips.c.account == old)
    await tx.execute(delete(sips).where(*moving, sips.c.symbol.in_(with_old_symbols(taken))))
    await tx.execute(update(sips).where(*moving).values(account=new))
