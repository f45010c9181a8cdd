"""Commands for practice trading."""

from agent.commands.invocation import Command, Invocation
from agent.parsing.command_values import LATIN_DIGITS
from agent.parsing.trade_arguments import read_terms, spellings, take_keywords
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
            await command.call("find_orders")
        case ["cancel"] if not rest:  # each has a button that cancels it
            await command.call("find_orders", status="open")
        case ["cancel"] if order_id := _order_id(rest):
            await command.call("cancel_paper_order", order_id=order_id)
        case ["buy" | "sell" as side]:
            terms = read_terms(await command.with_figures(rest), ("quantity", "price"), {})
            if terms is None or not terms.names:
                raise command.misused()
            if len(terms.names) > 1:
                raise await command.too_many(terms.names)
            order = {"quantity": terms.figures["quantity"], "limit_price": terms.figures["price"]}
            await command.call(
                "place_paper_order", side=side, symbol=terms.names[0], **check_typed(order)
            )
        case _:
            raise command.misused()


async def orders(command: Invocation) -> None:
    """[STATUS | ID | NAME]"""
    if status := _STATUSES.get(command.argument.casefold()):
        await command.call("find_orders", status=status)
    elif order_id := _order_id(command.argument):
        await command.call("find_orders", order_id=order_id)
    else:
        await command.call("find_orders", symbol=command.argument or None)


COMMANDS = (Command(paper, tappable=True), Command(orders))
