"""Disclosures, dividends and share offerings."""

import datetime as dt
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, computed_field

from market import costs, facts
from market.board import Stamp
from market.calendar import Calendar
from market.companies import announcements, disclosure_search, issues, profiles
from market.companies.announcements import Dividend, Offering
from market.symbols.names import Unknown
from market.sync import sources
from market.values import Disclosure, Security
from messaging.replies import Button, Card
from messaging.words import Phrase, Words
from tools.arguments import ONE_LINE, Page, Symbol, find_security
from tools.buttons import command_button
from tools.context import Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.market.companies.attachments import (
    FileId,
    SentAttachment,
    file_button,
    file_id,
    send_attachment,
)
from tools.guide.buttons import article_button
from tools.ipos.checklist import checklist_button
from tools.results import PublicRefusal, Result

_SHOWN = 8
_SEARCHED_FOR_A_FILE = 100
_ARTICLES = {"offerings": "apply_ipo", "dividends": "book_close"}

SearchWords = Annotated[
    str,
    Field(
        min_length=1,
        max_length=80,
        pattern=ONE_LINE,
        description="To search disclosures, in either script: AGM, lock-in, merger, हकप्रद",
    ),
]


class DividendRow(BaseModel):
    """One announced dividend."""

    symbol: str
    fiscal_year: str
    bonus_percent: Annotated[Decimal | None, facts.percent("bonus")]
    cash_percent: Annotated[Decimal | None, facts.percent("cash")]
    book_close: Annotated[dt.date | None, facts.day("book_close")]
    last_day_to_buy: Annotated[dt.date | None, facts.day("last_day_to_buy")]
    total_percent: Annotated[Decimal | None, facts.percent("dividend")] = None
    cash_per_unit: Annotated[Decimal | None, facts.money("dividend")] = None
    """In rupees, before tax."""

    @classmethod
    def of(cls, dividend: Dividend, calendar: Calendar, par: Decimal | None = None) -> Self:
        closes = dividend.book_close
        known = closes and calendar.knows_holidays_of(closes)
        last_day = calendar.previous_trading_day(closes) if closes and known else None
        declared = (dividend.bonus_percent, dividend.cash_percent) != (None, None)
        worked_out = {
            "last_day_to_buy": last_day,
            "total_percent": dividend.total_percent if declared else None,
            "cash_per_unit": dividend.cash_per_unit(par) if par else None,
        }
        return cls.model_validate(vars(dividend) | worked_out)

    def summary(self, words: Words) -> str:
        parts = [
            words(f"dividend.{name}", percent=words.units(percent))
            for name, percent in (("bonus", self.bonus_percent), ("cash", self.cash_percent))
            if percent
        ]
        return f"{self.fiscal_year[:5]}{self.fiscal_year[-2:]}: {words.show(parts)}"


async def par_of(context: Public, symbol: str) -> Decimal:
    """The exchange's own figure if it has been fetched, or else the usual one for its kind."""
    board = context.exchange.last_known
    security, quote = board.securities.get(symbol), board.quotes.get(symbol)
    kind = costs.instrument_at(
        quote.bar.close if quote else None, security.instrument if security else None
    )
    fetched = (await profiles.read(context.database, symbol)).par_value
    return fetched or context.exchange.rules.par_of(symbol, kind)


class OfferingRow(BaseModel):
    """One issue of shares or units, and who may apply for it."""

    company: str
    kind: str
    who_may_apply: str
    units: Annotated[int | None, facts.units("quantity")]
    opens_on: Annotated[dt.date | None, facts.day()]
    closes_on: Annotated[dt.date | None, facts.day()]
    dates_in_both_calendars: str
    symbol: str | None = None
    price: Annotated[Decimal | None, facts.money("price")] = None
    least_units: Annotated[int | None, facts.units("quantity")] = None
    manager: str | None = None
    listed_on: Annotated[dt.date | None, facts.day()] = None
    has_closed: bool = False

    @classmethod
    def of(cls, offering: Offering, words: Words, today: dt.date = dt.date.min) -> Self:
        dates = words("offering.dates", opens=offering.opens_on, closes=offering.closes_on)
        who = words(f"applicants.{offering.open_to}")
        closed = offering.closes_on is not None and offering.closes_on < today
        said = {"who_may_apply": who, "dates_in_both_calendars": dates, "has_closed": closed}
        return cls.model_validate(vars(offering) | said)


