"""Reminds investors of their deadlines, in three rounds a day and soon after a recorded sale."""

from datetime import date, datetime, time, timedelta

from sqlalchemy import delete, func, select, union

from agent.watch.herald import Herald
from config.clock import NEPAL, nepal_day
from portfolio.deadlines import Deadline
from store import tables
from store.upsert import upsert
from tools import preferences
from tools.families.deadlines import Announced, card_of, outstanding, remember, reminded

ROUNDS = (time(9), time(14), time(19))
"""In Nepal: before trading, while brokers and banks are still open, and in the evening."""


async def send_reminders(herald: Herald) -> None:
    services, ledger = herald.services, tables.ledger.c
    database, now = services.database, services.clock()
    today, latest = nepal_day(now), _latest_round(now)
    reached = dict(map(tuple, await database.rows(select(tables.progress))))
    [(newest,)] = await database.rows(select(func.coalesce(func.max(ledger.id), 0)))
    # A round that was missed is not made up in the night, since the morning's will do.
    whole_round = latest.date() == today and reached.get("reminders", 0) < latest.timestamp()
    if not whole_round and reached.get("sales", 0) >= newest:
        return
    sellers = select(ledger.user_id).where(
        ledger.id > reached.get("sales", 0), ledger.kind == "sell"
    )
    everyone = union(select(ledger.user_id), select(tables.preferences.c.user_id))
    announced = await Announced.read(herald.public()) if whole_round else None
    for (user,) in await database.rows(everyone if whole_round else sellers.distinct()):
        with herald.failing_apart():
            await _remind(herald, user, announced, latest)
    done = {"sales": newest} | ({"reminders": int(latest.timestamp())} if whole_round else {})
    async with database.write() as tx:
        await upsert(tx, tables.progress, [{"job": job, "reached": n} for job, n in done.items()])
        await tx.execute(delete(tables.reminders).where(tables.reminders.c.due < today))


def _latest_round(now: datetime) -> datetime:
    days = (nepal_day(now) - timedelta(days=1), nepal_day(now))
    rounds = (datetime.combine(day, at, NEPAL) for day in days for at in ROUNDS)
    return max(moment for moment in rounds if moment <= now)


async def _remind(herald: Herald, user: str, announced: Announced | None, latest: datetime) -> None:
    """Without the announcements, it is only for the steps that follow a sale."""
    async with herald.services.database.read() as connection:
        chosen = await preferences.read(connection, user)
    if chosen.muted or not chosen.deadlines:
        return
    async with herald.addressing(user) as context:
        ahead, sent = (
            await outstanding(context, announced or Announced([], [], [])),
            await reminded(context),
        )
        due = []
        for deadline in ahead if announced else [d for d in ahead if not d.stages]:
            stage = _stage(deadline, context.today, latest)
            if stage is None or (key := f"{deadline.key} {stage}") in sent:
                continue
            if await remember(await context.turn.work.begin(), user, key, deadline.due):
                due.append(deadline)
        if due:
            context.turn.say(card_of(context.words, context.words("deadlines.reminder"), due))


def _stage(deadline: Deadline, today: date, latest_round: datetime) -> date | None:
    """Only the latest that has come, so that an outage does not end in a volley."""
    if not deadline.stages:
        return latest_round
    return max((day for day in deadline.stages if day <= today), default=None)
