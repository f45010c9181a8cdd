"""Commands that do sums."""

from typing import Any

from agent.commands.invocation import Command, Invocation
from agent.typed import join_names, read_number, take_named_numbers, words_of
from tools.arguments import check_typed

_INSTRUMENTS = {"fund": "mutual_fund", "debenture": "debenture", "equity": "equity"}


def _names(**spellings: str) -> dict[str, str]:
    return {word: argument for argument, words in spellings.items() for word in words.split()}


_OF_A_SALE = _names(average_cost="wacc cost lagat लागत", held_days="days day din दिन")
_OF_A_BOOK_CLOSE = _names(
    cash_percent="cash nagad नगद",
    bonus_percent="bonus बोनस",
    rights_percent="rights right hakprad हकप्रद",
    price="price ltp bhau भाउ मूल्य",
    par_value="par",
)


def _read(command: Invocation, bare: tuple[str, ...], names: dict[str, str]) -> dict[str, Any]:
    """The bare numbers in order, and whatever else is there: named numbers, a symbol and a date."""
    days, text = command.dates()
    paired = take_named_numbers(words_of(text), names)
    if paired is None:
        raise command.misused()
    named, words = paired[0], join_names(paired[1])
    numbers = [number for number in map(read_number, words) if number is not None]
    others = [word for word in words if read_number(word) is None]
    if len(numbers) != len(bare) or len(others) > 1 or len(days) > 1:
        raise command.misused()
    rest: dict[str, Any] = {"date": days[0]} if days else {}
    for word in others:
        kind = _INSTRUMENTS.get(word.casefold())
        rest |= {"instrument": kind} if kind else {"symbol": word}
    return check_typed(dict(zip(bare, numbers, strict=True)) | named | rest)


async def cost(command: Invocation) -> None:
    await command.call("calculate_trade", side="buy", **_read(command, ("quantity", "price"), {}))


async def net(command: Invocation) -> None:
    given = _read(command, ("quantity", "price"), _OF_A_SALE)
    await command.call("calculate_trade", side="sell", **given)


async def afford(command: Invocation) -> None:
    await command.call("calculate_trade", side="buy", **_read(command, ("budget", "price"), {}))


async def payout(command: Invocation) -> None:
    given = _read(command, ("quantity",), _OF_A_BOOK_CLOSE)
    declared = any(value for name, value in given.items() if name.endswith("_percent"))
    if not declared or "date" in given or "instrument" in given:
        raise command.misused()
    await command.call("calculate_dividend", **given)


COMMANDS = tuple(map(Command, (cost, net, afford, payout)))
