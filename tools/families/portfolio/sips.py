"""The user's SIPs: starting, listing and stopping them."""

import datetime as dt
from dataclasses import replace
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy.ext.asyncio import AsyncConnection

from market import facts
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio import sips
from portfolio.sips import CalendarName, Sip
from store.database import Transaction
from tools.accounts import accounts_meant, choose_account, new_account_lines
from tools.arguments import Account, Amount, Symbol
from tools.buttons import command_button
from tools.context import Personal
from tools.definition import Risk, tool
from tools.guide.buttons import article_button
from tools.open_ended import find_open_ended
from tools.results import Choices, Json, Plan, PublicRefusal, Refusal, Result

DayOfMonth = Annotated[int, Field(ge=1, le=32, description="Of a SIP's monthly instalment")]

_LEAST_AMOUNT, _MOST_AMOUNT = 100, 10**7
_LAST_GREGORIAN_DAY = 31
_SAME_INSTALMENT = dt.timedelta(days=14)
"""Two instalments are a month apart, so one this near another is the same one again."""
_RECORD_BUTTONS = 4


def terms_line(words: Words, sip: Sip) -> str:
    return words(f"sip.{sip.calendar}", amount=sip.amount, day=sip.day_of_month)


def record_button(words: Words, sip: Sip, due: dt.date) -> Button:
    return Button.running(words("sip.record", symbol=sip.symbol), f"sip paid {due} #{sip.code}")


class SipRow(BaseModel):
    """One monthly instalment, and when it next falls due."""

    symbol: str
    account: str
    amount: Annotated[Decimal, facts.money("invested")]
    day_of_month: Annotated[int, facts.number()]
    calendar: CalendarName
    next_due: dt.date
    unrecorded_since: dt.date | None = None
    """The day of the last instalment that fell due, if it is not in the ledger."""
    sip: Sip = Field(exclude=True)

    @classmethod
    def of(cls, sip: Sip, unrecorded_since: dt.date | None = None) -> "SipRow":
        return cls(**vars(sip), unrecorded_since=unrecorded_since, sip=sip)

    def lines(self, words: Words) -> list[str]:
        missed = self.unrecorded_since
        return [
            f"{self.symbol} [{self.account}]",
            terms_line(words, self.sip),
            words("sip.next", day=self.next_due),
            *([words("sip.unrecorded", day=missed)] if missed else []),
        ]


class Sips(Result):
    """The user's SIPs, the soonest first."""

    sips: list[SipRow]
    monthly_total: Annotated[Decimal, facts.money("invested")]

    def card(self, words: Words) -> Card:
        if not self.sips:
            return Card(lines=(words("sip.none"), *words("usage.sip").splitlines()))
        rows = (line for row in self.sips for line in ("", *row.lines(words)))
        total = words("sip.total", amount=self.monthly_total)
        return Card(title=words("sip.title"), lines=(total, *rows))

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        waiting = [
            record_button(words, row.sip, row.unrecorded_since)
            for row in self.sips
            if row.unrecorded_since
        ]
        return (*waiting[:_RECORD_BUTTONS], article_button(words, "sip"))


async def is_recorded(connection: AsyncConnection, user: str, sip: Sip, due: dt.date) -> bool:
    days = await sips.recorded_days(connection, user, sip)
    return any(abs(day - due) < _SAME_INSTALMENT for day in days)


@tool(Risk.MEDIUM, offered=False, noted=True)
async def list_sips(context: Personal) -> Sips:
    """The user's SIPs, with each one's next instalment."""
    rows = []
    async with context.database.read() as connection:
        for sip in await sips.of_user(connection, context.user):
            due = sip.last_due
            done = due is None or await is_recorded(connection, context.user, sip, due)
            rows.append(SipRow.of(sip, None if done else due))
    return Sips(sips=rows, monthly_total=sum((row.amount for row in rows), Decimal(0)))


class SipSet(Result):
    """Confirms a SIP's monthly reminder. No units were recorded."""

    reminder: SipRow

    def card(self, words: Words) -> Card:
        lines = (*self.reminder.lines(words), "", words("sip.only_a_reminder"))
        return Card(title=words("sip.set"), lines=lines)

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (command_button(words, "sip"),)


async def _fund_named(context: Personal, text: str) -> str:
    if fund := await find_open_ended(context, text):
        return fund.symbol
    funds = sorted(context.exchange.last_known.open_ended)
    raise PublicRefusal("not_open_ended", asked=text, funds=funds)


