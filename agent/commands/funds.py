"""Commands about mutual funds: their NAVs, and the user's SIPs."""

import re

from agent.commands.invocation import Command, Invocation
from agent.parsing.command_values import (
    LATIN_DIGITS,
    only_rupees,
    read_number,
    take_account,
    take_dates,
    words_of,
)
from agent.parsing.trade_arguments import spellings, take_keywords
from tools.arguments import check_typed
from tools.results import Refusal

_OPEN_ENDED = frozenset(["open", "open-ended", "open ended", "khula", "खुला", "खुलामुखी"])
_CLOSED_END = frozenset(["", "closed", "closed-end", "closed end", "discount", "banda", "बन्दमुखी"])
_SIP_WORDS = spellings(
    stop="stop cancel remove end banda बन्द",
    paid="paid tire tireko तिरें तिरेँ तिरेको",
    sambat="gate bs गते",
    idle="add start monthly every month day the per nav mahina harek महिना हरेक tarikh तारिख",
)
_SHOWN = re.compile(r"#([0-9a-f]{8})")
_ORDINAL = re.compile(r"(?i)\b(\d{1,2})(?:st|nd|rd|th)\b")
_NUMBERED_FUND = re.compile(r"(?i)\bni 31\b")
_LONGEST_MONTH = 32


async def nav(command: Invocation) -> None:
    """[FUND | open] [page:N]"""
    asked = command.without_page()
    if asked.casefold() in _CLOSED_END:
        await command.call_for_page("rank_closed_end_funds")
    elif asked.casefold() in _OPEN_ENDED:
        await command.call("list_open_ended_funds")
    else:
        await command.call("get_fund_nav", symbol=asked)


async def sip(command: Invocation) -> None:
    """Nothing | FUND AMOUNT DAY [gate] | stop [FUND] | paid [FUND] [NAV] [DATE]"""
    shown = _SHOWN.search(command.argument)
    typed = _NUMBERED_FUND.sub("NI31", only_rupees(_SHOWN.sub("", command.argument)))
    account, text = take_account(typed.translate(LATIN_DIGITS))
    days, text = take_dates(text, command.today)
    if len(days) > 1:
        raise command.fault("one_date")
    said, text = take_keywords(_ORDINAL.sub(r"\1", text), _SIP_WORDS)
    words = [(word, read_number(word)) for word in words_of(text)]
    numbers = [number for _, number in words if number is not None]
    symbol = " ".join(word for word, number in words if number is None)[:80] or None
    date = days[0] if days else None
    check_typed({"account": account, "date": date})

    if not command.argument:
        await command.call("list_sips")
    elif "stop" in said and "paid" not in said and not numbers:
        await command.call("stop_sip", symbol=symbol, account=account)
    elif "paid" in said and "stop" not in said and len(numbers) <= 1:
        given = check_typed({"price": numbers[0] if numbers else None})
        given |= {"symbol": symbol, "account": account, "date": date}
        await command.call("record_instalment", **given, shown=shown[1] if shown else None)
    elif symbol and said.isdisjoint(("stop", "paid")) and len(numbers) == 2 and not date:
        day, amount = sorted(numbers)
        if day % 1 or not 1 <= day <= _LONGEST_MONTH:
            raise Refusal("bad_sip_day")
        given = check_typed({"amount": amount, "symbol": symbol, "account": account})
        calendar = "sambat" if "sambat" in said else "gregorian"
        await command.call("set_sip", **given, day_of_month=int(day), calendar=calendar)
    else:
        raise command.misused()


COMMANDS = (Command(nav, tappable=True), Command(sip, tappable=True))
