"""Commands about the market."""

from agent.commands.invocation import Command, Invocation


async def price(command: Invocation) -> None:
    if not command.argument:
        raise command.misused()
    await command.call("get_stock_price", symbol=command.argument)


async def company(command: Invocation) -> None:
    if not command.argument:
        raise command.misused()
    await command.call("get_company_profile", symbol=command.argument)


async def index(command: Invocation) -> None:
    await command.call("get_index_value", index=command.argument or None)


COMMANDS = (Command(price), Command(company), Command(index))
