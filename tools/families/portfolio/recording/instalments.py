"""Recording a SIP's instalment in the ledger."""

import datetime as dt
from dataclasses import replace
from typing import Annotated

from pydantic import Field
from sqlalchemy.ext.asyncio import AsyncConnection

from market.board import DAILY_NAV_LIFE
from market.prices import series
from market.values import Bar
from portfolio import sips
from portfolio.entries import INSTALMENT, Entry
from portfolio.sips import Sip
from tools.arguments import Account, Day, Price, Symbol
from tools.context import Personal
from tools.definition import Risk, tool
from tools.families.portfolio.recording.typed_entries import plan_entries
from tools.families.portfolio.sips import is_recorded, own_sip
from tools.open_ended import fetch_open_ended
from tools.results import Json, Plan, PublicRefusal, Refusal


async def nav_for(context: Personal, symbol: str, day: dt.date) -> Bar | None:
    """The latest NAV up to the day, unless it is too old to stand for that day's."""
    bar = await series.last_bar(context.database, context.exchange.last_known, symbol, day)
    return bar if bar and day - bar.day <= DAILY_NAV_LIFE else None


@tool(Risk.HIGH, offered=False)
async def record_instalment(
    context: Personal,
    symbol: Symbol | None = None,
    account: Account | None = None,
    date: Day | None = None,
    price: Price | None = None,
    shown: Annotated[str, Field(pattern=r"^[0-9a-f]{8}$")] | None = None,
) -> Plan:
    """Records one instalment as a purchase at NAV. `shown` is the code of a reminder's SIP."""
    if context.turn.shared:
        raise PublicRefusal("only_in_direct_chat")
    sip = await (_as_shown(context, shown) if shown else own_sip(context, symbol, account))
    words, day = context.words, date or context.today
    if day > context.today:
        raise PublicRefusal("sip_not_yet", day=day)
    arguments: Json = {"symbol": sip.symbol, "shown": sip.code, "price": price}
    notes = []
    if price is None:
        await fetch_open_ended(context, [sip.symbol])
        if (bar := await nav_for(context, sip.symbol, day)) is None:
            line = f"{sip.symbol} 10.25 {day} account {sip.account}"
            raise Refusal("sip_needs_nav", symbol=sip.symbol, day=day, line=line)
        price, notes = bar.close, [words("sip.estimated", day=bar.day)]
    if not (units := sips.units_for(sip.amount, price)):
        raise PublicRefusal("bad_price", typed=str(price))

    async def check(connection: AsyncConnection) -> None:
        if await is_recorded(connection, context.user, sip, day):
            raise Refusal("sip_recorded_already", symbol=sip.symbol)

    entry = Entry(sip.symbol, "buy", day, units, price, reference=INSTALMENT, account=sip.account)
    line = words("trade.units_at", quantity=words.units(units), price=price, amount=sip.amount)
    title = words("trade.ask_buy")
    plan = await plan_entries(context, [entry], arguments, title, (sip.symbol, line), notes)
    return replace(plan, check=check)


async def _as_shown(context: Personal, code: str) -> Sip:
    async with context.database.read() as connection:
        for sip in await sips.of_user(connection, context.user):
            if sip.code == code:
                return sip
    raise Refusal("sip_changed")