@tool(Risk.HIGH, offered=False)
async def set_sip(
    context: Personal,
    symbol: Symbol,
    amount: Amount,
    day_of_month: DayOfMonth,
    calendar: CalendarName = "gregorian",
    account: Account | None = None,
) -> Plan:
    """Starts a SIP's monthly reminder, or changes its amount or day."""
    return await plan_sip(context, symbol, amount, day_of_month, calendar, account)


async def plan_sip(
    context: Personal,
    symbol: str,
    amount: Decimal,
    day_of_month: int,
    calendar: CalendarName,
    account: str | None,
) -> Plan:
    if not _LEAST_AMOUNT <= amount <= _MOST_AMOUNT:
        raise PublicRefusal("bad_sip_amount", least=_LEAST_AMOUNT, most=_MOST_AMOUNT)
    if calendar == "gregorian" and day_of_month > _LAST_GREGORIAN_DAY:
        raise PublicRefusal("bad_sip_day")
    words, symbol = context.words, await _fund_named(context, symbol)
    name = await choose_account(context, account)
    first = sips.due_after(context.today - dt.timedelta(days=1), day_of_month, calendar)
    sip = Sip(name, symbol, amount, day_of_month, calendar, first)

    async def check(connection: AsyncConnection) -> None:
        own = await sips.of_user(connection, context.user)
        if sum((one.account, one.symbol) != (name, symbol) for one in own) >= sips.MOST_SIPS:
            raise Refusal("too_many_sips", cap=sips.MOST_SIPS)

    async def apply(tx: Transaction) -> SipSet:
        own = await sips.of_user(tx, context.user)
        last = next((o.last_due for o in own if (o.account, o.symbol) == (name, symbol)), None)
        saved = replace(
            sip, last_due=last, next_due=sip.due_after(first) if last == first else first
        )
        await sips.save(tx, context.user, saved)
        return SipSet(reminder=SipRow.of(saved))

    lines = (symbol, terms_line(words, sip), words("trade.account", account=name))
    card = Card(title=words("sip.ask"), lines=(*lines, *await new_account_lines(context, name)))
    arguments: Json = {"symbol": symbol, "amount": amount, "day_of_month": day_of_month}
    return Plan(arguments | {"calendar": calendar, "account": name}, card, apply, check)


async def own_sip(context: Personal, symbol: str | None, account: str | None) -> Sip:
    """The only one that fits. If several accounts have one in that fund, the user is asked."""
    wanted = await _fund_named(context, symbol) if symbol else None
    async with context.database.read() as connection:
        own = [
            s for s in await sips.of_user(connection, context.user) if wanted in (None, s.symbol)
        ]
    if account and own:
        names = accounts_meant(account, sorted({sip.account for sip in own}))
        own = [sip for sip in own if sip.account in names]
    if not own:
        raise Refusal("no_such_sip")
    if len(funds := sorted({sip.symbol for sip in own})) > 1:
        raise Refusal("which_sip", Choices({s: s for s in funds}, "symbol"), funds=funds)
    if len(own) > 1:
        names = [sip.account for sip in own]
        raise Refusal("which_account", Choices({n: n for n in names}, "account"), accounts=names)
    return own[0]


class SipStopped(Result):
    """Confirms that a SIP's reminder has ended."""

    symbol: str
    account: str

    def card(self, words: Words) -> Card:
        return Card(lines=(words("sip.stopped", symbol=self.symbol, account=self.account),))


@tool(Risk.HIGH, offered=False)
async def stop_sip(
    context: Personal, symbol: Symbol | None = None, account: Account | None = None
) -> Plan:
    """Ends a SIP's reminder. Its units stay in the ledger."""
    return await plan_stop(context, symbol, account)


async def plan_stop(context: Personal, symbol: str | None, account: str | None) -> Plan:
    if context.turn.shared:
        raise PublicRefusal("only_in_direct_chat")
    sip = await own_sip(context, symbol, account)

    async def apply(tx: Transaction) -> SipStopped:
        await sips.remove(tx, context.user, sip)
        return SipStopped(symbol=sip.symbol, account=sip.account)

    card = Card(title=context.words("sip.ask_stop"), lines=(f"{sip.symbol} [{sip.account}]",))
    return Plan({"symbol": sip.symbol, "account": sip.account}, card, apply)
