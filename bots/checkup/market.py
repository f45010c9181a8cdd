"""Checks each market source's handshake, shape and age, with the bot's own readers.

Nothing that is fetched is stored.
"""

from collections.abc import Awaitable, Callable
from datetime import date, timedelta
from functools import partial
from urllib.parse import urlsplit

from bots.checkup import company_data, floorsheet, funds, stored_market
from bots.checkup.findings import Finding, Findings, failure, note, ok, warning
from config.clock import NEPAL, Clock, nepal_day
from config.settings import Settings
from market.board import LIVE_FOR
from market.calendar import Calendar
from market.datasets import notices
from market.datasets.download import (
    COMING_OFFERINGS,
    DIVIDENDS,
    PAST_OFFERINGS,
    SECURITIES,
    OpenData,
)
from market.datasets.prices import read_prices
from market.datasets.reading import BadShape, Tally, json_rows
from market.feeds.nepse import CertificateRefused, IncompleteChain, NepseFeed
from market.feeds.nepse_replies import Listing
from market.feeds.protocol import FeedError
from market.rules import load_rules
from market.symbols.indices import INDICES
from market.values import Quote, Security, Session

_SAMPLE = "NABIL"
_USUAL_LAG = 2
"""In trading days. The data sets run about a day late, and a closure may be on no list yet."""

_CHANGED = "If it lasts, the source has changed: upgrade nepse-mitra, or report this line."
_NOTICES = {
    DIVIDENDS: notices.read_dividends,
    COMING_OFFERINGS: notices.read_offerings,
    PAST_OFFERINGS: notices.read_offerings,
}


def checks(settings: Settings, clock: Clock) -> dict[str, Findings]:
    if settings.market == "demo":
        return {"Market": _demo()}
    if settings.market != "live":
        return {"Market": stored_market.check(settings, clock)}
    sources = _Sources(settings, clock)
    return {"NEPSE": sources.nepse(), "Open data sets": sources.open_data()}


async def _demo() -> Findings:
    yield note("MITRA_MARKET is demo, so every figure is made up and no source is asked.")


def _completing_the_chain(error: IncompleteChain, url: str) -> list[Finding]:
    """Tells the operator how to fetch the missing certificate, with a finding for each command."""
    address = urlsplit(url)
    server = f"{address.hostname}:{address.port or 443}"
    commands = (
        f"openssl s_client -connect {server} </dev/null >site.pem",
        "openssl x509 -in site.pem -noout -ext authorityInfoAccess >issuer.txt",
        """curl -fsSL -o issuer.der "$(sed -n 's/.*CA Issuers - URI://p' issuer.txt | head -1)\"""",
        "openssl x509 -inform DER -in issuer.der -out nepse-ca.pem",
        "openssl verify -untrusted nepse-ca.pem site.pem",
    )
    mend = (
        "NEPSE is probably not sending its issuer's certificate. Run the five commands below in a "
        "folder that you will keep. Only if the last prints `site.pem: OK`, set "
        "MITRA_NEPSE_CA_FILE to the full path of nepse-ca.pem, run doctor again, and restart the "
        "bot. If it does not, something on this network may be intercepting HTTPS."
    )
    return [failure(f"The handshake failed: {error.reason}.", mend), *map(note, commands)]


