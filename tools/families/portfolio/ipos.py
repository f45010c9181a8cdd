"""Following an IPO for each of the user's accounts, from applying to listing."""

import datetime as dt
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Literal, TypeAlias

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from market.companies.issues import USUAL_PRICE, USUAL_UNITS
from messaging.replies import Card
from portfolio import account_names, ipo_applications, ledger
from portfolio.entries import Entry
from portfolio.ipo_applications import Application
from store.database import Transaction
from tools.accounts import find_recordable
from tools.arguments import ONE_LINE, Day, Price, Quantity, Symbol, label
from tools.context import Personal
from tools.definition import Risk, tool
from tools.ipos.checklist import Checklist, account_key, opening_range
from tools.ipos.family import AS_TYPED, BY_KEY, Family, Ipo
from tools.results import Choices, Json, Plan, PublicRefusal, Refusal

MOST_ACCOUNTS = 30
"""That an application may bring a user to. Two buttons for each must fit on a card."""
MOST_APPLICATIONS = 5000
_LONGEST_NAME = 40
_WITH_SHARES = ("allotted", "listed")

Company = Annotated[
    str, Field(min_length=1, max_length=210, pattern=ONE_LINE, description="Its name, or a part")
]
Accounts = Annotated[
    str,
    Field(
        min_length=1, max_length=1300, pattern=ONE_LINE, description='Such as "aama, buwa" or "all"'
    ),
]
Tick: TypeAlias = Literal["applied", "allotted", "not_allotted"]


@tool(Risk.MEDIUM, offered=False, noted=True)
async def get_ipo_checklist(context: Personal, company: Company | None = None) -> Checklist:
    """Which accounts have applied for an IPO or were allotted it, and the money that is blocked."""
    return await _checklist(context, company)


async def _checklist(context: Personal, company: str | None) -> Checklist:
    family = await Family.read(context)
    shown = [family.find(company)] if company else family.current()
    if not shown:
        raise Refusal("no_current_ipo")
    return Checklist.of(family, shown)


@tool(Risk.HIGH)
async def track_ipo(
    context: Personal,
    action: Literal["show", "applied", "not_applied", "allotted", "not_allotted", "listed"],
    company: Company | None = None,
    accounts: Accounts | None = None,
    quantity: Annotated[Quantity | None, Field(description="For each account")] = None,
    price: Price | None = None,
    date: Day | None = None,
    symbol: Annotated[Symbol | None, Field(description="For listed: its symbol now")] = None,
    new_accounts: Annotated[
        Literal["yes"] | None, Field(description="If the user means accounts not yet known")
    ] = None,
) -> Plan | Checklist:
    """The user's IPO checklist: which accounts applied or were allotted, and money blocked.

    Use it to show that, to note an application or a result for several accounts, even before the
    company has a symbol, and with listed to move an allotment into the portfolio. Do not use it to
    apply or to look up a result: give the results page, and never ask for a BOID or password. It
    needs the action; leave out what the user did not give. The user must approve a change.
    """
    if action == "show":
        return await _checklist(context, company)
    if context.turn.shared:
        raise PublicRefusal("only_in_direct_chat")
    family, words = await Family.read(context), context.words
    allotted = {one.issue for one in family.applications if one.stage == "allotted"}
    if action == "listed" and company is None and len(allotted) == 1:
        company = BY_KEY + allotted.pop()
    ipo = family.find(company, words("ipos.as_typed"))
    if action == "listed":
        return await _listing(context, family, ipo, symbol)
    if date and date > context.today:
        raise Refusal("ipo_future_day", day=date)
    day = date or context.today
    _check_terms(ipo, action, day, quantity)
    names, own = _names(family, ipo, action, accounts), family.of(ipo)
    new = [name for name in names if name not in family.listed_accounts]
    if new:
        _check_new(context, family, new, action, confirmed=bool(new_accounts))
    held = [name for name in names if name in own and own[name].stage == "listed"]
    if held and (done := await _holders(context, own[held[0]].symbol or "", held)):
        raise Refusal("ipo_in_portfolio", accounts=done)
    changed = []
    if action != "not_applied":
        changed = [_moved_on(family, ipo, name, action, day, quantity, price) for name in names]
    lines = [words(f"ipo_proposed.{one.stage}", **vars(one), amount=one.amount) for one in changed]
    lines = lines or [words("ipo_proposed.not_applied", account=name) for name in names]
    allotments = [own[name] for name in names if name in own and own[name].stage in _WITH_SHARES]
    lost = [] if action == "allotted" else allotments
    lines += [words("ipos.replaces_allotment", **vars(one)) for one in lost]
    lines += [words("ipos.new_accounts", names=new)] if new else []
    early = []
    if action in ("allotted", "not_allotted") and ipo.closes_on and day <= ipo.closes_on:
        early = [words("ipos.early_result", day=ipo.closes_on)]  # a quota's result may be out
    arguments = {
        "action": action,
        "company": AS_TYPED + ipo.company,
        "accounts": ", ".join(names),
        "quantity": quantity,
        "price": price,
        "date": day,
        "new_accounts": new_accounts,
    }
    card = Card(title=words("ipos.ask"), lines=(ipo.company, *lines, *early))
    cleared = [] if changed else names
    plan = _plan(context, family, ipo, arguments, card, changed, cleared, notes=early)
    return replace(plan, needs_card=bool(lost))


