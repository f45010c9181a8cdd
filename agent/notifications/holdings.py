"""Keeps each alert on "any of my holdings" in step with what its owner holds.

Such an alert is stored once for the user and once for each holding, so prices trip it through the
same index as any other. A change to the ledger marks it, and only then is the ledger worked out.
"""

from agent.notifications.notifier import Notifier
from portfolio import ledger
from portfolio.alerts import stored
from portfolio.alerts.conditions import FROM_HISTORY, HOLDINGS
from tools.context import Personal
from tools.families.notifications.alert_setup import on_one_holding, quotes_of_holdings
from tools.past_prices import load_baselines


async def follow_holdings(notifier: Notifier) -> None:
    for user in await stored.users_with_new_holdings(notifier.services.database):
        async with notifier.paced(), notifier.addressing(user) as context:
            await _follow(context)


async def _follow(context: Personal) -> None:
    async with context.database.read() as connection:
        version = await ledger.version(connection, context.user)
    held = {quote.symbol: quote for quote in await quotes_of_holdings(context)}
    async with context.database.read() as connection:
        kinds = {
            a.kind for a in await stored.of_user(connection, context.user) if a.symbol == HOLDINGS
        }
    if not kinds.isdisjoint(FROM_HISTORY):
        await load_baselines(context, list(held.values()))  # which fetches a new holding's history
    tx = await context.turn.work.begin()
    if await ledger.version(tx, context.user) != version:
        return  # it stays marked for the next round
    for parent in await stored.of_user(tx, context.user):
        if parent.symbol != HOLDINGS:
            continue
        followed = {alert.symbol: alert for alert in await stored.children_of(tx, parent)}
        await stored.remove(tx, (followed[symbol] for symbol in followed.keys() - held.keys()))
        for symbol in held.keys() - followed.keys():
            # Today's price may have been compared with the others already.
            is_of_today = held[symbol].bar.day >= context.today
            await stored.add(tx, on_one_holding(context, parent, held[symbol]), tripped=is_of_today)
        await stored.settle(tx, parent)
