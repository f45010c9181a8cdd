"""Passes each new disclosure to those who have an alert for its company."""

import textwrap
from datetime import timedelta
from typing import Any

from sqlalchemy import Row, select, update

from agent.notifications.alerts import buttons_for
from agent.notifications.notifier import Notifier
from config.clock import nepal_day
from market.board import Stamp
from messaging.replies import Card
from portfolio.alerts import stored
from portfolio.alerts.conditions import Alert
from store.scopes import MARKET
from store.tables import disclosures, reminders
from tools.dated import footer
from tools.families.notifications.deadlines import remember
from tools.families.notifications.watchlist_names import describe, subject_of

_NEWS_FOR = timedelta(days=3)


async def pass_on_disclosures(notifier: Notifier) -> None:
    """Sends new disclosures. After a failure, one is sent again only to those who missed it."""
    database, column = notifier.services.database, disclosures.c
    since = nepal_day(notifier.services.clock()) - _NEWS_FOR
    new = select(disclosures).where(column.day >= since, column.alerted.is_(None))
    for news in await database.rows(new.order_by(column.day, column.id)):
        async with database.read() as connection:
            alerts = await stored.for_disclosure(connection, news.symbol or "", news.day)
        had_it = select(reminders.c.user_id).where(
            reminders.c.due == news.day + _NEWS_FOR, reminders.c.key == _key(news)
        )
        passed_to = {user for (user,) in await database.rows(had_it)} if alerts else set()
        alerts, told = [alert for alert in alerts if alert.user_id not in passed_to], 0
        for alert in alerts:
            async with notifier.paced():
                await _tell(notifier, alert, news)
                told += 1
        if told == len(alerts):
            async with database.write(MARKET) as tx:
                passed = update(disclosures).where(column.id == news.id)
                await tx.execute(passed.values(alerted=True))


def _key(news: Row[*tuple[Any, ...]]) -> str:
    return f"disclosure {news.id}"


async def _tell(notifier: Notifier, alert: Alert, news: Row[*tuple[Any, ...]]) -> None:
    async with notifier.addressing(alert.user_id) as context:
        words, tx = context.words, await context.turn.work.begin()
        if not await remember(tx, context.user, _key(news), news.day + _NEWS_FOR):
            return
        stamp = Stamp(news.day, None, "nepse", False, context.today - news.day, of_prices=False)
        of = subject_of(alert.symbol, context.exchange.last_known)
        card = Card(
            title=f"🔔 {alert.symbol}: {describe(words, alert.kind, None)}",
            lines=(news.headline, textwrap.shorten(news.body, 300, placeholder="…")),
            footer=footer(words, [stamp]),
            buttons=buttons_for(words, of, alert),
        )
        context.turn.say(card)