@tool(Risk.HIGH, offered=False)
async def tick_ipo(
    context: Personal, company: Company, account: Annotated[str, Field(max_length=8)], stage: Tick
) -> Plan:
    """Ticks a box of the checklist, or clears one that is ticked. `account` is a button's key."""
    if context.turn.shared:
        raise PublicRefusal("only_in_direct_chat")
    family = await Family.read(context)
    ipo = family.find(company)
    name = next((name for name in family.listed_accounts if account_key(name) == account), None)
    if name is None:
        raise Refusal("ipo_gone")
    was = old.stage if (old := family.of(ipo).get(name)) else None
    saved, cleared = [], []
    if was == stage == "applied":
        cleared = [name]
    elif was is None or (was != "listed" and stage != "applied"):  # an old card undoes no result
        _check_terms(ipo, stage, context.today)
        saved = [_moved_on(family, ipo, name, "applied" if was == stage else stage, context.today)]
    arguments = {"company": company, "account": account, "stage": stage}
    return _plan(context, family, ipo, arguments, Card(), saved, cleared)


def _check_terms(ipo: Ipo, action: str, day: dt.date, units: int | None = None) -> None:
    """Refuses what the issue's dates or its least units rule out. Taking back is always allowed."""
    if action != "not_applied" and ipo.opens_after(day):
        raise Refusal("ipo_not_open", company=ipo.company, day=ipo.first_opens_on)
    if units and ipo.least_units and action in ("applied", "allotted"):
        # An oversubscribed issue may be shared out in lots below its least application.
        least = ipo.least_units if action == "applied" else min(ipo.least_units, USUAL_UNITS)
        if units < least:
            raise Refusal("ipo_too_few_units", company=ipo.company, least=least, units=units)


def _names(family: Family, ipo: Ipo, action: str, typed: str | None) -> list[str]:
    """The accounts that were named. For a result, "all" leaves out those with another result."""
    known, own = family.listed_accounts, family.of(ipo)
    if action == "applied":
        everyone = [name for name in known if name not in own or own[name].stage == "applied"]
    else:
        everyone = [name for name, one in own.items() if one.stage in ("applied", action)]
    everyone = everyone if own else known
    if typed is None and len(known) > 1:
        options = {name: name for name in known}
        options |= {", ".join(everyone)[:60]: "all"} if len(everyone) > 1 else {}
        raise Refusal("which_account", Choices(options, argument="accounts"), accounts=known)
    parts = account_names.names_in(typed or known[0], known)
    if len(parts) > MOST_ACCOUNTS or not all(0 < len(part) <= _LONGEST_NAME for part in parts):
        raise Refusal("ipo_accounts", cap=MOST_ACCOUNTS, length=_LONGEST_NAME)
    names: list[str] = []
    for part in parts:
        if part in known or not account_names.means_all(part):
            names.append(account_names.existing(part, {*known, *names}) or part)
        elif not everyone:
            raise Refusal("ipo_none_waiting")
        else:
            names += everyone
    return [*dict.fromkeys(names)]


def _check_new(
    context: Personal, family: Family, new: list[str], action: str, *, confirmed: bool
) -> None:
    if action == "not_applied":
        raise Refusal("unknown_account", account=new[0], accounts=family.listed_accounts)
    if len(family.accounts) + len(new) > MOST_ACCOUNTS:
        raise Refusal("ipo_accounts", cap=MOST_ACCOUNTS, length=_LONGEST_NAME)
    if not confirmed:
        choices = Choices({context.words("ipos.add_accounts"): "yes"}, argument="new_accounts")
        raise Refusal("ipo_new_accounts", choices, names=new)