class _Sources:
    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._holidays: dict[date, str] = {}
        self._sample = Security(_SAMPLE, _SAMPLE)

    async def nepse(self) -> Findings:
        feed = NepseFeed(self._settings, self._clock)
        try:
            session = await feed.session()
            state, as_of = session.state.replace("_", "-"), session.as_of.astimezone(NEPAL)
            yield ok(f"The handshake works. The market was {state} at {as_of:%Y-%m-%d %H:%M}.")
            if session.state == "open" and self._clock() - session.as_of > LIVE_FOR:
                yield failure(
                    "NEPSE says that it is open, but its figures have stopped.",
                    "Check this machine's clock. If it is right, wait for NEPSE.",
                )
            for name, read in self._readings(feed, session).items():
                yield await self._try(name, read, _CHANGED)
        except IncompleteChain as error:
            for finding in _completing_the_chain(error, self._settings.nepse_url):
                yield finding
        except CertificateRefused as error:
            yield failure(
                f"The handshake failed: {error}",
                "Check this machine's clock, MITRA_NEPSE_URL, and that nothing on the network "
                "intercepts HTTPS. If all is right, only NEPSE can mend its certificate.",
            )
        except FeedError as error:
            yield failure(
                f"The handshake failed: {error}",
                "Check this machine's network and clock, and that it can open "
                f"{self._settings.nepse_url} (MITRA_NEPSE_URL). {_CHANGED}",
            )
        finally:
            await feed.close()

    def _readings(
        self, feed: NepseFeed, session: Session
    ) -> dict[str, Callable[[], Awaitable[Finding]]]:
        """In order: ages need the holidays, and the sample's id comes with the list."""

        async def holidays() -> Finding:
            self._holidays = await feed.holidays(nepal_day(self._clock()).year)
            return (ok if self._holidays else note)(f"Holidays this year: {len(self._holidays)}.")

        async def securities() -> Finding:
            listed = await feed.securities()
            self._sample = next((s for s in listed if s.symbol == _SAMPLE), listed[0])
            return ok(f"Listed securities: {len(listed)}.")

        async def prices() -> Finding:
            return self._board_age("Prices", [quote for _, quote in await feed.prices(session)])

        async def indices() -> Finding:
            return self._board_age("Indices", await feed.indices(session))

        async def company() -> Finding:
            if self._sample.nepse_id is None:
                return note("Without the list, no company's details can be asked for.")
            profile, _ = await feed.company(self._sample)
            if session.state == "open":
                await feed.depth(self._sample)
            days = len(await feed.history(self._sample)), len(await feed.history(INDICES["nepse"]))
            text = f"{self._sample.symbol}'s report: {profile.report or 'none'}. Days of history: "
            text += f"{days[0]}, and {days[1]} for the index."
            return ok(text) if profile.report and all(days) else warning(text, _CHANGED)

        async def disclosures() -> Finding:
            return ok(f"Announcements: {len(await feed.disclosures())}.")

        return {
            "Holidays": holidays,
            "The list of securities": securities,
            "Prices": prices,
            "Indices": indices,
            "A company's details": company,
            "Announcements": disclosures,
            "The floorsheet": partial(floorsheet.of_the_feed, feed, session),
        }

    def _board_age(self, name: str, quotes: list[Quote]) -> Finding:
        if not quotes:
            return note(f"{name}: none yet in this session.")
        day = max(quote.bar.day for quote in quotes)
        behind = self._days_behind(day)
        if not behind:
            return ok(f"{name}: {len(quotes)}, of {day}.")
        return (failure if behind > _USUAL_LAG else warning)(
            f"{name} are of {day}. Trading days since: {behind}.",
            "Check this machine's clock, and that MITRA_NEPSE_URL is no stale mirror. If the "
            "exchange was shut on those days, add them as holidays: see docs/market-data.md.",
        )

    async def open_data(self) -> Findings:
        source = OpenData(self._settings)
        mend = "Check this machine's network, and {} if you set it. " + _CHANGED
        try:
            read = partial(self._past_prices, source)
            yield await self._try(f"{_SAMPLE}.csv", read, mend.format("MITRA_PRICES_URL"))
            for path in _NOTICES:
                notice = partial(self._notices, source, path)
                yield await self._try(path, notice, mend.format("MITRA_NOTICES_URL"))
            listed = partial(self._company_list, source)
            yield await self._try(SECURITIES, listed, mend.format("MITRA_NOTICES_URL"))
            for path, check in company_data.CHECKS.items():
                file = partial(check, source, nepal_day(self._clock()))
                yield await self._try(path, file, mend.format("MITRA_NOTICES_URL"))
            for name, navs, setting in funds.readings(source, nepal_day(self._clock())):
                yield await self._try(name, navs, mend.format(setting))
            calendar = Calendar(load_rules(self._settings.home), self._holidays)
            async for finding in floorsheet.of_the_archive(self._settings, calendar, self._clock):
                yield finding
        finally:
            await source.close()

    async def _past_prices(self, source: OpenData) -> Finding:
        content = await source.prices(_SAMPLE)
        bars = read_prices(content, nepal_day(self._clock()), Tally()) if content else []
        if not bars:
            raise FeedError("it is missing or empty")
        return self._file_age(f"{_SAMPLE}.csv", len(bars), bars[-1].day)

    @staticmethod
    async def _company_list(source: OpenData) -> Finding:
        listings = json_rows(await source.notices(SECURITIES), Listing)
        if not listings:
            raise FeedError("it is empty")
        return ok(f"{SECURITIES} is readable. Rows: {len(listings)}.")

    async def _notices(self, source: OpenData, path: str) -> Finding:
        content = await source.notices(path)
        rows = _NOTICES[path](content, Tally())
        day = notices.gathered_on(content)
        if path == DIVIDENDS and not rows and (day is None or self._days_behind(day) <= _USUAL_LAG):
            return warning(f"{path} holds no dividends.", _CHANGED)
        if day is None or path == PAST_OFFERINGS:  # an archive, which may rightly be old
            return ok(f"{path} is readable. Rows: {len(rows)}.")
        return self._file_age(path, len(rows), day)

    def _file_age(self, name: str, rows: int, day: date) -> Finding:
        if self._days_behind(day) <= _USUAL_LAG:
            return ok(f"{name} is readable, and reaches {day}. Rows: {rows}.")
        return warning(
            f"{name} has nothing newer than {day}.",
            "Wait for its publisher, or name a fresher copy in MITRA_PRICES_URL or "
            "MITRA_NOTICES_URL. Meanwhile answers show its date.",
        )

    def _days_behind(self, day: date) -> int:
        calendar = Calendar(load_rules(self._settings.home), self._holidays)
        latest = calendar.latest_session(self._clock() - LIVE_FOR)
        return len(calendar.trading_days(day + timedelta(days=1), latest))

    @staticmethod
    async def _try(name: str, read: Callable[[], Awaitable[Finding]], mend: str) -> Finding:
        try:
            return await read()
        except FeedError as error:
            return failure(f"{name}: {error}", mend)
        except BadShape as error:
            return failure(f"{name} has changed shape: {error}", _CHANGED)
