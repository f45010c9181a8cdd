"""The day in one message, after the close, for the chats that asked for it."""

from datetime import date, timedelta

from agent.notifications.notifier import Notifier
from market.symbols.indices import INDICES
from messaging.replies import Card
from tools.context import Personal
from tools.families.market.summary import MarketSummary, get_market_summary
from tools.families.notifications.deadlines import Announced
from tools.families.notifications.digest_card import group_digest, own_digest
from users import digests, preferences

_AFTER_THE_CLOSE = timedelta(minutes=15)
_WORTH_SENDING_FOR = timedelta(hours=18)


async def send_digests(notifier: Notifier) -> None:
    """Sends the digests that are due, once the day's final figures are in and never without."""
    public = notifier.public()
    board = public.exchange.last_known
    day = board.calendar.latest_session(public.now)
    if not _AFTER_THE_CLOSE <= public.now - board.calendar.closes_at(day) < _WORTH_SENDING_FOR:
        return
    index = board.quotes.get(INDICES["nepse"].symbol)
    final = all(quote.live_at is None for quote in board.quotes.values() if quote.bar.day == day)
    if not (index and index.bar.day == day and final):
        return
    owed = await digests.owed(public.database, day)
    if not owed or await public.exchange.whole_day() != day:
        return
    summary, announced = await get_market_summary.function(public), await Announced.read(public)
    assert isinstance(summary, MarketSummary)
    for subscription in owed:
        async with (
            notifier.paced(),
            notifier.addressing(subscription.user, subscription.address) as context,
        ):
            muted = not context.turn.shared and await _is_muted(context)
            card = None if muted else await _digest(context, day, summary, announced)
            tx = await context.turn.work.begin()
            if await digests.claim(tx, subscription.address, day) and card:
                context.turn.say(card)


async def _is_muted(context: Personal) -> bool:
    async with context.database.read() as connection:
        return (await preferences.read(connection, context.user)).is_muted(context.now)


async def _digest(
    context: Personal, day: date, summary: MarketSummary, announced: Announced
) -> Card:
    if context.turn.shared:
        return group_digest(context, summary, announced)
    return await own_digest(context, day, summary, announced)