def _moved_on(
    family: Family,
    ipo: Ipo,
    account: str,
    stage: Tick,
    day: dt.date,
    units: int | None = None,
    price: Decimal | None = None,
) -> Application:
    """The account's application at its new stage.

    An allotment is one lot unless the user says otherwise, however many units were applied for.
    """
    own = family.of(ipo)
    old, usual_units = own.get(account), ipo.least_units or USUAL_UNITS
    if old and (stage != "allotted" or old.stage == "allotted"):
        usual_units = old.units
    like = old or next(iter(own.values()), None)
    price = price or (like.price if like else ipo.price) or USUAL_PRICE
    return Application(ipo.key, account, ipo.company, stage, units or usual_units, price, day)


def _plan(
    context: Personal,
    family: Family,
    ipo: Ipo,
    arguments: Json,
    card: Card,
    saved: Sequence[Application],
    cleared: Sequence[str] = (),
    then: Callable[[Transaction], Awaitable[list[str]]] | None = None,
    notes: Sequence[str] = (),
) -> Plan:
    """`then` makes a further change, and gives what to say of it, after the `notes`."""
    growth = len({one.account for one in saved} - family.of(ipo).keys())
    if growth and len(family.applications) + growth > MOST_APPLICATIONS:
        raise Refusal("ipo_full", cap=MOST_APPLICATIONS)

    async def is_current(connection: AsyncConnection) -> bool:
        return await ipo_applications.read(connection, context.user) == family.applications

    async def apply(tx: Transaction) -> Checklist:
        await ipo_applications.remove(tx, context.user, ipo.key, cleared)
        await ipo_applications.save(tx, context.user, saved)
        more = await then(tx) if then else []
        after = replace(
            family,
            accounts=sorted({*family.accounts, *(one.account for one in saved)}),
            applications=await ipo_applications.read(tx, context.user),
        )
        return Checklist.of(after, [ipo], [*notes, *more])

    given = {name: value for name, value in arguments.items() if value is not None}
    return Plan(given, card, apply, is_current=is_current)


async def _holders(context: Personal, symbol: str, accounts: Sequence[str]) -> list[str]:
    async with context.database.read() as connection:
        holders = await ipo_applications.in_ledger(connection, context.user, symbol)
    return [name for name in accounts if name in holders]


async def _listing(context: Personal, family: Family, ipo: Ipo, symbol: str | None) -> Plan:
    """Each account's allotment is a change of its own, since /undo works on one account."""
    allotted = [one for one in family.of(ipo).values() if one.stage == "allotted"]
    if not allotted:
        raise Refusal("ipo_none_allotted", company=ipo.company)
    if symbol is None:
        if (match := family.listings.get(ipo.key)) is None:
            raise Refusal("ipo_not_listed", company=ipo.company)
        choices = Choices({context.words("ipos.it_is", symbol=match): match}, argument="symbol")
        raise Refusal("ipo_confirm_match", choices, company=ipo.company, symbol=match)
    security, symbol = await find_recordable(context, symbol)
    words, user = context.words, context.user

    async def record(tx: Transaction) -> list[str]:
        holders = await ipo_applications.in_ledger(tx, user, security.symbol)
        state = await ledger.state(tx, user)
        fresh = [one for one in allotted if one.account not in holders]
        entries = [
            Entry(security.symbol, "ipo", one.day, Decimal(one.units), one.price,
                  account=one.account, change=change)
            for change, one in enumerate(fresh, start=state.next_change)
        ]  # fmt: skip
        await ledger.add(tx, user, entries, context.now)
        had = [one.account for one in allotted if one not in fresh]
        return [
            words("ipos.now_listed", security=label(security)),
            *([words("ipos.had_already", accounts=had)] if had else []),
            opening_range(words, context.exchange.rules, security.symbol),
        ]

    async def check(connection: AsyncConnection) -> None:
        rows = (await ledger.state(connection, user)).rows
        if rows + len(allotted) > ledger.MOST_ROWS:
            raise Refusal("ledger_full", cap=ledger.MOST_ROWS, rows=rows, more=len(allotted))

    lines = [words("ipo_stages.allotted", **vars(one)) for one in allotted]
    card = Card(title=words("ipos.ask_listed"), lines=(ipo.company, label(security), *lines))
    arguments = {"action": "listed", "company": AS_TYPED + ipo.company, "symbol": symbol}
    listed = [replace(one, stage="listed", symbol=security.symbol) for one in allotted]
    return replace(_plan(context, family, ipo, arguments, card, listed, then=record), check=check)
