"""Commands about the user's own holdings."""

from agent.commands.invocation import Command, Invocation
from agent.typed import read_number, words_of

_FILLER = frozenset(["at", "@", "on", "rs", "rs.", "kitta", "कित्ता", "ma", "मा", "रु", "रु."])


async def portfolio(command: Invocation) -> None:
    await command.call("get_portfolio", account=command.argument or None)


async def bought(command: Invocation) -> None:
    await _record(command, "buy")


async def sold(command: Invocation) -> None:
    await _record(command, "sell")


async def _record(command: Invocation, side: str) -> None:
    """QUANTITY SYMBOL PRICE [DATE] [ACCOUNT]"""
    days, rest = command.dates()
    words = [w for w in words_of(rest.replace("@", " ")) if w.casefold() not in _FILLER]
    if len(words) < 3 or len(days) > 1:
        raise command.misused()
    quantity, symbol, price, account = (
        read_number(words[0]),
        words[1],
        read_number(words[2]),
        words[3:],
    )
    # An account that begins with a digit is far more likely a date that we could not read.
    if quantity is None or price is None or any(word[0].isdigit() for word in account):
        raise command.misused()
    await command.call(
        "record_trade",
        side=side,
        symbol=symbol,
        quantity=quantity,
        price=price,
        date=days[0] if days else None,
        account=" ".join(account) or None,
    )


COMMANDS = (Command(portfolio), Command(bought), Command(sold))
