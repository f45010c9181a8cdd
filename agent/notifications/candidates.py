"""Finds the users who may have a reminder due, without working out anyone's ledger.

An IPO or the demat renewal is the same for everyone, so it is owed to whoever has not had it.
Every other deadline needs a ledger row of a certain day or symbol. Such a row is only a lead, since
its units may have been sold. A lead that has been followed is noted among the user's reminders, and
is not followed again unless their ledger, the holidays or the tax rule change.
"""

import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, select, union

from market.calendar import Calendar
from market.rules import in_force
from portfolio import deadlines
from portfolio.deadlines import Deadline
from store import tables
from store.database import Database
from store.tables import accounts, ledger, preferences, reminders
from tools.families.notifications.deadlines import Announced

_USERS_AT_A_TIME = 100
_BRINGS_NO_LOT = ("sell", "dividend", "holding", "wacc", "unreadable")


class Lead(NamedTuple):
    """A reason to work out a user's ledger."""

    about: str
    until: date
    is_a_sale: bool = False


@dataclass
class Candidate:
    """A user who may have a reminder due."""

    user: str
    chosen: object = None
    """Their preferences, as stored."""
    common: list[Deadline] = field(default_factory=list)
    """Those that are the same for everyone, and that they have not had."""
    leads: dict[str, Lead] = field(default_factory=dict)
    """Those not yet followed, by the key that notes each as followed."""
    version: str = ""
    """Of the ledger in which the leads were found."""


class Search:
    """Gathers leads from the store, and then hands out the users that they point to."""

    def __init__(self, database: Database, calendar: Calendar, today: date) -> None:
        self._database, self._calendar, self._today = database, calendar, today
        self._leads: defaultdict[str, list[Lead]] = defaultdict(list)
        self._common: defaultdict[str, list[Deadline]] = defaultdict(list)

    async def for_new_sales(self, after: int) -> None:
        """`after` is the last ledger row that has been seen."""
        new = ledger.alias("new").c
        sellers = select(new.user_id).where(new.id > after, new.kind == "sell")
        await self._for_sales(ledger.c.user_id.in_(sellers))

    async def for_everything(self, announced: Announced) -> None:
        await self._for_sales()
        await self._for_payments()
        await self._for_lots()
        for symbol, lead in self._for_holders(announced):
            holders = select(ledger.c.user_id).where(ledger.c.symbol == symbol).distinct()
            for (user,) in await self._database.rows(holders):
                self._leads[user].append(lead)
        for offering in announced.offerings:
            for deadline in deadlines.of_ipo(offering, [offering.open_to]):
                await self._for_everyone(deadline)
        await self._for_everyone(deadlines.of_demat(self._today))

    async def _for_sales(self, *conditions: ColumnElement[bool]) -> None:
        unsettled = deadlines.unsettled_days(self._calendar, self._today)
        for user, day in await self._on_days(unsettled, ledger.c.kind == "sell", *conditions):
            self._leads[user].append(Lead(f"sale {day}", unsettled[day], is_a_sale=True))

    async def _for_payments(self) -> None:
        unsettled = deadlines.unsettled_days(self._calendar, self._today)
        settling = [day for day, settles in unsettled.items() if settles == self._today]
        for user, day in await self._on_days(settling, ledger.c.kind.in_(("buy", "sell"))):
            self._leads[user].append(Lead(f"payment {day}", self._today))

    async def _for_lots(self) -> None:
        turning = deadlines.days_turning_long_term(self._calendar, self._today)
        for user, day in await self._on_days(turning, ledger.c.kind.not_in(_BRINGS_NO_LOT)):
            self._leads[user].append(Lead(f"lot {day}", turning[day]))

    async def _on_days(
        self, days: Collection[date], *conditions: ColumnElement[bool]
    ) -> list[tuple[str, date]]:
        query = select(ledger.c.user_id, ledger.c.day).where(ledger.c.day.in_(days), *conditions)
        return [(user, day) for user, day in await self._database.rows(query.distinct())]

    def _for_holders(self, announced: Announced) -> Iterator[tuple[str, Lead]]:
        events = [
            (one.symbol, one.fiscal_year, deadlines.book_close_stages(one, self._calendar))
            for one in announced.dividends
        ]
        events += [(r.symbol, "rights", deadlines.rights_stages(r)) for r in announced.rights]
        for symbol, about, stages in events:
            if (stage := deadlines.latest_stage(stages, self._today)) and self._today <= stages[-1]:
                yield symbol, Lead(f"{symbol} {about} {stage}", stages[-1])

    async def _for_everyone(self, deadline: Deadline) -> None:
        stage = deadlines.latest_stage(deadline.stages, self._today)
        if stage is None or deadline.due < self._today:
            return
        investors = select(ledger.c.user_id)
        audience = (
            investors.distinct()
            if deadline.kind == "demat"
            else union(
                investors.distinct(), select(preferences.c.user_id), select(accounts.c.user_id)
            )
        ).subquery()
        had_it = exists().where(
            reminders.c.user_id == audience.c.user_id,
            reminders.c.key.in_((deadline.key, deadline.key_at(stage))),
        )
        for (user,) in await self._database.rows(select(audience.c.user_id).where(~had_it)):
            self._common[user].append(deadline)

    async def candidates(self) -> AsyncIterator[Candidate]:
        users = sorted({*self._leads, *self._common})
        holidays = sorted(self._calendar.all_holidays())  # they decide which records are one trade
        tax = in_force(self._calendar.rules.gains_tax, self._today)
        rules = hashlib.sha256(f"{holidays} {tax}".encode()).hexdigest()
        for start in range(0, len(users), _USERS_AT_A_TIME):
            for candidate in await self._page(users[start : start + _USERS_AT_A_TIME], rules):
                if candidate.leads or candidate.common:
                    yield candidate

    async def _page(self, users: list[str], rules: str) -> list[Candidate]:
        database, with_leads = self._database, [user for user in users if user in self._leads]
        stored = await database.rows(select(preferences).where(preferences.c.user_id.in_(users)))
        chosen = {row.user_id: row.chosen for row in stored}
        versions = await ledger_versions(database, with_leads)
        noted = select(reminders.c.user_id, reminders.c.key)
        followed = set(
            map(tuple, await database.rows(noted.where(reminders.c.user_id.in_(with_leads))))
        )
        page = []
        for user in users:
            version = versions.get(user, "")
            keyed = {_key(lead, version, rules): lead for lead in self._leads.get(user, ())}
            leads = {key: lead for key, lead in keyed.items() if (user, key) not in followed}
            page.append(Candidate(user, chosen.get(user), self._common[user], leads, version))
        return page


async def ledger_versions(database: Database, users: Collection[str]) -> dict[str, str]:
    """Empty for a user who has never had a ledger."""
    query = select(tables.ledger_versions).where(tables.ledger_versions.c.user_id.in_(users))
    stored = {row.user_id: row.version for row in await database.rows(query)}
    return {user: stored.get(user, "") for user in users}


def _key(lead: Lead, version: str, rules: str) -> str:
    digest = hashlib.sha256(f"{lead.about} {lead.until} {version} {rules}".encode())
    return f"checked {digest.hexdigest()[:16]}"