class DisclosureRow(BaseModel):
    """One disclosure. Its words are the company's, and are marked as untrusted."""

    symbol: str | None
    date: dt.date | None
    untrusted_headline: str
    untrusted_text: str
    files: list[str] = Field([])
    """The ids of its attachments."""

    @classmethod
    def of(cls, disclosure: Disclosure) -> Self:
        return cls(
            symbol=disclosure.symbol,
            date=disclosure.day,
            untrusted_headline=disclosure.headline,
            untrusted_text=disclosure.body[:300],
            files=[file_id(disclosure.id, n + 1) for n in range(len(disclosure.files))],
        )


class Announcements(Result):
    """Dividends, offerings or disclosures, and how recent the list is."""

    kind: Literal["disclosures", "dividends", "offerings"]
    known_up_to: dt.date
    stale: bool
    warnings: list[str]
    announcements: Sequence[DividendRow | OfferingRow | DisclosureRow]
    has_next_page: bool = False
    stamp: Stamp | None = Field(exclude=True)
    by_name: bool = Field(False, exclude=True)
    """The issues were found by their name alone, and none is open or coming."""

    @computed_field
    def count(self) -> int | None:
        """Of those listed. An empty list from stale data does not show that there are none."""
        return None if self.stale and not self.announcements else len(self.announcements)

    def stamps(self) -> Sequence[Stamp]:
        return (self.stamp,) if self.stamp else ()

    def card(self, words: Words) -> Card:
        marks = {row.files[0]: f" 📎{number}" for number, row in self._with_files()}
        lines = [line for row in self.announcements for line in ("", *_lines(row, words, marks))]
        none = words("announcements.none", day=self.known_up_to)
        return Card(
            title=words("ipos.by_that_name" if self.by_name else f"announcements.{self.kind}"),
            lines=(*(lines or [none]), *self.warnings),
            footer=footer(words, self.stamps()),
        )

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        article = _ARTICLES.get(self.kind)
        guide = [article_button(words, article)] if article else []
        rows = (row for row in self.announcements if isinstance(row, OfferingRow))
        ipos = {row.company: row for row in rows if row.kind == "ipo" and not row.listed_on}
        checklists = [checklist_button(words, company) for company in ipos][:_SHOWN]
        files = (
            file_button(f"{number} {row.symbol or 'NEPSE'}", row.files[0])
            for number, row in self._with_files()
        )
        return (*files, *checklists, *guide, command_button(words, "sources"))

    def _with_files(self) -> Iterator[tuple[int, DisclosureRow]]:
        """Numbered, so that a reader can match each with its button."""
        rows = (row for row in self.announcements if isinstance(row, DisclosureRow) and row.files)
        return enumerate(rows, start=1)


def _lines(
    row: DividendRow | OfferingRow | DisclosureRow, words: Words, marks: Mapping[str, str]
) -> Iterator[str]:
    match row:
        case DividendRow():
            yield f"{row.symbol} {row.summary(words)}"
            yield words("dividend.book_close", day=row.book_close)
            if row.last_day_to_buy:
                yield words("dividend.last_day", day=row.last_day_to_buy)
        case OfferingRow():
            yield words(
                "offering.heading", company=row.company, kind=Phrase(f"offering.{row.kind}")
            )
            yield words("offering.who", who=row.who_may_apply, units=row.units)
            if row.opens_on or row.closes_on:
                yield row.dates_in_both_calendars
            for term in ("has_closed", "price", "least_units", "manager", "symbol", "listed_on"):
                if value := getattr(row, term):
                    yield words(f"issue_terms.{term}", value=value)
            if (price := row.price) and (units := row.least_units) and not row.has_closed:
                amount = units * price
                yield words("issue_terms.least_amount", units=units, price=price, amount=amount)
        case DisclosureRow():
            mark = marks[row.files[0]] if row.files else ""
            yield f"{words.show(row.date)}: {row.untrusted_headline}{mark}"
            if row.untrusted_text:
                yield textwrap.shorten(row.untrusted_text, 160, placeholder="…")


async def _offerings(
    context: Public, coming: list[Offering], asked: str | None
) -> tuple[list[Offering], list[str]]:
    """With what to warn of. A closed issue is shown only by name, and if no current one has it."""
    if asked is None:
        return coming, []
    if named := [o for o in coming if issues.is_named(asked, o.company, o.symbol)]:
        return named, []
    every = await announcements.every_offering(context.database)
    if named := [o for o in every if issues.is_named(asked, o.company, o.symbol)]:
        return sorted(named, key=lambda o: o.opens_on or dt.date.max, reverse=True)[:_SHOWN], []
    return coming, [context.words("ipos.none_named", asked=asked)]


async def _last_listed_opening(context: Public) -> dt.date | None:
    """How far the issue lists reach, for a store that has no notices."""
    days = (offering.opens_on for offering in await announcements.every_offering(context.database))
    return max((day for day in days if day and day <= context.today), default=None)


