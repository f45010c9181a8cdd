"""The tools that record a trade, or another event such as a bonus or a dividend."""

from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from market.prices import series
from portfolio.entries import INTEREST, OPENING, Entry
from portfolio.sips import CalendarName
from tools.accounts import choose_account, find_recordable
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
from tools.context import Personal
from tools.definition import Risk, tool
from tools.families.portfolio.dividend_amounts import (
    ask_if_after_tax,
    before_tax,
    repeat_warnings,
)
from tools.families.portfolio.past_prices import fetch_days_of
from tools.families.portfolio.recording.trade_warnings import (
    COMPARABLE_AGE,
    WILD_DIFFERENCE,
    trade_warnings,
)
from tools.families.portfolio.recording.typed_entries import (
    FundUnits,
    describe,
    plan_entries,
    units_of,
)
from tools.families.portfolio.sips import DayOfMonth, plan_sip, plan_stop
from tools.results import Choices, Json, Plan, PublicRefusal

When = Annotated[Day | None, Field(description="The Gregorian date, if not today")]


def _can_be_asked(context: Personal) -> bool:
    """A script that calls the tool cannot answer a question, so it gets only the card's warning."""
    return context.turn.kind in ("command", "everyday", "model", "step", "tap")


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
    if bar is None or today - bar.day > COMPARABLE_AGE:
        return
    if abs(price - bar.close) > bar.close * WILD_DIFFERENCE:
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
    warnings += await repeat_warnings(context, entry)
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
    return await plan_entries(
        context,
        entries,
        {"kind": kind, "symbol": symbol} | arguments,
        words("trade.ask_event"),
        lines,
        await _event_warnings(context, entries),
    )


async def _event_warnings(context: Personal, entries: list[Entry]) -> list[str]:
    words, first = context.words, entries[0]
    warnings = [words("trade.odd_future")] if first.day > context.today else []
    if first.kind == "bonus":
        warnings += await repeat_warnings(context, first)
    if first.kind == "merger_out" and entries[-1].symbol == first.symbol:
        warnings.append(words("trade.odd_same_security", symbol=first.symbol))
    return warnings
