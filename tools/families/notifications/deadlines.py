"""What the user must do soon, and marking it as done."""

import datetime as dt
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Annotated, Final, Self

from pydantic import Field
from sqlalchemy import select

from market.companies import announcements, profiles
from market.companies.announcements import Dividend, Offering
from market.values import Security
from messaging.replies import Button, Card, plain
from messaging.words import Phrase, Words
from portfolio import deadlines
from portfolio.books import Book
from portfolio.deadlines import Deadline, Rights
from store.database import Transaction
from store.tables import reminders
from store.upsert import insert_missing
from tools.accounts import books_of
from tools.context import Personal, Public
from tools.definition import Risk, tool
from tools.guide.buttons import article_button
from tools.ipos.checklist import checklist_button
from tools.ipos.reminders import is_of_an_ipo, naming_who_has_not_applied
from tools.results import Plan, Refusal, Result
from users import preferences

_LISTED_WITHIN = dt.timedelta(days=30)
_ANNOUNCED: Final = ("dividends", "offerings")
_ARTICLES: dict[deadlines.Kind, str] = {
    "edis": "edis",
    "to_pay": "settlement",
    "to_receive": "settlement",
    "book_close": "book_close",
    "rights": "rights",
    "rights_unknown": "rights",
    "ipo": "apply_ipo",
    "demat": "renewal",
    "long_term": "gains_tax",
}
"""The guide's article for each kind of deadline."""


@dataclass(frozen=True)
class Announced:
    """The announcements that deadlines come from, which are the same for every user."""

    dividends: list[Dividend]
    offerings: list[Offering]
    rights: list[Rights]

    @classmethod
    async def read(cls, context: Public) -> Self:
        database, names = context.database, context.exchange.last_known.names
        coming, rights = await announcements.coming_offerings(database, context.today), []
        for offering in coming:
            if offering.kind == "rights" and isinstance(
                of := names.find(offering.company), Security
            ):
                listed = (await profiles.read(database, of.symbol)).listed_shares
                ratio = deadlines.rights_ratio(offering.notice, offering.units, listed)
                rights.append(Rights(offering, of.symbol, ratio))
        return cls(await announcements.coming_dividends(database, context.today), coming, rights)


async def reminded(context: Personal) -> set[str]:
    query = select(reminders.c.key).where(reminders.c.user_id == context.user)
    return {key for (key,) in await context.database.rows(query)}


async def remember(tx: Transaction, user: str, key: str, due: dt.date) -> bool:
    """False if it was there already. A deadline's bare key means that it is done."""
    return await insert_missing(tx, reminders, [{"user_id": user, "key": key, "due": due}]) == 1


async def outstanding(context: Personal, announced: Announced) -> list[Deadline]:
    """Soonest first."""
    return await outstanding_in(context, await books_of(context, None), announced)


async def outstanding_in(
    context: Personal, books: Sequence[Book], announced: Announced
) -> list[Deadline]:
    """The same, for a caller that has worked out the user's books already."""
    calendar, today = context.exchange.last_known.calendar, context.today
    async with context.database.read() as connection:
        kinds: Collection[str] = (await preferences.read(connection, context.user)).ipo_kinds
    found = [
        *(d for book in books for d in deadlines.of_trades(book, calendar, today)),
        *(d for one in announced.dividends for d in deadlines.of_dividend(one, books, calendar)),
        *(d for one in announced.rights for d in deadlines.of_rights(one, books)),
        *(d for one in announced.offerings for d in deadlines.of_ipo(one, kinds)),
        *(d for book in books for d in deadlines.of_lots(book, calendar, today)),
        *([deadlines.of_demat(today)] if books else []),
    ]
    done = await reminded(context)
    ahead = [d for d in found if d.due >= today and d.key not in done]
    ahead = await naming_who_has_not_applied(context, ahead)
    return sorted(ahead, key=lambda deadline: (bool(deadline.stages), deadline.due))


