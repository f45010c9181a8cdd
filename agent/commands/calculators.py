"""Commands that do sums."""

from decimal import Decimal
from typing import Any

from agent.commands.invocation import Command, Invocation
from agent.terms import read_terms, spellings
from tools.arguments import check_typed

_INSTRUMENTS = spellings(mutual_fund="fund", debenture="debenture ऋणपत्र", equity="equity")
_INSTRUMENTS["mutual fund"] = "mutual_fund"
_OF_A_SALE = spellings(
    average_cost="wacc cost lagat लागत",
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


def _read(command: Invocation, bare: tuple[str, ...], labels: dict[str, str]) -> dict[str, Any]:
    """Its figures, and a security and a date if they are there."""
    days, text = command.dates()
    terms = read_terms(text, bare, labels)
    if terms is None or len(terms.names) > 1 or len(days) > 1:
        raise command.misused()
    given: dict[str, Any] = {"date": days[0]} if days else {}
    for name in terms.names:
        kind = _INSTRUMENTS.get(name.casefold())
        given |= {"instrument": kind} if kind else {"symbol": name}
    return check_typed(terms.figures | given)


async def cost(command: Invocation) -> None:
    await command.call("calculate_trade", side="buy", **_read(command, ("quantity", "price"), {}))


async def net(command: Invocation) -> None:
    given = _read(command, ("quantity", "price"), _OF_A_SALE)
    if spans := [given.pop(unit) * days for unit, days in _DAYS_IN.items() if unit in given]:
        given["held_days"] = round(sum(spans, given.get("held_days", 0)))
    await command.call("calculate_trade", side="sell", **check_typed(given))


async def afford(command: Invocation) -> None:
    await command.call("calculate_trade", side="buy", **_read(command, ("budget", "price"), {}))


async def payout(command: Invocation) -> None:
    given = _read(command, ("quantity",), _OF_A_BOOK_CLOSE)
    declared = any(value for name, value in given.items() if name.endswith("_percent"))
    if not declared or "date" in given or "instrument" in given:
        raise command.misused()
    await command.call("calculate_dividend", **given)


COMMANDS = tuple(map(Command, (cost, net, afford, payout)))
