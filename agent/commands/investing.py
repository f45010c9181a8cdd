"""Commands about the user's own holdings."""

from agent.commands.invocation import Command, Invocation
from agent.typed import read_date, read_number
from tools.results import Refusal

_FILLER = frozenset(["at", "@", "on", "rs", "rs.", "kitta", "कित्ता", "ma", "मा", "रु", "रु."])


async def portfolio(command: Invocation) -> None:
    await command.call("get_portfolio", account=command.argument or None)


async def bought(command: Invocation) -> None:
    await _record(command, "buy")


async def sold(command: Invocation) -> None:
    await _record(command, "sell")


async def _record(command: Invocation, side: str) -> None:
    """QUANTITY SYMBOL PRICE [DATE] [ACCOUNT]"""
    words = [w for w in command.argument.replace("@", " ").split() if w.casefold() not in _FILLER]
    if len(words) < 3:
        raise command.misused()
    quantity, symbol, price, rest = (
        read_number(words[0]),
        words[1],
        read_number(words[2]),
        words[3:],
    )
    try:
        day = read_date(rest[0], command.today) if rest else None
    except ValueError as error:
        raise Refusal("bad_date", typed=rest[0]) from error
    account = rest[1:] if day else rest
    # An account that begins with a digit is far more likely a date that we could not read.
    if quantity is None or price is None or any(word[0].isdigit() for word in account):
        raise command.misused()
    await command.call(
        "record_trade",
        side=side,
        symbol=symbol,
        quantity=quantity,
        price=price,
        date=day,
        account=" ".join(account) or None,
    )


COMMANDS = (Command(portfolio), Command(bought), Command(sold))
