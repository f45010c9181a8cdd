"""The command that shows how the user's money has done."""

from agent.commands.invocation import Command, Invocation
from agent.parsing.command_values import take_account
from agent.parsing.periods import TypedPeriod, take_periods
from tools.arguments import check_typed
from tools.periods import Span

_EVERY_ACCOUNT = {"", "sabai", "सबै"}


async def performance(command: Invocation) -> None:
    """[PERIOD | DATE [DATE]] [SYMBOL or ACCOUNT] [account NAME], in any order"""
    days, rest = command.dates()
    periods, rest = take_periods(rest, command.today)
    periods = [period for period in periods if period.period != "all"]
    if len(days) > 2 or len(periods) + bool(days) > 1:
        raise command.fault("one_period")
    start, end, length = periods[0] if periods else TypedPeriod()
    if days:
        start, end = days[0], days[1] if days[1:] else None
    if length:
        start = Span(None, None, length).first_day(command.today)  # type: ignore[arg-type]
    for day in (start, end):
        check_typed({"date": day})
    named, rest = take_account(rest)
    account = named or (None if rest.casefold() in _EVERY_ACCOUNT else rest)
    given = {"account": account, "symbol": rest if named and rest else None}
    check_typed(given)
    await command.call("get_performance", start=start, end=end, **given)


COMMANDS = (Command(performance, tappable=True),)
