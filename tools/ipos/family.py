"""One user's accounts and applications, beside what is known of the issues."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Self

from market.companies import announcements, issues
from market.companies.announcements import Offering
from market.companies.issues import issue_key
from portfolio import ipo_applications, named_accounts
from portfolio.entries import MAIN_ACCOUNT
from portfolio.ipo_applications import Application
from tools.context import Personal, Public
from tools.results import Choices, Refusal

BY_KEY = "#"
"""Before an issue's key, where a company's name could stand."""
AS_TYPED = "="
"""Before a company's name, it says that the user means it, though no source has it."""
_MOST_CHOICES = 6


@dataclass(frozen=True)
class Ipo:
    """A company's IPO, over all of its rounds."""

    company: str
    symbol: str | None = None
    price: Decimal | None = None
    least_units: int | None = None
    closes_on: date | None = None
    opens_on: date | None = None
    """For the public."""
    first_opens_on: date | None = None
    """For anyone, since a quota's round comes before the public's."""

    def opens_after(self, day: date) -> bool:
        """Whether nobody could have applied by that day."""
        return self.first_opens_on is not None and day < self.first_opens_on

    @property
    def key(self) -> str:
        return issue_key(self.company)


async def known_ipos(context: Public) -> dict[str, Ipo]:
    """By key. Each has the terms of its public round, and the last closing day of any round."""
    rounds: dict[str, list[Offering]] = {}
    for offering in await announcements.every_offering(context.database):
        if offering.kind == "ipo":
            rounds.setdefault(issue_key(offering.company), []).append(offering)
    ipos = {}
    for key, same in rounds.items():
        main = max(same, key=lambda one: (one.open_to == "public", one.announced_on))
        closes = max((one.closes_on for one in same if one.closes_on), default=None)
        first = min((one.opens_on for one in same if one.opens_on), default=None)
        terms = (main.company, main.symbol, main.price, main.least_units)
        ipos[key] = Ipo(*terms, closes, main.opens_on, first)
    return ipos


def listings_of(context: Public, ipos: dict[str, Ipo], allotted: Collection[str]) -> dict[str, str]:
    """Symbols by key. `allotted` has the companies' names, of which some are the user's own."""
    board = context.exchange.last_known
    typed = {key: name for name in allotted if (key := issue_key(name)) not in ipos}
    guessed = {k: s for k, name in typed.items() if (s := issues.only_listing_named(board, name))}
    announced = {key: ipo.symbol for key, ipo in ipos.items() if ipo.symbol}
    return guessed | issues.listings(board, announced)


@dataclass(frozen=True)
class Family:
    """All that a checklist is drawn from."""

    accounts: list[str]
    applications: list[Application]
    ipos: dict[str, Ipo]
    listings: dict[str, str]
    today: date

    @classmethod
    async def read(cls, context: Personal) -> Self:
        await context.exchange.board()
        await context.exchange.fetch_announcements("offerings")
        async with context.database.read() as connection:
            accounts = await named_accounts.every_name(connection, context.user)
            applications = await ipo_applications.read(connection, context.user)
        typed = {one.issue: Ipo(one.company, price=one.price) for one in applications}
        known = await known_ipos(context)
        allotted = {one.company for one in applications if one.stage == "allotted"}
        listings = await asyncio.to_thread(listings_of, context, known, allotted)
        return cls(accounts, applications, typed | known, listings, context.today)

    @property
    def listed_accounts(self) -> list[str]:
        return self.accounts or [MAIN_ACCOUNT]

    def of(self, ipo: Ipo) -> dict[str, Application]:
        """By account."""
        key = ipo.key
        return {one.account: one for one in self.applications if one.issue == key}

    def is_open(self, ipo: Ipo) -> bool:
        """Or still to open."""
        return ipo.closes_on is not None and ipo.closes_on >= self.today

    def current(self) -> list[Ipo]:
        """Those that wait for a result or a listing, and then those that have not closed."""
        waiting = [a.issue for a in self.applications if a.stage in ("applied", "allotted")]
        coming = [key for key, ipo in self.ipos.items() if self.is_open(ipo)]
        return [self.ipos[key] for key in dict.fromkeys(waiting + coming)]

    def find(self, asked: str | None, as_typed_label: str = "") -> Ipo:
        """A current IPO wins over an old one. With a label, an unknown name may be confirmed."""
        if asked and asked.startswith(BY_KEY):
            if asked[1:] not in self.ipos:
                raise Refusal("ipo_gone")
            return self.ipos[asked[1:]]
        if asked and asked.startswith(AS_TYPED) and issues.name_words(asked[1:]):
            return self.ipos.get(issue_key(asked[1:])) or Ipo(asked[1:].strip())
        found = current = self.current()
        if asked:
            if exact := self.ipos.get(issue_key(asked)):
                return exact
            named = [i for i in self.ipos.values() if issues.is_named(asked, i.company, i.symbol)]
            found = [ipo for ipo in named if ipo in current] or named
        if len(found) == 1:
            return found[0]
        options = {ipo.company: BY_KEY + ipo.key for ipo in (found or current)[:_MOST_CHOICES]}
        if asked and not found:
            options |= {as_typed_label: AS_TYPED + asked[:79]} if as_typed_label else {}
            choices = Choices(options, argument="company") if options else None
            raise Refusal("unknown_ipo", choices, asked=asked)
        if not options:
            raise Refusal("no_current_ipo")
        raise Refusal("which_ipo", Choices(options, argument="company"), companies=[*options])
