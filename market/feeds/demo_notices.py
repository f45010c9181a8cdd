"""The demo market's dividends, IPOs and news. On any day, some of each are still to come."""

from collections.abc import Awaitable, Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from config.clock import Clock, nepal_day
from config.files import read_toml
from market.board import Board
from market.companies.dividends import Declared, numbered
from market.companies.dividends import save as save_dividends
from market.companies.issues import USUAL_PRICE
from market.feeds import demo_files, demo_funds
from market.funds import navs
from market.sambat import fiscal_year_of, fiscal_year_start
from market.sync import saved_board, sources
from market.values import Disclosure
from store import tables
from store.database import Database
from store.scopes import MARKET
from store.upsert import upsert

_DAY = timedelta(days=1)
_DIVIDEND_YEARS = 4
_ANNOUNCED_BEFORE = 30 * _DAY
_DAYS_BETWEEN_IPOS = 14
_PLACES = ("Namuna", "Kalpana", "Udaharan", "Abhyas", "Sapana", "Kathaa", "Jhalak")
"""Nepali for "sample", "imagination", "example" and the like, so that no real issuer is named."""
_TRADES = ("Hydropower", "Cement", "Hotel", "Laghubitta", "Cable Car")
_OTHER_NEWS = (
    "gives notice that its promoters' lock-in period ends",
    "proposes a rights issue",
    "forms a committee to study a merger",
)


def dividends(today: date) -> Iterator[Declared]:
    """In cash only, since the demo's prices do not fall at a book close as a bonus makes them."""
    symbols = sorted(read_toml("demo.toml")["companies"])
    this_year = fiscal_year_of(today)
    for year in range(this_year - _DIVIDEND_YEARS + 1, this_year + 2):
        begins = fiscal_year_start(year)
        for place, symbol in enumerate(symbols):
            book_close = _midweek(begins + (7 + 350 * place // len(symbols)) * _DAY)
            if (announced := book_close - _ANNOUNCED_BEFORE) <= today:
                cash = Decimal(Random(f"{symbol} {year} dividend").randrange(6, 20)) / 2
                earned_in = f"{year - 1}/{year}"
                yield Declared(symbol, earned_in, None, cash, announced, book_close, None, None)


def offerings(today: date) -> Iterator[dict[str, Any]]:
    """Rows for the offerings table: an IPO that is open today, and the next."""
    latest = (today - _DAY).toordinal() // _DAYS_BETWEEN_IPOS
    for number in (latest, latest + 1):
        opens = date.fromordinal(number * _DAYS_BETWEEN_IPOS) + _DAY  # a Monday
        company = f"{_PLACES[number % len(_PLACES)]} {_TRADES[number % len(_TRADES)]} Limited"
        units = Random(f"ipo {number}").randrange(5, 40) * 100_000
        yield {
            "company": company,
            "announced_on": opens - 20 * _DAY,
            "open_to": "public",
            "kind": "ipo",
            "units": units,
            "opens_on": opens,
            "closes_on": opens + _DAYS_BETWEEN_IPOS * _DAY,
            "notice": f"{company}, a made-up company, offers {units} shares at Rs 100. "
            "Apply for a minimum of 10 units.",
        }


def _terms_of(offering: dict[str, Any]) -> dict[str, Any]:
    """Its row for the issue_terms table, which alone holds a price."""
    place, trade, *_ = offering["company"].upper().split()
    same = ("company", "kind", "open_to", "units", "opens_on", "closes_on")
    own = {"symbol": place[:4] + trade[:2], "number": 1, "price": USUAL_PRICE}
    return own | {name: offering[name] for name in same}


def disclosures(today: date) -> list[Disclosure]:
    """Each company's notice of its latest dividend and annual general meeting, and a few more."""
    latest = {one.symbol: one for one in dividends(today)}
    others = [
        Disclosure(
            f"demo-{one.symbol}-{one.announced_on}-other",
            one.symbol,
            one.announced_on,
            f"[Demo] {one.symbol} {headline}",
            "Made up for the demo. The real company has announced no such thing.",
        )
        for one, headline in zip(reversed(latest.values()), _OTHER_NEWS, strict=False)
    ]
    return others + [
        Disclosure(
            f"demo-{one.symbol}-{one.announced_on}",
            one.symbol,
            one.announced_on,
            f"[Demo] {one.symbol} calls its AGM and proposes a {one.cash_percent}% cash dividend",
            f"Made up for the demo. The book closes on {one.book_close}, for the annual general "
            f"meeting and the dividend of fiscal year {one.fiscal_year}.",
            (demo_files.PATH,),
        )
        for one in latest.values()
    ]


def fetches(
    database: Database, board: Board, clock: Clock
) -> dict[str, Callable[[], Awaitable[None]]]:
    """What stands in for the work of each open data set's sync job, by the source's name."""

    async def store_dividends() -> None:
        today = nepal_day(clock())
        async with database.write(MARKET) as tx:
            await save_dividends(tx, numbered(dividends(today)))
            await sources.is_as_of(tx, "dividends", today)

    async def store_offerings() -> None:
        today = nepal_day(clock())
        async with database.write(MARKET) as tx:
            await upsert(tx, tables.offerings, list(offerings(today)))
            await upsert(tx, tables.issue_terms, list(map(_terms_of, offerings(today))))
            await sources.is_as_of(tx, "offerings", today)

    async def store_closed_end() -> None:
        async with database.write(MARKET) as tx:
            await navs.save_closed_end(tx, demo_funds.closed_end_navs(nepal_day(clock())))

    async def store_open_ended() -> None:
        funds = demo_funds.open_ended_funds(nepal_day(clock()))
        async with database.write(MARKET) as tx:
            await navs.save_open_ended(tx, funds, "demo")
        await saved_board.load_open_ended(database, board)

    return {
        "dividends": store_dividends,
        "offerings": store_offerings,
        navs.CLOSED_END: store_closed_end,
        navs.OPEN_ENDED: store_open_ended,
    }


def _midweek(day: date) -> date:
    """The Wednesday of its week."""
    return day + (2 - day.weekday()) * _DAY
