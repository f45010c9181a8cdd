"""Reminds users of their SIPs' instalments, with a button that records each."""

import datetime as dt
from dataclasses import replace

from agent.notifications.notifier import Notifier
from config.clock import NEPAL
from messaging.replies import Card
from portfolio import sips
from portfolio.sips import Sip
from tools.context import Personal
from tools.families.portfolio.recording.instalments import nav_for
from tools.families.portfolio.sips import is_recorded, record_button

_FROM = dt.time(9)


async def remind_of_sips(notifier: Notifier) -> None:
    public = notifier.public()
    if public.now.astimezone(NEPAL).time() < _FROM:
        return
    async with public.database.read() as connection:
        users = await sips.users_due(connection, public.today)
    for user in users:
        async with notifier.paced(), notifier.addressing(user) as context:
            await _remind(context)


async def _remind(context: Personal) -> None:
    """After an outage only the latest instalment is brought up. /sip shows it to a muted user."""
    async with context.database.read() as connection:
        own = await sips.of_user(connection, context.user)
    due = {sip: _latest_due(sip, context.today) for sip in own if sip.next_due <= context.today}
    cards = {sip: await _reminder(context, sip, day) for sip, day in due.items()}
    tx = await context.turn.work.begin()
    for sip in await sips.of_user(tx, context.user):  # as they stand under the write lock
        if day := due.get(sip):
            moved_on = replace(sip, last_due=day, next_due=sip.due_after(day))
            await sips.save(tx, context.user, moved_on)
            if not await is_recorded(tx, context.user, sip, day):
                context.turn.say(cards[sip])


def _latest_due(sip: Sip, today: dt.date) -> dt.date:
    due = sip.next_due
    while (following := sip.due_after(due)) <= today:
        due = following
    return due


async def _reminder(context: Personal, sip: Sip, due: dt.date) -> Card:
    words = context.words
    lines = [
        words("sip.due", amount=sip.amount, day=due),
        words("trade.account", account=sip.account),
    ]
    if bar := await nav_for(context, sip.symbol, due):
        units = words.units(sips.units_for(sip.amount, bar.close))
        lines.append(words("sip.about", units=units, nav=bar.close, day=bar.day))
    return Card(
        title=words("sip.reminder", symbol=sip.symbol),
        lines=(*lines, words("sip.tap_once_paid")),
        buttons=(record_button(words, sip, due),),
    )
