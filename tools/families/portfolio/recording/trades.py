"""Recording what happened in the user's accounts."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from market.companies.untraded import no_longer_traded
from market.prices import series
from market.rules import in_force
from market.values import Security
from messaging.replies import Button, Card
from messaging.words import Words
from portfolio import ledger, previews
from portfolio.entries import INTEREST, OPENING, Entry
from portfolio.sips import CalendarName
from store.database import Transaction
from tools.accounts import Basis, choose_account, doubt_lines, find_recordable, new_account_lines
from tools.arguments import (
    Account,
    Amount,
    Day,
    Price,
    Quantity,
    Side,
    Symbol,
    label,
)
from tools.buttons import command_button, undo_button
from tools.context import Personal
from tools.definition import Risk, tool
from tools.families.market.quotes import untraded_line
from tools.families.portfolio.dividend_amounts import ask_if_after_tax, before_tax
from tools.families.portfolio.past_prices import fetch_days_of
from tools.families.portfolio.sips import DayOfMonth, plan_sip, plan_stop
from tools.guide.buttons import article_button
from tools.results import Choices, Json, Plan, PublicRefusal, Refusal, Result

_COMPARABLE = dt.timedelta(days=30)
"""Against a price that is older than this, only a wild difference is odd."""
_WILD = Decimal("0.5")
"""Of the close. No day's limit allows a move of nearly so much."""

When = Annotated[Day | None, Field(description="The Gregorian date, if not today")]
FundUnits = Annotated[
    Decimal,
    Field(gt=0, le=100_000_000, decimal_places=4, description="Of an open-ended fund"),
]


def describe(words: Words, entry: Entry) -> str:
    units = words.units(entry.quantity)
    kind = "interest" if entry.is_interest else entry.kind
    if kind == "holding" and entry.price is None:
        return words("entry.holding_of_unknown_cost", quantity=units, symbol=entry.symbol)
    return words(
        f"entry.{kind}", quantity=units, symbol=entry.symbol, price=entry.price, day=entry.day
    )


class Recorded(Result):
    """Confirms an entry in the ledger, and says what is now held."""

    recorded: str
    symbol: str
    account: str
    now_held: Decimal
    wacc: Decimal | None
    warnings: list[str]
    number: int | None = Field(None, exclude=True)
    """Of the change, as /ledger lists it."""
    is_a_sale: bool = Field(False, exclude=True)

    def card(self, words: Words) -> Card:
        held = words("trade.now_held", quantity=words.units(self.now_held), account=self.account)
        wacc = [words("trade.wacc", wacc=self.wacc)] if self.wacc else []
        lines = (words("trade.recorded", what=self.recorded), held, *wacc, *self.warnings)
        return Card(lines=lines)

    def next_buttons(self, words: Words) -> tuple[Button, ...]:
        return (
            undo_button(words, f"undo {self.number}"),
            command_button(words, "portfolio"),
            *([article_button(words, "edis")] if self.is_a_sale else []),
        )


def _can_be_asked(context: Personal) -> bool:
    """A script that calls the tool cannot answer a question, so it gets only the card's warning."""
    return context.turn.kind in ("command", "everyday", "model", "step", "tap")


def _plainly(units: Decimal) -> int | Decimal:
    return units if units % 1 else int(units)


def units_of(context: Personal, security: Security, quantity: int | Decimal | None) -> Decimal:
    """NEPSE trades whole units. A fund's manager also sells parts of one."""
    units = Decimal(quantity or 0)
    if units % 1 and security.symbol in context.exchange.last_known.securities:
        raise PublicRefusal("bad_quantity", typed=str(units))
    return units


