"""What a company is, and how large."""

import datetime as dt
import textwrap
from collections.abc import Sequence
from decimal import Decimal

from pydantic import Field, computed_field

from market.board import Stamp
from market.figures import Instrument, Security, Status
from market.indices import INDICES
from messaging.replies import Card
from messaging.words import Phrase, Words
from tools.arguments import Symbol, find_security
from tools.context import Public
from tools.dated import footer
from tools.definition import Risk, tool
from tools.families.quotes import status_lines, title
from tools.results import Result

_DESCRIPTION_LENGTH = 800
_SECTOR_KEYS = {index.sector: f"sectors.{index.name}" for index in INDICES.values() if index.sector}


def sector_name(sector: str | None) -> Phrase | str | None:
    return Phrase(_SECTOR_KEYS[sector]) if sector in _SECTOR_KEYS else sector


class CompanyProfile(Result):
    symbol: str
    name: str
    sector: str | None
    instrument: Instrument | None
    listing_status: Status | None
    description: str
    market_cap: Decimal | None
    listed_shares: int | None
    paid_up_capital: Decimal | None
    listed_on: dt.date | None
    address: str | None
    stamp: Stamp | None = Field(exclude=True)

    @computed_field
    def date(self) -> dt.date | None:
        return self.stamp.day if self.stamp else None

    @computed_field
    def unknown(self) -> list[str]:
        """Spelled out, so that the model does not take a gap for a zero."""
        return [name for name, value in self if value is None and name != "stamp"]

    def stamps(self) -> Sequence[Stamp]:
        return (self.stamp,) if self.stamp else ()

    def card(self, words: Words) -> Card:
        lines = [
            self.description,
            *status_lines(words, self.listing_status),
            words("company.sector", sector=sector_name(self.sector)),
            words("company.market_cap", amount=words.large_rupees(self.market_cap)),
            words("company.listed_shares", count=self.listed_shares),
        ]
        return Card(
            title=title(self.symbol, self.name),
            lines=tuple(lines),
            footer=footer(words, self.stamps()),
        )


@tool(Risk.LOW)
async def get_company_profile(context: Public, symbol: Symbol) -> CompanyProfile:
    """What a NEPSE-listed company does: its sector, description, market cap and listed shares.

    Use it when the user asks about the company itself. Do not use it for the price alone, or to
    explain a term. It needs a symbol or a company's name. Figures named in `unknown` are not known;
    say so, and never supply them from memory.
    """
    security = await find_security(context, symbol)
    profile = await context.exchange.profile(security)
    board = context.exchange.last_known
    quote = board.quotes.get(security.symbol)
    market_cap = quote.market_cap if quote else None
    if quote and market_cap is None and profile.listed_shares:
        market_cap = quote.bar.close * profile.listed_shares
    description = profile.description or _from_listing(context.words, security)
    return CompanyProfile(
        symbol=security.symbol,
        name=security.name,
        sector=security.sector,
        instrument=security.instrument,
        listing_status=security.status,
        description=textwrap.shorten(description, _DESCRIPTION_LENGTH, placeholder="…"),
        market_cap=market_cap,
        listed_shares=profile.listed_shares,
        paid_up_capital=profile.paid_up_capital,
        listed_on=profile.listed_on,
        address=profile.address and profile.address[:200],
        stamp=board.stamp(quote, context.now) if quote else None,
    )


def _from_listing(words: Words, security: Security) -> str:
    if security.sector is None or security.instrument is None:
        return words("company.not_yet_listed", name=security.name)
    return words(
        "company.from_listing",
        name=security.name,
        instrument=Phrase(f"instruments.{security.instrument}"),
        sector=sector_name(security.sector),
    )
