"""NEPSE's own website, through nepsepy."""

import asyncio
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial
from threading import Lock
from typing import TypeVar

import certifi
import httpx
import structlog
from nepsepy import NepseClient, NepseError
from pydantic import TypeAdapter, ValidationError

from config.clock import Clock, nepal_day
from config.problems import describe
from config.settings import Settings
from market.feeds import nepse_company as about
from market.feeds import nepse_files
from market.feeds import nepse_replies as replies
from market.feeds.nepse_floorsheet import Floorsheet, Members
from market.feeds.protocol import Feed, FeedError
from market.floorsheet.values import Broker, FloorsheetPage
from market.rules import Rules
from market.symbols.indices import INDICES_BY_ID, Index
from market.values import Bar, Depth, Disclosure, Profile, Quote, Security, Session
from messaging.queues.slots import Slots

log = structlog.get_logger()

Shape = TypeVar("Shape")
Paged = TypeVar("Paged", bound=replies.DailyRow)

_PAGE_SIZE = 500
_MAX_PAGES = 50
_CLIENTS = 4
"""One is kept for the board, so that no number of slow company pages can stop the prices."""
_SLOW_SECONDS = 2.0
_ISSUER_NOT_FOUND = (2, 20, 21)
"""OpenSSL's codes for a chain that stops short of a known authority."""


class CertificateRefused(FeedError):
    """NEPSE's certificate could not be verified."""


class IncompleteChain(CertificateRefused):
    """The certificate of the authority that signed NEPSE's was neither sent nor known."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason}. `nepse-mitra doctor` shows how to set MITRA_NEPSE_CA_FILE")
        self.reason = reason


class NepseFeed:
    """The feed that reads NEPSE's own site."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._clock = clock
        # nepsepy's own async client lets a second call start while one that timed out goes on.
        self._threads = ThreadPoolExecutor(_CLIENTS, thread_name_prefix="nepse")
        self._clients = [_DailyClient(settings, clock) for _ in range(_CLIENTS)]
        self._busy: set[_DailyClient] = set()
        # One request at a time, unless it is slow. A client's first also signs in, with pauses.
        self._turn = Slots(1, _SLOW_SECONDS + 3 * settings.market_pause_seconds)
        self._for_the_board = asyncio.Semaphore(1)
        self._for_the_rest = asyncio.Semaphore(_CLIENTS - 1)
        self._for_files = asyncio.Lock()  # so that slow downloads take one client at most

    async def session(self) -> Session:
        status = await self._ask(replies.MarketOpen, NepseClient.market_status, board=True)
        return status.session()

    async def prices(self, session: Session) -> list[tuple[Security, Quote]]:
        page = replies.Page[replies.TodayPrice]
        rows = await self._all_pages(page, NepseClient.today_price, board=True)
        priced = [(row.security(), quote) for row in rows if (quote := row.quote(session))]
        if not priced and session.state != "pre_open":
            raise FeedError("the day's price list is empty")
        return priced

    async def indices(self, session: Session) -> list[Quote]:
        main = await self._ask(list[replies.IndexNow], NepseClient.nepse_indices, board=True)
        sectors = await self._ask(list[replies.IndexNow], NepseClient.sub_indices, board=True)
        times = [row.generated_time for row in main if row.generated_time]
        if not times:
            raise FeedError("the indices have no date")
        at = min(*times, session.as_of)  # sector rows have no time of their own
        running = session.state != "closed" and nepal_day(at) == nepal_day(session.as_of)
        return [
            Quote(INDICES_BY_ID[row.id].symbol, bar, "nepse", at if running else None)
            for row in (*main, *sectors)
            if row.id in INDICES_BY_ID and (bar := row.bar(nepal_day(at)))
        ]

    async def securities(self) -> list[Security]:
        listings = await self._ask(list[replies.Listing], NepseClient.companies_list, board=True)
        return [listing.security() for listing in listings]

    async def holidays(self, year: int) -> dict[date, str]:
        rows = await self._ask(
            list[replies.Holiday], lambda c: c.holidays(year), may_be_empty=True, board=True
        )
        return {row.holiday_date: row.holiday_description for row in rows}

    async def company(self, security: Security) -> tuple[Profile, Quote | None]:
        if security.nepse_id is None:
            return Profile(), None
        number = security.nepse_id
        info = await self._ask(about.CompanyInfo, lambda c: c.company_info(number))
        text = await self._ask_or(about.CompanyProfile(), lambda c: c.security_profile(number))
        report, filings = None, about.Filings([])
        if security.instrument in ("equity", None):  # for any other, NEPSE gives its issuer's
            filings = await self._ask_or(about.Filings([]), lambda c: c.financial_reports(number))
            report = about.latest_report(filings.root)
        profile = Profile(
            description=text.company_profile or None,
            address=", ".join(filter(None, (text.address_field, text.town))) or None,
            listed_on=info.security.listing_date,
            listed_shares=int(info.stock_listed_shares) if info.stock_listed_shares else None,
            paid_up_capital=info.paid_up_capital,
            par_value=info.security.face_value,
            eps=(report.eps_value or None) if report else None,
            book_value=(report.net_worth_per_share or None) if report else None,
            report=report.name if report else None,
            promoter_percent=info.promoter_percent,
            reports=filings.reports(),
        )
        trade = info.security_daily_trade_dto
        return profile, trade.quote(security.symbol) if trade else None

    async def depth(self, security: Security) -> Depth | None:
        if security.nepse_id is None:
            return None
        book = await self._ask(about.MarketDepth, lambda c: c.market_depth(security.nepse_id))
        return book.depth(self._clock())

    async def disclosures(self) -> list[Disclosure]:
        return (await self._ask(about.Disclosures, NepseClient.disclosures)).disclosures()

    async def attachment(self, path: str) -> bytes:
        async with self._for_files:
            return await self._ask(bytes, partial(nepse_files.download, path=path))

    async def closes(self, day: date) -> dict[str, Bar]:
        call = partial(NepseClient.today_price, business_date=day.isoformat())
        rows = await self._all_pages(replies.Page[replies.TodayPrice], call)
        if any(row.business_date != day for row in rows):
            raise FeedError(f"asked for the prices of {day}, NEPSE sent another day's")
        return {row.symbol: bar for row in rows if (bar := row.bar())}

    async def history(self, of: Security | Index) -> list[Bar]:
        if of.nepse_id is None:
            return []
        if isinstance(of, Index):
            call = partial(NepseClient.index_history, index_id=of.nepse_id)
            bars = [
                row.bar() for row in await self._all_pages(replies.Page[replies.IndexDay], call)
            ]
        else:
            call = partial(NepseClient.security_price_history, security_id=of.nepse_id)
            rows = await self._all_pages(replies.Page[replies.PastPrice], call)
            bars = [bar for row in rows if (bar := row.bar())]
        return sorted({bar.day: bar for bar in bars}.values())

    async def floorsheet_page(self, number: int) -> FloorsheetPage:
        sheet = await self._ask(Floorsheet, lambda c: c.floorsheets(number, _PAGE_SIZE))
        return sheet.page()

    async def brokers(self) -> list[Broker]:
        return (await self._ask(Members, lambda c: c.brokers(size=_PAGE_SIZE))).brokers()

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for client in self._clients:
            client.forget()

    async def _all_pages(
        self, shape: type[replies.Page[Paged]], call: Callable[..., object], *, board: bool = False
    ) -> list[Paged]:
        """One page at a time, since NEPSE loses pages that are asked for together.

        A row that comes twice counts once, so a repeated page cannot stand in for a lost one.
        """
        rows: dict[date | str, Paged] = {}
        pages, promised = 1, 0
        for number in range(1, _MAX_PAGES + 1):
            page = await self._ask(shape, partial(call, page=number, size=_PAGE_SIZE), board=board)
            pages, promised = max(pages, page.total_pages), max(promised, page.total_elements or 0)
            known = len(rows)
            rows |= {row.identity: row for row in page.content}
            if pages > 1 and len(rows) == known:
                raise FeedError(f"page {number} of {pages} is empty or repeats an earlier one")
            if number >= pages:
                break
        else:
            raise FeedError(f"the list has {pages} pages, and at most {_MAX_PAGES} are read")
        if len(rows) < promised:
            raise FeedError(f"only {len(rows)} of {promised} rows arrived")
        return list(rows.values())

    async def _ask_or(self, nothing: Shape, call: Callable[[NepseClient], object]) -> Shape:
        """For a detail whose absence leaves a few figures unknown, and takes nothing else away."""
        try:
            return await self._ask(type(nothing), call, may_be_empty=True)
        except FeedError as error:
            log.warning("a company's details are missing", reason=str(error))
            return nothing

    async def _ask(
        self,
        shape: type[Shape],
        call: Callable[[NepseClient], object],
        *,
        may_be_empty: bool = False,
        board: bool = False,
    ) -> Shape:
        def ask(client: _DailyClient) -> Shape:
            try:
                reply = call(client.current())
                if reply == [] and not may_be_empty:
                    client.forget()  # [] is how NEPSE refuses an outdated signature
                    reply = call(client.current())
                    if reply == []:
                        raise FeedError("NEPSE sent an empty list")
                return TypeAdapter(shape).validate_python(reply)
            except ValidationError as error:
                raise FeedError(f"NEPSE's reply has changed shape: {describe(error)}") from error
            except (NepseError, httpx.HTTPError, OSError, ValueError, LookupError) as error:
                client.forget()
                raise _as_feed_error(error) from error

        def ask_alone(client: _DailyClient) -> Shape:
            with client.in_use:
                return ask(client)

        async with self._for_the_board if board else self._for_the_rest, self._turn.take():
            client = next(client for client in self._clients if client not in self._busy)
            self._busy.add(client)
            try:
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self._threads, ask_alone, client)
            finally:
                self._busy.remove(client)


