"""The rows of the daily budgets: one for each user and day, and one for everyone.

`microdollars` is what was spent plus `held`, which is what is reserved and not yet settled. Once
`held_until` has passed, whoever reserved that has crashed, and it counts as spent.
"""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Insert, bindparam, case, select, update

from store.database import Transaction
from store.tables import spend
from store.upsert import insert_in

EVERYONE = "all"

_RESERVED = bindparam("reserved", type_=BigInteger)
_HELD_BY_OTHERS = case((spend.c.held > _RESERVED, spend.c.held - _RESERVED), else_=0)
_SETTLE = (
    update(spend)
    .where(spend.c.day == bindparam("on"))
    .where((spend.c.subject == bindparam("own")) | (spend.c.subject == EVERYONE))
    .values(microdollars=spend.c.microdollars - bindparam("excess"), held=_HELD_BY_OTHERS)
)


class Reservation(NamedTuple):
    """What one request has added to the rows, and how much of that it did not spend."""

    amount: int = 0
    excess: int = 0


class Counted(NamedTuple):
    """A row's total, and the part of it that may yet be given back."""

    microdollars: int = 0
    held: int = 0


async def reserve(
    tx: Transaction,
    day: date,
    caps: Mapping[str, int],
    amount: int,
    *,
    settling: Reservation,
    now: datetime,
    until: datetime,
) -> bool:
    """Adds to each subject's row. False if one had reached its cap: then roll back."""
    change = {"microdollars": amount - settling.excess, "held": amount, "reserved": settling.amount}
    rows = [
        {"day": day, "subject": subject, "cap": cap, "now": now, "held_until": until} | change
        for subject, cap in caps.items()
    ]
    return (await tx.execute(_add(tx.dialect.name), rows)).rowcount == len(rows)


async def settle(tx: Transaction, day: date, own: str, reservation: Reservation) -> None:
    amounts = {"excess": reservation.excess, "reserved": reservation.amount}
    await tx.execute(_SETTLE, {"on": day, "own": own, **amounts})


async def counted(
    tx: Transaction, day: date, subjects: Sequence[str], now: datetime
) -> dict[str, Counted]:
    query = select(spend.c.subject, spend.c.microdollars, _unless_lapsed(spend.c.held)).where(
        spend.c.day == day, spend.c.subject.in_(subjects)
    )
    found = {subject: Counted(*rest) for subject, *rest in await tx.execute(query, {"now": now})}
    return dict.fromkeys(subjects, Counted()) | found


def _unless_lapsed(held: ColumnElement[int]) -> ColumnElement[int]:
    return case((spend.c.held_until > bindparam("now"), held), else_=0)


@cache
def _add(dialect: str) -> Insert:
    statement = insert_in(dialect, spend)
    new = statement.excluded
    return statement.on_conflict_do_update(
        index_elements=list(spend.primary_key),
        set_={
            "microdollars": spend.c.microdollars + new.microdollars,
            "held": _unless_lapsed(_HELD_BY_OTHERS) + new.held,
            "held_until": new.held_until,
        },
        where=spend.c.microdollars < bindparam("cap"),
    )
