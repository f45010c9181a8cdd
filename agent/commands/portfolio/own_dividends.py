"""`/dividends mine` and `/dividends record`, which are about the user's own holdings."""

import re

from agent.commands.invocation import Invocation
from agent.parsing.command_values import take_account, take_fiscal_year
from tools.arguments import check_typed

_MINE = frozenset(["mine", "my", "mero", "hamro", "मेरो", "हाम्रो"])
_RECORD = "record"
_EVERY_ACCOUNT = frozenset(["", "all", "sabai", "सबै"])
_SHOWN = re.compile(r"shown:([0-9a-f]{10})")


def is_asked_for(argument: str) -> bool:
    return not (_MINE | {_RECORD}).isdisjoint(argument.casefold().split())


async def answer(command: Invocation) -> None:
    """mine | record, and [YEAR] [SYMBOL or ACCOUNT] [account NAME], in any order"""
    shown = _SHOWN.search(command.argument)
    typed = _SHOWN.sub("", command.argument).casefold().split()
    text = " ".join(word for word in typed if word not in _MINE and word != _RECORD)
    year, text = take_fiscal_year(text, command.today)
    named, rest = take_account(text)
    account = named or (None if rest in _EVERY_ACCOUNT else rest)
    symbol = rest if named and rest else None
    given = check_typed({"fiscal_year": year, "account": account, "symbol": symbol})
    if _RECORD in typed:
        await command.call("record_dividends", **given, shown=shown[1] if shown else None)
    else:
        await command.call("get_own_dividends", **given)
