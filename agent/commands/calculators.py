"""Commands that do sums."""

from decimal import Decimal
from typing import Any

from agent.commands.invocation import Command, Invocation
from agent.typed import read_number, take_named_numbers, words_of

_INSTRUMENTS = {"fund": "mutual_fund", "debenture": "debenture", "equity": "equity"}
_OF_A_SALE = {
    "wacc": "average_cost",
    "cost": "average_cost",
    "days": "held_days",
    "din": "held_days",
}
_OF_A_BOOK_CLOSE = {name: f"{name}_percent" for name in ("cash", "bonus", "rights")}
_OF_A_BOOK_CLOSE |= {"right": "rights_percent", "price": "price", "par": "par_value"}


def _read(
    command: Invocation, count: int, names: dict[str, str]
) -> tuple[list[Decimal], dict[str, Any]]:
    """So many bare numbers, and whatever else is there: named numbers, a symbol and a date."""
    days, text = command.dates()
    named, words = take_named_numbers(words_of(text), names)
    numbers = [number for number in map(read_number, words) if number is not None]
    others = [word for word in words if read_number(word) is None]
    if len(numbers) != count or len(others) > 1 or len(days) > 1:
        raise command.misused()
    rest: dict[str, Any] = {"date": days[0]} if days else {}
    for word in others:
        kind = _INSTRUMENTS.get(word.casefold())
        rest |= {"instrument": kind} if kind else {"symbol": word}
    return numbers, named | rest


async def cost(command: Invocation) -> None:
    (quantity, price), rest = _read(command, 2, {})
    await command.call("calculate_trade", side="buy", quantity=quantity, price=price, **rest)


async def net(command: Invocation) -> None:
    (quantity, price), rest = _read(command, 2, _OF_A_SALE)
    await command.call("calculate_trade", side="sell", quantity=quantity, price=price, **rest)


async def afford(command: Invocation) -> None:
    (budget, price), rest = _read(command, 2, {})
    await command.call("calculate_trade", side="buy", budget=budget, price=price, **rest)


async def payout(command: Invocation) -> None:
    (quantity,), rest = _read(command, 1, _OF_A_BOOK_CLOSE)
    await command.call("calculate_dividend", quantity=quantity, **rest)


COMMANDS = tuple(map(Command, (cost, net, afford, payout)))