async def plan_entries(
    context: Personal,
    entries: Sequence[Entry],
    arguments: Json,
    title: str,
    lines: Sequence[str],
    warnings: Sequence[str] = (),
) -> Plan:
    words, first, last = context.words, entries[0], entries[-1]
    basis = await Basis.read(context, last.account, {entry.symbol for entry in entries})
    basis.check_room(len(entries))
    number = basis.state.next_change
    undated = last.day == context.today and last.kind != "holding"
    added = [replace(entry, change=number, undated=undated) for entry in entries]
    preview = await basis.preview(previews.of_typed, basis.symbols, added)
    if preview.lacking:
        raise Refusal(
            "oversold",
            held=_plainly(max(first.quantity - preview.lacking, Decimal(0))),
            quantity=_plainly(first.quantity),
            symbol=first.symbol,
            day=first.day,
            account=first.account,
        )
    if preview.still_listed_on:
        raise Refusal("still_in_the_list", symbol=first.symbol, day=preview.still_listed_on)

    async def apply(tx: Transaction) -> Recorded:
        await ledger.add(tx, context.user, added, context.now)
        return Recorded(
            recorded=words.show([describe(words, entry) for entry in added]),
            symbol=last.symbol,
            account=last.account,
            number=number,
            is_a_sale=last.kind == "sell",
            now_held=preview.held,
            wacc=preview.wacc,
            warnings=[*warnings, *doubt_lines(words, preview.warnings)],
        )

    where = (words("trade.date", day=last.day), words("trade.account", account=last.account))
    shown = where[1:] if last.kind == "holding" else where
    opens = await new_account_lines(context, last.account)
    card = Card(title=title, lines=(*lines, *shown, *opens, *warnings))
    filled_in = arguments | {"date": last.day, "account": last.account}
    return Plan(filled_in, card, apply, is_current=basis.is_current)


@tool(Risk.HIGH)
async def record_trade(
    context: Personal,
    side: Side,
    symbol: Symbol,
    quantity: Quantity | FundUnits,
    price: Price,
    date: When = None,
    account: Account | None = None,
    already_held: Annotated[
        bool | None, Field(description="The user's answer, if asked whether these are older units")
    ] = None,
) -> Plan:
    """Records in the user's portfolio a purchase or sale that they have already made.

    Use it when they say that they bought or sold. Do not use it for a plan, a question or a request
    to trade: it places no order. It needs the side, symbol, quantity and price; ask for any that
    the user did not give, and never fill in a price yourself. The user must approve it on a card.
    """
    security, symbol = await find_recordable(context, symbol)
    words, units = context.words, units_of(context, security, quantity)
    if _can_be_asked(context) and date is None and already_held is None:
        await _ask_if_impossible(context, side, security.symbol, price)
    day, name = date or context.today, await choose_account(context, account)
    entry = Entry(security.symbol, side, day, units, price, account=name)
    arguments = {"side": side, "symbol": symbol, "quantity": quantity, "price": price}
    if already_held and side == "buy":
        return await _plan_holding(context, entry, arguments | {"already_held": True})
    lines = (
        label(security),
        words("trade.units_at", quantity=words.units(units), price=price, amount=price * quantity),
    )
    await fetch_days_of(context, [entry])
    warnings = await trade_warnings(context, entry)
    return await plan_entries(
        context, [entry], arguments, words(f"trade.ask_{side}"), lines, warnings
    )


async def _ask_if_impossible(context: Personal, side: Side, symbol: str, price: Decimal) -> None:
    """Such a price is most often an old holding's WACC, an old trade's price, or a slip."""
    words, today = context.words, context.today
    bar = await series.last_bar(context.database, context.exchange.last_known, symbol, today)
    if bar and today - bar.day <= _COMPARABLE and abs(price - bar.close) > bar.close * _WILD:
        options = {words("opening.already_held"): "true"} if side == "buy" else {}
        choices = Choices(options | {words("opening.traded_today"): "false"}, "already_held")
        code = f"impossible_price_to_{side}"
        raise PublicRefusal(code, choices, symbol=symbol, price=price, close=bar.close)


async def _plan_holding(context: Personal, entry: Entry, arguments: Json) -> Plan:
    holding = replace(entry, kind="holding", reference=OPENING, day=min(entry.day, context.today))
    lines = (describe(context.words, holding), context.words("opening.no_date"))
    return await plan_entries(context, [holding], arguments, context.words("opening.ask"), lines)


