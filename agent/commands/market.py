"""Commands about the market."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Any

from agent.commands.arguments.company_arguments import company_and_chart, company_and_words
from agent.commands.arguments.technical import screen, take_indicators
from agent.commands.invocation import Command, Invocation
from agent.commands.portfolio import own_dividends
from agent.commands.portfolio.ipos import show_issues
from agent.parsing.periods import TypedPeriod, take_periods
from tools.arguments import check_typed

_HOLIDAY = re.compile(r"[^\d\x00-\x1f]{1,60}")
_DAYS_AHEAD = {"tomorrow": 1, "bholi": 1, "voli": 1, "भोलि": 1, "भोली": 1, "parsi": 2, "पर्सि": 2}


async def price(command: Invocation) -> None:
    for symbol in await command.names(command.argument):
        await command.call("get_stock_price", symbol=symbol)


async def company(command: Invocation) -> None:
    await command.call("get_company_profile", **company_and_chart(command.required()))


async def index(command: Invocation) -> None:
    await command.call("get_index_value", index=command.argument or None)


async def market(command: Invocation) -> None:
    await command.call("get_market_summary")


async def history(command: Invocation) -> None:
    await command.call("get_price_history", **await _subjects_and_period(command))


async def chart(command: Invocation) -> None:
    indicators, rest = take_indicators(command.argument)
    asked = await _subjects_and_period(replace(command, argument=rest))
    asked["indicators"] = indicators or None
    await command.call(
        "get_price_history", **asked | {"period": asked["period"] or "6m"}, chart=True
    )


async def heatmap(command: Invocation) -> None:
    await command.call("get_market_summary", heat_map=True)


async def _subjects_and_period(command: Invocation) -> dict[str, Any]:
    """NAME [vs NAME]... [PERIOD | DATE [DATE]]"""
    days, rest = command.dates()
    periods, rest = take_periods(await command.with_figures(rest), command.today)
    if len(days) > 2 or len(periods) + bool(days) > 1:
        raise command.fault("one_period")
    if days:  # with one date, /history gives that day's price, and /chart draws from then to now
        periods = [
            TypedPeriod(days[0], days[-1] if days[1:] or command.name == "history" else None)
        ]
    span = periods[0] if periods else TypedPeriod()
    for day in (span.start, span.end):
        check_typed({"date": day})
    first, *others = await command.names(rest)
    return {"symbol": first, "compare_with": others or None} | span._asdict()


async def news(command: Invocation) -> None:
    """[NAME] [WORDS] [page:N]"""
    asked = await company_and_words(command, command.without_page())
    await command.call_for_page("get_announcements", kind="disclosures", **asked)


async def dividends(command: Invocation) -> None:
    if own_dividends.is_asked_for(command.argument):
        await own_dividends.answer(command)
        return
    symbol = command.without_page() or None
    await command.call_for_page("get_announcements", kind="dividends", symbol=symbol)


async def ipo(command: Invocation) -> None:
    await show_issues(command)


async def calendar(command: Invocation) -> None:
    days, rest = command.dates()
    if ahead := _DAYS_AHEAD.get(rest.casefold()):
        days, rest = [*days, command.today + timedelta(days=ahead)], ""
    if len(days) > 1 or (rest and (days or not _HOLIDAY.fullmatch(rest))):
        raise command.fault("one_day")
    await command.call("get_calendar", date=days[0] if days else None, holiday=rest or None)


COMMANDS = (
    *(Command(run, tappable=True) for run in (price, company, index, history, chart, screen)),
    *(Command(run, tappable=True) for run in (news, dividends, calendar)),
    *(Command(run, takes_argument=False, tappable=True) for run in (market, heatmap)),
    Command(ipo, tappable=True),
)
