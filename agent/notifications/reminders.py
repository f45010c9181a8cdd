"""Reminds investors of their deadlines, in three rounds a day and soon after a recorded sale."""

from datetime import datetime, time, timedelta

from sqlalchemy import func, select

from agent.notifications.candidates import Candidate, Search, ledger_versions
from agent.notifications.listings import announce_listings
from agent.notifications.notifier import Notifier
from config.clock import NEPAL, nepal_day
from portfolio.deadlines import Deadline, latest_stage
from store import tables
from store.many_rows.batches import delete_in_batches
from store.scopes import subject
from store.upsert import insert_missing, upsert
from tools.context import Personal
from tools.families.notifications.deadlines import (
    Announced,
    card_of,
    outstanding,
    remember,
    reminded,
)
from tools.ipos.reminders import naming_who_has_not_applied
from users.preferences import Preferences

ROUNDS = (time(9), time(14), time(19))
"""In Nepal: before trading, while brokers and banks are still open, and in the evening."""


async def send_reminders(notifier: Notifier) -> None:
    services, ledger = notifier.services, tables.ledger.c
    database, now = services.database, services.clock()
    today, latest = nepal_day(now), _latest_round(now)
    reached = dict(map(tuple, await database.rows(select(tables.progress))))
    [(newest,)] = await database.rows(select(func.coalesce(func.max(ledger.id), 0)))
    # A round that was missed is not made up in the night, since the morning's will do.
    # A later one can have been reached only by a clock that has since been corrected.
    whole_round = latest.date() == today and reached.get("reminders", 0) != latest.timestamp()
    if not whole_round and reached.get("sales", 0) >= newest:
        return
    await database.outwait_open_writes()  # one may hold a sale with an id below `newest`
    search = Search(database, services.exchange.last_known.calendar, today)
    announced = await Announced.read(notifier.public()) if whole_round else None
    await (
        search.for_everything(announced)
        if announced
        else search.for_new_sales(reached.get("sales", 0))
    )
    async for candidate in search.candidates():
        async with notifier.paced():
            await _remind(notifier, candidate, announced, latest)
    if whole_round:
        await announce_listings(notifier)
    done = {"sales": newest} | ({"reminders": int(latest.timestamp())} if whole_round else {})
    async with database.write(subject("reminders")) as tx:
        await upsert(tx, tables.progress, [{"job": job, "reached": n} for job, n in done.items()])
    await delete_in_batches(database, tables.reminders, tables.reminders.c.due < today)


def _latest_round(now: datetime) -> datetime:
    days = (nepal_day(now) - timedelta(days=1), nepal_day(now))
    rounds = (datetime.combine(day, at, NEPAL) for day in days for at in ROUNDS)
    return max(moment for moment in rounds if moment <= now)


async def _remind(
    notifier: Notifier, candidate: Candidate, announced: Announced | None, latest: datetime
) -> None:
    """Sends one user's due reminders. With no `announced`, only those that follow a sale."""
    chosen = Preferences.model_validate(candidate.chosen or {})
    common = [
        deadline
        for deadline in candidate.common
        if deadline.kind != "ipo" or deadline.details["who"] in chosen.ipo_kinds
    ]
    muted = chosen.is_muted(notifier.services.clock())
    if muted or not chosen.deadlines or not (common or candidate.leads):
        return
    async with notifier.addressing(candidate.user) as context:
        ahead = sorted((d for d in common if d.due >= context.today), key=lambda d: d.due)
        sent: set[str] = set()
        if candidate.leads:
            ahead = await outstanding(context, announced or Announced([], [], []))
            sent = await reminded(context)
            await _note_as_followed(context, candidate, ahead)
        else:
            ahead = await naming_who_has_not_applied(context, ahead)
        due = []
        for deadline in ahead if announced else [d for d in ahead if not d.stages]:
            stage = latest_stage(deadline.stages, context.today) if deadline.stages else latest
            if stage is None or (key := deadline.key_at(stage)) in sent:
                continue
            if await remember(await context.turn.work.begin(), context.user, key, deadline.due):
                due.append(deadline)
        if due:
            context.turn.say(card_of(context.words, context.words("deadlines.reminder"), due))


async def _note_as_followed(context: Personal, candidate: Candidate, ahead: list[Deadline]) -> None:
    """Records which leads were checked, except a sale with steps still to be reminded of."""
    user = candidate.user
    if await ledger_versions(context.database, [user]) != {user: candidate.version}:
        return  # what was worked out is not the ledger that the leads came from
    steps_undone = any(not deadline.stages for deadline in ahead)
    rows = [
        {"user_id": user, "key": key, "due": lead.until}
        for key, lead in candidate.leads.items()
        if not (lead.is_a_sale and steps_undone)
    ]
    context.turn.work.defer(lambda tx: insert_missing(tx, tables.reminders, rows))