async def _plan_dividend(
    context: Personal, entry: Entry, arguments: Json, after_tax: bool | None
) -> Plan:
    words = context.words
    warnings = [words("trade.odd_future")] if entry.day > context.today else []
    if after_tax:
        entry = replace(entry, price=await before_tax(context, entry))
    elif after_tax is None and _can_be_asked(context) and not context.is_approved:
        await ask_if_after_tax(context, entry)
        warnings.append(words("dividend_amount.taken_as_before"))
    arguments = arguments | {"amount": entry.price}  # before tax, so Approve does not add it again
    title, lines = words("trade.ask_event"), [describe(words, entry)]
    return await plan_entries(context, [entry], arguments, title, lines, warnings)


@tool(Risk.HIGH)
async def record_event(
    context: Personal,
    kind: Literal[
        "ipo", "bonus", "rights", "dividend", "interest", "merger", "holding", "sip", "sip_stopped"
    ],
    symbol: Symbol,
    quantity: Annotated[
        Quantity | FundUnits | None, Field(description="Units received; in a merger, given up")
    ] = None,
    price: Annotated[Price | None, Field(description="Paid for one unit; a holding's WACC")] = None,
    amount: Annotated[Amount | None, Field(description="Rupees, before any tax")] = None,
    new_symbol: Symbol | None = None,
    new_quantity: Quantity | None = None,
    date: When = None,
    account: Account | None = None,
    day_of_month: DayOfMonth | None = None,
    calendar: Annotated[
        CalendarName, Field(description="Of that day; sambat for 'gate'")
    ] = "gregorian",
    cost_unknown: Annotated[bool, Field(description="They do not know a holding's WACC")] = False,
    after_tax: Annotated[
        bool | None, Field(description="If they said whether a dividend's amount is after tax")
    ] = None,
) -> Plan:
    """Records an IPO allotment, bonus, rights, dividend, interest, merger, holding or SIP.

    Use it when the user says that they received one, or what they already hold ("I hold 100 NABIL
    at WACC 900"). Do not use it for a purchase or sale, or for what is only announced. It needs the
    kind and symbol, and: quantity for a bonus; quantity and price for an IPO, rights or a holding;
    amount for a dividend or a debenture's interest; quantity, new_symbol and new_quantity for a
    merger; amount and day_of_month for a SIP, which sets a monthly reminder that sip_stopped ends.
    The user must approve it on a card.
    """
    given = {"quantity": quantity, "price": price, "amount": amount, "day_of_month": day_of_month}
    given_too = {"new_symbol": new_symbol, "new_quantity": new_quantity}
    needs = {
        "bonus": ["quantity"],
        "holding": ["quantity"] if cost_unknown and price is None else ["quantity", "price"],
        "dividend": ["amount"],
        "interest": ["amount"],
        "sip": ["amount", "day_of_month"],
        "sip_stopped": [],
        "merger": ["quantity", "new_symbol", "new_quantity"],
    }.get(kind, ["quantity", "price"])
    arguments: Json = {
        name: value for name, value in (given | given_too).items() if value is not None
    }
    if kind == "holding" and list(arguments) == ["quantity"] != needs and _can_be_asked(context):
        choices = Choices({context.words("opening.dont_know"): "true"}, "cost_unknown")
        shown = context.words.units(Decimal(quantity or 0))
        raise PublicRefusal("which_cost", choices, quantity=shown, symbol=symbol)
    if list(arguments) != needs:
        raise PublicRefusal("bad_arguments", problem=f"{kind} takes exactly: {', '.join(needs)}")
    if kind == "sip" or kind == "sip_stopped":
        plan = await (
            plan_sip(context, symbol, amount, day_of_month, calendar, account)
            if amount and day_of_month
            else plan_stop(context, symbol, account)
        )
        return replace(plan, arguments={"kind": kind} | plan.arguments)
    security, symbol = await find_recordable(context, symbol)
    held, words, units = security.symbol, context.words, units_of(context, security, quantity)
    day, name = date or context.today, await choose_account(context, account)
    if kind == "holding":
        stated = Entry(held, kind, day, units, price, account=name)
        arguments |= {"cost_unknown": True} if price is None else {}
        return await _plan_holding(context, stated, {"kind": kind, "symbol": symbol} | arguments)
    if kind == "dividend":
        paid = Entry(held, kind, day, price=amount, account=name)
        return await _plan_dividend(context, paid, {"kind": kind, "symbol": symbol}, after_tax)
    if kind == "merger":
        successor, arguments["new_symbol"] = await find_recordable(context, new_symbol or "")
        new = successor.symbol
        shared = f"{held} {new} {day}"
        entries = [
            Entry(held, "merger_out", day, units, reference=shared, account=name),
            Entry(
                new, "merger_in", day, Decimal(new_quantity or 0), reference=shared, account=name
            ),
        ]
    elif kind == "interest":
        if security.instrument not in ("debenture", None):
            raise PublicRefusal("not_a_debenture", symbol=held)
        entries = [Entry(held, "dividend", day, price=amount, reference=INTEREST, account=name)]
    else:
        entries = [Entry(held, kind, day, units, price, account=name)]
    lines = [describe(words, entry) for entry in entries]
    warnings = [words("trade.odd_future")] if day > context.today else []
    if kind == "merger" and entries[-1].symbol == held:
        warnings.append(words("trade.odd_same_security", symbol=held))
    return await plan_entries(
        context,
        entries,
        {"kind": kind, "symbol": symbol} | arguments,
        words("trade.ask_event"),
        lines,
        warnings,
    )


