"""Commands for practice trading."""

from typing import get_args

from agent.commands.invocation import Command, Invocation
from agent.typed import read_number, words_of
from portfolio.paper.account import Status


async def paper(command: Invocation) -> None:
    """Nothing; or buy|sell QUANTITY NAME PRICE; or cancel ID."""
    verb, *rest = words_of(command.argument) or [""]
    match verb.casefold(), rest:
        case "", []:
            await command.call("find_orders")
        case "cancel", [order_id]:
            await command.call("cancel_paper_order", order_id=order_id)
        case ("buy" | "sell") as side, [units, *name, limit] if name:
            quantity, price = read_number(units), read_number(limit)
            if quantity is None or price is None:
                raise command.misused()
            order = {"symbol": " ".join(name), "quantity": quantity, "limit_price": price}
            await command.call("place_paper_order", side=side, **order)
        case _:
            raise command.misused()


async def orders(command: Invocation) -> None:
    """[STATUS | ID | NAME]"""
    said = command.argument.casefold()
    if said in get_args(Status):
        await command.call("find_orders", status=said)
    elif said.removeprefix("ord").removeprefix("-").isdigit():
        await command.call("find_orders", order_id=said)
    else:
        await command.call("find_orders", symbol=command.argument or None)


COMMANDS = (Command(paper, tappable=True), Command(orders))