class _DailyClient:
    """A client keeps the site's signing secrets for life, so each day gets a new one."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._client: NepseClient | None = None
        self._client_day = date.min
        self.in_use = Lock()
        """A call whose asker was cancelled goes on, and the next must wait for it."""

    def current(self) -> NepseClient:
        today = nepal_day(self._clock())
        if self._client is None or self._client_day != today:
            self.forget()
            trust = ssl.create_default_context(cafile=certifi.where())
            if self._settings.nepse_ca_file:
                trust.load_verify_locations(self._settings.nepse_ca_file)
            self._client_day = today
            self._client = NepseClient(
                self._settings.nepse_url,
                nepse_files.FileLimitingTransport(trust, self._settings.limits.file_bytes),
                self._settings.market_pause_seconds,
            )
        return self._client

    def forget(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            client.close()


def _as_feed_error(error: BaseException) -> FeedError:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            text = f"NEPSE's certificate was not accepted ({cause.verify_message})"
            incomplete = cause.verify_code in _ISSUER_NOT_FOUND
            return IncompleteChain(text) if incomplete else CertificateRefused(text)
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.HTTPStatusError):
        return FeedError(f"NEPSE answered HTTP {error.response.status_code}")
    if isinstance(error, ValueError):
        return FeedError("NEPSE's reply is not JSON")
    return FeedError(f"{type(error).__name__}: {error}")


def open_feed(settings: Settings, _rules: Rules, clock: Clock) -> Feed:
    return NepseFeed(settings, clock)
