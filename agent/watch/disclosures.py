"""Passes each new disclosure to those who have an alert for its company."""

import textwrap
from datetime import timedelta

from sqlalchemy import select, update

from agent.watch.alerts import buttons_for
from agent.watch.herald import Herald
from config.clock import nepal_day
from market.board import Stamp
from messaging.replies import Card
from portfolio.alerts import stored
from store.tables import disclosures
from tools.dated import footer
from tools.families.deadlines import remember
from tools.families.watchlist import describe, subject_of

_NEWS_FOR = timedelta(days=3)


async def pass_on_disclosures(herald: Herald) -> None:
    services, column = herald.services, disclosures.c
    today, board = nepal_day(services.clock()), services.exchange.last_known
    new = select(disclosures).where(column.day >= today - _NEWS_FOR, column.alerted.is_(None))
    for news in await services.database.rows(new.order_by(column.day, column.id)):
        async with services.database.read() as connection:
            alerts = await stored.for_disclosure(connection, news.symbol or "", news.day)
        stamp = Stamp(news.day, None, "nepse", False, today - news.day, of_prices=False)
        for alert in alerts:
            async with herald.addressing(alert.user_id) as context:
                words, tx = context.words, await context.turn.work.begin()
                if await remember(tx, context.user, f"disclosure {news.id}", news.day + _NEWS_FOR):
                    card = Card(
                        title=f"🔔 {alert.symbol}: {describe(words, alert.kind, None)}",
                        lines=(news.headline, textwrap.shorten(news.body, 300, placeholder="…")),
                        footer=footer(words, [stamp]),
                        buttons=buttons_for(words, subject_of(alert.symbol, board), alert),
                    )
                    context.turn.say(card)
        async with services.database.write() as tx:
            await tx.execute(update(disclosures).where(column.id == news.id).values(alerted=True))