async def _disclosures(
    context: Public, security: Security | None, words: str | None, count: int
) -> list[Disclosure]:
    database, symbol = context.database, security.symbol if security else None
    if words is None:
        news = await announcements.disclosures(database, symbol, count)
        return await announcements.with_files(database, news)
    search = disclosure_search.Search(words)
    if search.is_empty:
        raise PublicRefusal("nothing_to_search_for", asked=words)
    news = await disclosure_search.find(database, search, symbol, count)
    if not (news or security or disclosure_search.split_off_topics(words)[0]):
        match context.exchange.last_known.names.find(words):
            case Unknown(nearest) if nearest:  # a mistyped symbol is likelier than a rare word
                await find_security(context, words)
    return await announcements.with_files(database, news)


async def _newest_file(context: Public, security: Security | None, words: str | None) -> str:
    news = await _disclosures(context, security, words, _SEARCHED_FOR_A_FILE)
    newest = next((disclosure for disclosure in news if disclosure.files), None)
    if newest is None:
        raise PublicRefusal("no_such_attachment")
    return file_id(newest.id, 1)


async def _search_note(context: Public, words: str) -> str:
    """NEPSE lists only its latest disclosures, so the store begins when the bot did."""
    since = await announcements.first_disclosure_day(context.database)
    return context.words("announcements.searched", asked=words, day=since or context.today)


@tool(Risk.LOW)
async def get_announcements(
    context: Public,
    kind: Literal["disclosures", "dividends", "offerings"],
    symbol: Symbol | None = None,
    page: Page = 1,
    words: SearchWords | None = None,
    send_file: FileId | None = None,
) -> Announcements | SentAttachment:
    """Disclosures, dividends with their book close, or open and coming IPO and rights issues.

    Use it for news, "when is the book close", the last day to buy for a dividend, and which IPOs
    are open. Do not use it for prices, or for whether someone was allotted shares. It needs the
    kind; with a symbol it gives that company's. Always say who may apply to an offering, as most
    are reserved. If the result is stale, an empty list does not mean that there are none. It can
    search disclosures by `words`, and send the user a notice's file, which you cannot read.
    """
    if kind != "disclosures" and (words or send_file):
        raise PublicRefusal("bad_arguments", problem="words and send_file are for disclosures")
    security = await find_security(context, symbol) if symbol and kind != "offerings" else None
    calendar, database = (await context.exchange.board()).calendar, context.database
    await context.exchange.fetch_announcements(kind)
    if send_file:
        file = await _newest_file(context, security, words) if send_file == "newest" else send_file
        return await send_attachment(context, file)
    stamp, health = await context.exchange.stamp_of(kind), await sources.health_of(database, kind)
    known_up_to = stamp.day if stamp else None
    if known_up_to is None and kind == "offerings":
        known_up_to = await _last_listed_opening(context)
    if known_up_to is None:
        raise PublicRefusal("source_failed" if health.error else "no_announcement_data")
    rows: Sequence[DividendRow | OfferingRow | DisclosureRow]
    warnings: list[str] = []
    by_name = False
    if kind == "offerings":
        coming = await announcements.coming_offerings(database, context.today)
        offerings, warnings = await _offerings(context, coming, symbol)
        by_name = any(offering not in coming for offering in offerings)
        rows = [OfferingRow.of(offering, context.words, context.today) for offering in offerings]
    elif kind == "dividends":
        dividends = (
            await announcements.dividends_of(database, security.symbol)
            if security
            else await announcements.coming_dividends(database, context.today)
        )
        if listed := context.exchange.last_known.securities:
            dividends = [dividend for dividend in dividends if dividend.symbol in listed]
        pars = {s: await par_of(context, s) for s in {dividend.symbol for dividend in dividends}}
        rows = [DividendRow.of(dividend, calendar, pars[dividend.symbol]) for dividend in dividends]
    else:
        news = await _disclosures(context, security, words, page * _SHOWN + 1)
        rows = [DisclosureRow.of(disclosure) for disclosure in news]
        warnings = [await _search_note(context, words)] if words else []
    # All that is still to come fits one page, so that no open issue or book close is overlooked.
    size = _SHOWN if security or kind == "disclosures" else max(len(rows), 1)
    shown = rows[(page - 1) * size : page * size]
    if page > 1 and not shown:
        raise PublicRefusal("no_such_page", page=page)
    return Announcements(
        kind=kind,
        known_up_to=known_up_to,
        stale=stamp is None or stamp.stale,
        warnings=[*warnings, context.words("announcements.failing")] if health.error else warnings,
        announcements=shown,
        has_next_page=len(rows) > page * size,
        stamp=stamp,
        by_name=by_name,
    )
