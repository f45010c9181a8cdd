"""Commands about which brokers bought and sold."""

from datetime import timedelta
from typing import Any

import regex

from agent.commands.invocation import Command, Invocation
from agent.parsing.command_values import LATIN_DIGITS, take_dates
from agent.parsing.periods import TypedPeriod, take_periods
from tools.arguments import check_typed

_NUMBER_FIRST = regex.compile(
    r"(?i)(?:(?:no\.?|number|#|नं\.?) ?)?(\d{1,3})(?: (?:no|नं|नम्बर)\.?)?(?: (.*+))?"
)
_THE_MARKET = frozenset(["nepse", "market", "नेप्से"])


async def floorsheet(command: Invocation) -> None:
    """[NAME] [BROKER] [PERIOD | DATE [DATE]]"""
    span, rest = await _take_span(command, command.argument)
    name, _, last = rest.rpartition(" ")
    asked = {"symbol": name, "broker": int(last)} if _is_a_number(last) else {"symbol": rest}
    if not asked["symbol"] or str(asked["symbol"]).casefold() in _THE_MARKET:
        del asked["symbol"]
    await command.call("show_broker_activity", **asked, **span)


async def broker(command: Invocation) -> None:
    """[NUMBER [NAME] | BROKER'S NAME] [PERIOD | DATE [DATE]]"""
    text = " ".join(command.argument.translate(LATIN_DIGITS).split())
    numbered = _NUMBER_FIRST.fullmatch(text)
    span, rest = await _take_span(command, (numbered[2] or "") if numbered else text)
    if numbered:
        asked = {"broker": numbered[1], "symbol": rest or None}
    else:
        asked = {"broker": rest or None}
    await command.call("show_broker_activity", **asked, **span)


def _is_a_number(word: str) -> bool:
    return word.isdecimal() and len(word) <= 3 and int(word) > 0


async def _take_span(command: Invocation, text: str) -> tuple[dict[str, Any], str]:
    """The tool's arguments for the days that were typed, and the rest of the text."""
    days, rest = take_dates(text, command.today)
    periods, rest = take_periods(await command.with_figures(rest), command.today)
    if len(days) > 2 or len(periods) + bool(days) > 1:
        raise command.fault("one_period")
    span = periods[0] if periods else TypedPeriod()
    if days:
        span = TypedPeriod(days[0], days[-1])
    elif span.start:  # which is the day before, as a return is measured from that
        span = span._replace(start=span.start + timedelta(days=1))
    for day in (span.start, span.end):
        check_typed({"date": day})
    return span._asdict(), " ".join(rest.split())[:80]


COMMANDS = (Command(floorsheet, tappable=True), Command(broker, tappable=True))
