"""Commands for practice trading."""

from dataclasses import replace

from agent.commands.arguments.trade_terms import read_trade
from agent.commands.invocation import Command, Invocation
from agent.parsing.command_values import LATIN_DIGITS
from agent.parsing.trade_arguments import spellings, take_keywords
from tools.arguments import check_typed

_VERBS = spellings(
    buy="buy kin kina kinne kinnus kharid किन किन्ने किन्नुस् खरिद",
    sell="sell bech becha bechne bechnus bikri बेच बेच्ने बेच्नुस् बिक्री",
    cancel="cancel radda रद्द",
)
_STATUSES = spellings(
    open="open pending khula खुला",
    filled="filled mileko मिलेको",
    cancelled="cancelled canceled radda रद्द",
    expired="expired sakiyeko सकिएको",
)


def _order_id(text: str) -> str | None:
    number = text.translate(LATIN_DIGITS).casefold().removeprefix("ord").lstrip("- ")
    return number if number.isascii() and number.isdigit() and len(number) <= 15 else None


async def paper(command: Invocation) -> None:
    """Nothing; or buy|sell with a trade's terms, in any order; or cancel ID."""
    verbs, rest = take_keywords(command.argument, _VERBS)
    match list(verbs):
        case [] if not rest:
            await orders(replace(command, name="orders"))
        case ["cancel"] if not rest:  # each has a button that cancels it
            await orders(replace(command, name="orders", argument="open"))
        case ["cancel"] if order_id := _order_id(rest):
            await command.call("cancel_paper_order", order_id=order_id)
        case ["buy" | "sell" as side]:
            terms = await read_trade(command, rest, ("quantity", "price"))
            order = {"quantity": terms.figures["quantity"], "limit_price": terms.figures["price"]}
            await command.call(
                "place_paper_order", side=side, symbol=terms.names[0], **check_typed(order)
            )
        case ["cancel"]:
            raise command.fault("order_number", words=rest[:80])
        case []:
            sides = tuple(word for word, verb in _VERBS.items() if verb != "cancel")
            raise command.ask("side", after=command.argument, keywords=sides)
        case _:
            raise command.fault("only_one_of", choices=sorted(verbs))


async def orders(command: Invocation) -> None:
    """[STATUS | ID | NAME] [page:N]"""
    which = command.without_page()
    if status := _STATUSES.get(which.casefold()):
        await command.call_for_page("find_orders", status=status)
    elif order_id := _order_id(which):
        await command.call("find_orders", order_id=order_id)
    else:
        await command.call_for_page("find_orders", symbol=which or None)


COMMANDS = (Command(paper, tappable=True), Command(orders, tappable=True))