async def trade_warnings(context: Personal, entry: Entry) -> list[str]:
    """What is odd about a trade's day, security or price."""
    odd_price = await _odd_price(context, entry, entry.price or Decimal(0))
    if odd_price and entry.kind == "buy" and entry.day == context.today and not entry.reference:
        line = f"{entry.quantity} {entry.symbol} {entry.price}"
        odd_price.append(context.words("opening.perhaps_held", line=line))
    return [*_oddities(context, entry), *odd_price]


def _oddities(context: Personal, entry: Entry) -> list[str]:
    """They are warnings only: the user has the contract note, and our data may be wrong."""
    words, board = context.words, context.exchange.last_known
    if entry.symbol in board.open_ended:
        future = [words("trade.odd_future")] if entry.day > context.today else []
        return [*future, words("funds.no_fees_counted")]
    warnings = []
    if entry.day > context.today:
        warnings.append(words("trade.odd_future"))
    elif not board.calendar.is_trading_day(entry.day):
        warnings.append(words("trade.odd_closed_day"))
    if board.securities and entry.symbol not in board.securities:
        warnings.append(words("trade.odd_unlisted", symbol=entry.symbol))
    if (last_trade := no_longer_traded(board).get(entry.symbol)) and last_trade < entry.day:
        warnings.append(untraded_line(words, entry.symbol, last_trade))
    if entry.day < (first := board.calendar.rules.fees[0].since):
        warnings.append(words("trade.odd_before_rates", day=first))
    return warnings


async def _odd_price(context: Personal, entry: Entry, price: Decimal) -> list[str]:
    words, board = context.words, context.exchange.last_known
    warnings: list[str] = []
    bar = await series.last_bar(context.database, board, entry.symbol, entry.day)
    if bar is None:
        return warnings
    if bar.day == entry.day and bar.low and bar.high:
        if not bar.low <= price <= bar.high:
            warnings.append(words("trade.odd_outside_range", low=bar.low, high=bar.high))
        return warnings
    limit = in_force(board.calendar.rules.daily_limit, entry.day).percent / 100
    if entry.day - bar.day > _COMPARABLE:
        limit = _WILD
    if abs(price - bar.close) > bar.close * limit:
        warnings.append(words("trade.odd_far_from_close", close=bar.close, day=bar.day))
    return warnings
