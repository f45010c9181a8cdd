"""Commands that do sums."""

import re
from decimal import Decimal
from typing import Any

from agent.commands.invocation import Command, Invocation
from agent.parsing.command_values import take_account, take_dates
from agent.parsing.trade_arguments import read_terms, spellings
from tools.arguments import Side, check_typed
from tools.context import Role

_A_TRADE = ("quantity", "price")
_INSTRUMENTS = spellings(mutual_fund="fund", debenture="debenture ऋणपत्र", equity="equity")
_INSTRUMENTS["mutual fund"] = "mutual_fund"
_WACC = "wacc cost lagat लागत"
_OF_A_SALE = spellings(
    average_cost=_WACC,
    held_days="days day din दिन",
    months="months month mahina महिना",
    years="years year barsa barsha वर्ष",
)
_DAYS_IN = {"months": Decimal(365) / 12, "years": Decimal(365)}
_OF_A_BOOK_CLOSE = spellings(
    cash_percent="cash dividend nagad नगद लाभांश",
    bonus_percent="bonus बोनस",
    rights_percent="rights right hakprad हकप्रद",
    price="price ltp bhau भाउ मूल्य",
    par_value="par",
)
_OF_AN_AVERAGE = spellings(
    average_cost=_WACC,
    quantity="buy add thap थप",
    budget="budget बजेट",
    target_average="target lakshya लक्ष्य",
    price="price at @ bhau भाउ",
)
_OF_A_TARGET = _OF_A_SALE | spellings(
    purchase_price="bought kineko किनेको", profit="profit nafa नाफा"
)
_IN_PERCENT = re.compile(r"%|percent|pratishat|प्रतिशत", re.IGNORECASE)


async def _read(
    command: Invocation, text: str, labels: dict[str, str], *ways: tuple[str, ...]
) -> dict[str, Any]:
    """Its figures, in the first of the ways that fits, and a security and a date if given."""
    days, text = take_dates(text, command.today)
    text = await command.with_figures(text)
    terms = next(filter(None, (read_terms(text, bare, labels) for bare in ways)), None)
    if terms is None or len(days) > 1:
        raise command.misused()
    if len(terms.names) > 1:
        raise await command.too_many(terms.names)
    given: dict[str, Any] = {"date": days[0]} if days else {}
    for name in terms.names:
        kind = _INSTRUMENTS.get(name.casefold())
        given |= {"instrument": kind} if kind else {"symbol": name}
    given |= terms.figures
    if spans := [given.pop(unit) * days for unit, days in _DAYS_IN.items() if unit in given]:
        given["held_days"] = round(sum(spans, given.get("held_days", 0)))
    return check_typed(given)


async def _work_out(command: Invocation, side: Side, given: dict[str, Any]) -> None:
    if not given.keys() & {"quantity", "budget"}:
        raise command.misused()
    if "price" in given:
        await command.call("calculate_trade", side=side, **given)
    elif "symbol" in given and "date" not in given:
        await command.call("estimate_trade", side=side, **given)
    else:
        raise command.misused()


async def cost(command: Invocation) -> None:
    await _work_out(
        command, "buy", await _read(command, command.argument, {}, _A_TRADE, ("quantity",))
    )


async def afford(command: Invocation) -> None:
    ways = (("budget", "price"), ("budget",))
    await _work_out(command, "buy", await _read(command, command.argument, {}, *ways))


async def net(command: Invocation) -> None:
    account, text = take_account(command.argument)
    given = await _read(command, text, _OF_A_SALE, _A_TRADE, ("quantity",), ("price",), ())
    could_be_own = "symbol" in given and given.keys() <= {"symbol", *_A_TRADE}
    # In a shared chat, a sum that can be done for all to see is done there.
    in_public = command.turn.shared or command.caller.role is Role.VISITOR
    if could_be_own and (account or "quantity" not in given or not in_public):
        await command.call("estimate_own_sale", **check_typed(given | {"account": account}))
    elif account:
        raise command.misused()
    else:
        await _work_out(command, "sell", check_typed(given))


async def payout(command: Invocation) -> None:
    given = await _read(command, command.argument, _OF_A_BOOK_CLOSE, ("quantity",))
    declared = any(value for name, value in given.items() if name.endswith("_percent"))
    if not declared or "date" in given or "instrument" in given:
        raise command.misused()
    await command.call("calculate_dividend", **given)


async def average(command: Invocation) -> None:
    given = await _read(command, command.argument, _OF_AN_AVERAGE, ("held_quantity",))
    if not _has_one_of_each(given, "average_cost", "quantity budget target_average"):
        raise command.misused()
    if not given.keys() & {"price", "symbol"}:
        raise command.misused()
    await command.call("calculate_average", **given)


async def target(command: Invocation) -> None:
    labels = _OF_A_TARGET
    if _IN_PERCENT.search(command.argument):
        labels = {w: "profit_percent" if name == "profit" else name for w, name in labels.items()}
    given = await _read(command, command.argument, labels, ("quantity",))
    if not _has_one_of_each(given, "average_cost purchase_price", "profit profit_percent"):
        raise command.misused()
    await command.call("calculate_target_price", **given)


def _has_one_of_each(given: dict[str, Any], *groups: str) -> bool:
    """And no date or kind of security, which these sums do not take."""
    one_each = all(len(given.keys() & group.split()) == 1 for group in groups)
    return one_each and not given.keys() & {"date", "instrument"}


COMMANDS = (Command(cost, tappable=True), *map(Command, (net, afford, payout, average, target)))