def lines_of(words: Words, deadline: Deadline) -> list[str]:
    details = dict(deadline.details)
    if "who" in details:
        details["who"] = Phrase(f"applicants.{details['who']}")
    if "offer" in details:
        details["offer"] = Phrase(f"offering.{details['offer']}")
    lines = words(f"deadlines.{deadline.wording or deadline.kind}", **details).splitlines()
    if waiting := details.get("not_applied"):
        lines.append(words("ipos.not_applied", accounts=waiting))
    return lines


def card_of(words: Words, title: str, listed: Sequence[Deadline]) -> Card:
    done = (
        Button.running(words(f"deadlines.{d.kind}_done", **d.details), f"done {d.key}")
        for d in listed
        if d.can_be_done
    )
    companies = dict.fromkeys(str(d.details["company"]) for d in listed if is_of_an_ipo(d))
    checklists = (checklist_button(words, company) for company in companies)
    explained_by = dict.fromkeys(_ARTICLES[deadline.kind] for deadline in listed)
    return Card(
        title=title,
        lines=tuple(line for deadline in listed for line in ("", *lines_of(words, deadline))),
        buttons=(*done, *checklists, *(article_button(words, article) for article in explained_by)),
    )


class Coming(Result):
    """The user's coming deadlines."""

    count: int
    listed: list[Deadline] = Field(exclude=True)
    unsure: dict[str, dt.date | None] = Field(exclude=True)
    """The announcements that are stale, with the day up to which they are known."""

    def card(self, words: Words) -> Card:
        card = plain(words("deadlines.none"))
        if self.listed:
            card = card_of(words, words("deadlines.title"), self.listed)
        gaps = (words(f"deadlines.stale_{kind}", day=day) for kind, day in self.unsure.items())
        return card.model_copy(update={"footer": tuple(gaps)})


@tool(Risk.MEDIUM, offered=False)
async def get_deadlines(context: Personal) -> Coming:
    """The user's deadlines in the next 30 days."""
    await context.exchange.board()
    await context.exchange.fetch_announcements(*_ANNOUNCED)
    found = await outstanding(context, await Announced.read(context))
    horizon = context.today + _LISTED_WITHIN
    soon = [d for d in found if d.due <= horizon or d.kind in ("rights", "rights_unknown")]
    stamps = {kind: await context.exchange.stamp_of(kind) for kind in _ANNOUNCED}
    unsure = {kind: s.day if s else None for kind, s in stamps.items() if s is None or s.stale}
    return Coming(count=len(soon), listed=soon, unsure=unsure)


class Marked(Result):
    """Confirms that deadlines were marked as done."""

    marked: list[str]

    def card(self, words: Words) -> Card:
        return Card(lines=(*self.marked, words("deadlines.no_more")))


@tool(Risk.HIGH, offered=False)
async def mark_done(context: Personal, which: Annotated[str, Field(max_length=40)] = "") -> Plan:
    """Ends the reminders for the deadline with that key, or for the steps after a symbol's sale.

    With neither, it does so for every sale.
    """
    waiting = [d for d in await outstanding(context, Announced([], [], [])) if d.can_be_done]
    chosen = [d for d in waiting if _is_named(d, which)]
    if not chosen:
        sales = any(deadline.kind == "edis" for deadline in waiting)
        raise Refusal("mark_which" if sales else "nothing_to_mark")

    async def apply(tx: Transaction) -> Marked:
        for deadline in chosen:
            await remember(tx, context.user, deadline.key, deadline.due)
        return Marked(
            marked=[context.words(f"deadlines.{d.kind}_done", **d.details) for d in chosen]
        )

    return Plan({"which": which}, Card(), apply)


def _is_named(deadline: Deadline, which: str) -> bool:
    """Whether `which` means this deadline. Symbols must name all that were sold on its day."""
    if deadline.kind == "edis" and which.upper() in ("", "EDIS"):
        return True
    return deadline.key == which or deadline.details.get("symbols") == sorted(which.upper().split())
