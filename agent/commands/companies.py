"""Commands about companies' reports and disclosures, and the indices' records."""

from dataclasses import replace

import regex

from agent.commands import market
from agent.commands.arguments.company_arguments import company_and_words
from agent.commands.invocation import Command, Invocation
from agent.parsing.periods import take_periods
from market.symbols.indices import index_named, sector_named

_FILE_ID = regex.compile(r"[^\x00-\x1f]{1,60}/[0-9]{1,2}")


async def compare(command: Invocation) -> None:
    """SECTOR | NAME [NAME]... With a period or an index, it is their returns that are compared."""
    days, rest = command.dates()
    periods, rest = take_periods(await command.with_figures(rest), command.today)
    names = await command.names(rest)
    listed = (await command.services.exchange.board()).securities
    only_a_name = not (days or periods or names[1:] or names[0].upper() in listed)
    sector = sector_named(names[0]) if only_a_name else None
    if sector == "mutual_fund":  # funds file no reports
        await command.call("screen_stocks", sort_by="nav_discount")
    elif sector:
        await command.call("compare_sector", sector=sector)
    elif days or periods or any(n.upper() not in listed and index_named(n) for n in names):
        await market.history(replace(command, name="history"))
    else:
        await command.call("get_fundamentals", symbols=names)


async def attachment(command: Invocation) -> None:
    """FILE_ID, as a button gives it; or [NAME] [WORDS], for the newest such notice's file."""
    if _FILE_ID.fullmatch(command.required()):
        await command.call("get_announcements", kind="disclosures", send_file=command.argument)
    else:
        asked = await company_and_words(command, command.argument)
        await command.call("get_announcements", kind="disclosures", send_file="newest", **asked)


async def ath(command: Invocation) -> None:
    """[INDEX | NAME]. A company's highest close is in its whole history, with its caveats."""
    name = command.argument or "nepse"
    listed = (await command.services.exchange.board()).securities
    if name.upper() not in listed and index_named(name):
        await command.call("get_index_value", index=name, all_time_high=True)
    else:
        await command.call("get_price_history", symbol=name, period="all")


COMMANDS = tuple(Command(run, tappable=True) for run in (compare, attachment, ath))
