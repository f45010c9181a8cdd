"""Tells those who were allotted shares that the company seems to have listed."""

import asyncio
from collections import defaultdict

from sqlalchemy import select, update

from agent.notifications.notifier import Notifier
from messaging.replies import Card
from store.tables import ipo_applications
from tools.ipos.checklist import match_button, opening_range
from tools.ipos.family import known_ipos, listings_of
from users import preferences

_column = ipo_applications.c


async def announce_listings(notifier: Notifier) -> None:
    public = notifier.public()
    query = select(_column.user_id, _column.issue, _column.company, _column.symbol)
    waiting = await public.database.rows(query.where(_column.stage == "allotted"))
    if not waiting:
        return
    known, allotted = await known_ipos(public), {row.company for row in waiting}
    listings = await asyncio.to_thread(listings_of, public, known, allotted)
    news: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for user, issue, company, asked_about in waiting:
        if listings.get(issue, asked_about) != asked_about:
            news[user][issue] = company
    for user, companies in news.items():
        async with notifier.paced():
            await _ask(notifier, user, companies, listings)


async def _ask(
    notifier: Notifier, user: str, companies: dict[str, str], listings: dict[str, str]
) -> None:
    """A user who is muted is asked once that ends."""
    async with notifier.addressing(user) as context:
        words, tx = context.words, await context.turn.work.begin()
        chosen = await preferences.read(tx, user)
        if chosen.is_muted(context.now) or not chosen.deadlines:
            return
        for issue, company in companies.items():
            symbol = listings[issue]
            own = (_column.user_id == user, _column.issue == issue, _column.stage == "allotted")
            marked = await tx.execute(update(ipo_applications).where(*own).values(symbol=symbol))
            if marked.rowcount:
                lines = (
                    words("ipos.seems_listed", symbol=symbol),
                    opening_range(words, context.exchange.rules, symbol),
                )
                button = match_button(words, issue, symbol)
                context.turn.say(Card(title=company, lines=lines, buttons=(button,)))
