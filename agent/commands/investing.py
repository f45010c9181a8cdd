"""Commands about the user's own holdings."""

import re
from decimal import Decimal
from typing import Any

from agent.commands.invocation import Command, Invocation
from agent.typed import LATIN_DIGITS, join_names, read_number, take_account, take_dates, words_of
from tools.arguments import check_typed

_EVENTS = {
    "ipo": ("quantity", "symbol", "price"),
    "rights": ("quantity", "symbol", "price"),
    "bonus": ("quantity", "symbol"),
    "dividend": ("amount", "symbol"),
    "merger": ("quantity", "symbol", "new_quantity", "new_symbol"),
}


def _account(text: str) -> str | None:
    named, rest = take_account(text)
    name = named or rest or None
    check_typed({"account": name})
    return name


async def portfolio(command: Invocation) -> None:
    await command.call("get_portfolio", account=_account(command.argument))


async def allocation(command: Invocation) -> None:
    await command.call("get_portfolio", account=_account(command.argument), chart=True)


async def report(command: Invocation) -> None:
    """[YEAR] [ACCOUNT], in either order"""
    text, year = command.argument, None
    if typed := re.search(r"(?<!\S)(\d{4})(?:[/-]\d{2,4})?(?!\S)", text.translate(LATIN_DIGITS)):
        text, year = text[: typed.start()] + text[typed.end() :], int(typed[1])
    given = check_typed({"fiscal_year": year, "account": _account(text)})
    await command.call("get_tax_report", **given)


async def bought(command: Invocation) -> None:
    details = _details(command, command.argument, ("quantity", "symbol", "price"))
    await command.call("record_trade", side="buy", **details)


async def sold(command: Invocation) -> None:
    details = _details(command, command.argument, ("quantity", "symbol", "price"))
    await command.call("record_trade", side="sell", **details)


async def received(command: Invocation) -> None:
    kind, _, rest = command.argument.partition(" ")
    if kind.casefold() not in _EVENTS:
        raise command.misused()
    details = _details(command, rest, _EVENTS[kind.casefold()])
    await command.call("record_event", kind=kind.casefold(), **details)


def _details(command: Invocation, text: str, names: tuple[str, ...]) -> dict[str, Any]:
    """The named values in order, then [DATE] [account NAME]. Nothing is guessed."""
    account, text = take_account(text)
    days, text = take_dates(text, command.today)
    words = join_names(words_of(text))
    if len(words) != len(names) or len(days) > 1:
        raise command.misused()
    values: list[str | Decimal | None] = [
        word if name.endswith("symbol") else read_number(word)
        for name, word in zip(names, words, strict=True)
    ]
    if None in values:
        raise command.misused()
    where = {"date": days[0] if days else None, "account": account}
    return check_typed(dict(zip(names, values, strict=True)) | where)


async def ledger(command: Invocation) -> None:
    await command.call("list_changes", containing=command.argument[:80])


async def undo(command: Invocation) -> None:
    number = read_number(command.argument)
    if command.argument and not (number and number % 1 == 0 and number < 10**9):
        raise command.misused()
    await command.call("undo_change", number=number)


async def import_(command: Invocation) -> None:
    command.say("import.how")


COMMANDS = (
    *map(Command, (portfolio, allocation, report, bought, sold, received, ledger, undo)),
    Command(import_, takes_argument=False),
)
