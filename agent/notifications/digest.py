"""The day in one message, after the close, for the chats that asked for it."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from agent.notifications.notifier import Notifier
from market.symbols.indices import INDICES
from messaging.replies import Button, Card
from messaging.words import Phrase, signed
from portfolio.books import Book
from tools.accounts import MOST_ROWS_IN_PROCESS, books_of
from tools.context import Personal
from tools.dated import footer
from tools.families.market.summary import MarketSummary, get_market_summary
from tools.families.notifications.deadlines import Announced, lines_of, outstanding_in
from tools.families.notifications.watchlist import Watchlist, get_watchlist
from tools.families.portfolio.holdings import Portfolio, get_portfolio, portfolio_of
from users import digests, preferences

_AFTER_THE_CLOSE = timedelta(minutes=15)
_WORTH_SENDING_FOR = timedelta(hours=18)
_COMING = timedelta(days=7)
_MOVERS, _EVENTS = 3, 8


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
            notifier.unhurried(),
            notifier.addressing(subscription.user, subscription.address) as context,
        ):
            muted = not context.turn.shared and await _is_muted(context)
            card = None if muted else await _digest(context, day, summary, announced)
            tx = await context.turn.work.begin()
            if await digests.claim(tx, subscription.address, day) and card:
                context.turn.say(card)


async def _is_muted(context: Personal) -> bool:
    async with context.database.read() as connection:
        return (await preferences.read(connection, context.user)).muted


async def _digest(
    context: Personal, day: date, summary: MarketSummary, announced: Announced
) -> Card:
    words, stamps = context.words, list(summary.stamps())
    brief = {name: getattr(summary, name)[:_MOVERS] for name in ("top_gainers", "top_losers")}
    state, _, *market = summary.model_copy(update=brief).card(words).lines
    parts = [market]
    if context.turn.shared:
        coming = list(_public_events(context, announced))
        coming[_EVENTS:] = [words("common.and_more", count=len(coming) - _EVENTS)] * (
            len(coming) > _EVENTS
        )
    else:
        watchlist, books = await get_watchlist.function(context), await books_of(context, None)
        own = await _valued(context, books)
        assert isinstance(watchlist, Watchlist)
        if watchlist.watched:
            parts.append([words("watch.title"), *(one.line(words) for one in watchlist.watched)])
        if own.holdings:
            gain = None if own.todays_gain is None else signed(own.todays_gain)
            parts.append([words("digest.own_day", value=own.market_value, gain=gain)])
            parts[-1] += [words("portfolio.unpriced", symbols=own.unpriced)] * bool(own.unpriced)
        stamps += (*watchlist.stamps(), *own.stamps())
        ahead = await outstanding_in(context, books, announced)
        coming = [
            lines_of(words, d)[0]
            for d in ahead
            if min(d.stages or [d.due]) <= day + _COMING and d.due > day
        ]
    parts.append([words("digest.coming"), state, *coming])
    return Card(
        title=words("digest.title"),
        lines=tuple(line for part in parts for line in ("", *part)),
        footer=footer(words, stamps),
        buttons=(Button.running(words("digest.stop"), "digest off"),),
    )


async def _valued(context: Personal, books: Sequence[Book]) -> Portfolio:
    """Values a short ledger from its books, and a long one in a child process like /portfolio."""
    entries = sum(len(timeline.entries) for book in books for timeline in book.timelines.values())
    if entries <= MOST_ROWS_IN_PROCESS:
        return await portfolio_of(context, books)
    portfolio = await get_portfolio.function(context)
    assert isinstance(portfolio, Portfolio)
    return portfolio


def _public_events(context: Personal, announced: Announced) -> Iterator[str]:
    words, horizon = context.words, context.today + _COMING
    for offering in announced.offerings:
        if (offering.opens_on or offering.announced_on) <= horizon:
            kind, who = (
                Phrase(f"offering.{offering.kind}"),
                Phrase(f"applicants.{offering.open_to}"),
            )
            yield words(
                "digest.offering",
                company=offering.company,
                kind=kind,
                who=who,
                closes=offering.closes_on,
            )
    for dividend in announced.dividends:
        if dividend.book_close and context.today < dividend.book_close <= horizon:
            yield words("digest.book_close", symbol=dividend.symbol, day=dividend.book_close)
