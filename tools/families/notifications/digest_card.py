"""What the digest says, and a preview of it."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from pydantic import Field

from market.board import Stamp
from messaging.events import Address
from messaging.replies import Button, Card
from messaging.words import Phrase, Words, signed
from portfolio.books import Book
from tools.accounts import MOST_ROWS_IN_PROCESS, books_of
from tools.context import Personal, Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.market.summary import MarketSummary, get_market_summary
from tools.families.notifications.deadlines import Announced, lines_of, outstanding_in
from tools.families.notifications.watchlist_view import Watchlist, get_watchlist
from tools.families.portfolio.viewing.holdings import get_portfolio, portfolio_of
from tools.families.portfolio.viewing.holdings_result import Portfolio
from tools.results import Result
from users import digests

_COMING = timedelta(days=7)
_MOVERS, _EVENTS = 3, 8


class DigestPreview(Result):
    """The digest as it would read now."""

    digest: Card = Field(exclude=True)
    subscribed: bool

    def card(self, words: Words) -> Card:
        start = Button.running(words("digest.start"), "digest on")
        buttons = self.digest.buttons if self.subscribed else (start,)
        title = words("digest.preview_title")
        return self.digest.model_copy(update={"title": title, "buttons": buttons})


@tool(Risk.MEDIUM, offered=False)
async def preview_digest(context: Personal) -> DigestPreview:
    """The user's own digest, from the latest figures. It subscribes nobody."""
    summary, announced = await _latest(context)
    day = context.exchange.last_known.calendar.latest_session(context.now)
    async with context.database.read() as connection:
        subscribed = await digests.is_subscribed(connection, Address.direct(context.user))
    card = await own_digest(context, day, summary, announced)
    return DigestPreview(digest=card, subscribed=subscribed)


@tool(Risk.LOW, offered=False)
async def preview_group_digest(context: Public) -> DigestPreview:
    """The digest that a group would get, which has nothing private in it."""
    return DigestPreview(digest=group_digest(context, *await _latest(context)), subscribed=False)


async def _latest(context: Public) -> tuple[MarketSummary, Announced]:
    summary = await get_market_summary.function(context)
    assert isinstance(summary, MarketSummary)
    await context.exchange.fetch_announcements("dividends", "offerings")
    return summary, await Announced.read(context)


def group_digest(context: Public, summary: MarketSummary, announced: Announced) -> Card:
    coming = list(_public_events(context, announced))
    if len(coming) > _EVENTS:
        coming[_EVENTS:] = [context.words("common.and_more", count=len(coming) - _EVENTS)]
    return _card(context.words, summary, [], coming, [])


async def own_digest(
    context: Personal, day: date, summary: MarketSummary, announced: Announced
) -> Card:
    words = context.words
    parts: list[list[str]] = []
    watchlist, books = await get_watchlist.function(context), await books_of(context, None)
    own = await _valued(context, books)
    assert isinstance(watchlist, Watchlist)
    if watchlist.watched:
        parts.append([words("watch.title"), *(one.line(words) for one in watchlist.watched)])
    if own.holdings:
        gain = None if own.todays_gain is None else signed(own.todays_gain)
        parts.append([words("digest.own_day", value=own.market_value, gain=gain)])
        parts[-1] += [words("portfolio.unpriced", symbols=own.unpriced)] * bool(own.unpriced)
    stamps = (*watchlist.stamps(), *own.stamps())
    ahead = await outstanding_in(context, books, announced)
    coming = [
        lines_of(words, d)[0]
        for d in ahead
        if min(d.stages or [d.due]) <= day + _COMING and d.due > day
    ]
    return _card(words, summary, parts, coming, stamps)


def _card(
    words: Words,
    summary: MarketSummary,
    own_parts: list[list[str]],
    coming: list[str],
    own_stamps: Sequence[Stamp],
) -> Card:
    brief = {name: getattr(summary, name)[:_MOVERS] for name in ("top_gainers", "top_losers")}
    state, _, *market = summary.model_copy(update=brief).card(words).lines
    parts = [market, *own_parts, [words("digest.coming"), state, *coming]]
    return Card(
        title=words("digest.title"),
        lines=tuple(line for part in parts for line in ("", *part)),
        footer=footer(words, [*summary.stamps(), *own_stamps]),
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


def _public_events(context: Public, announced: Announced) -> Iterator[str]:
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
