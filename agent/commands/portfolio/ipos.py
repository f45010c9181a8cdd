"""Commands that follow an IPO for each of the user's accounts."""

import regex

from agent.commands.invocation import Command, Invocation
from agent.parsing.command_values import only_rupees, take_account, take_dates
from agent.parsing.trade_arguments import read_terms, spellings, take_keywords
from tools.arguments import check_typed

_TICK = regex.compile(r"(#\w{10}) (\w{8}) (applied|allotted|not_allotted)")
_ACCOUNTS = regex.compile(r"(?i)(?<!\S)(?:accounts?|for|khata|खाता):?\s(?=\S)")
_OWNER = regex.compile(r"(?i)(?:(?<!\S)ko|को)\s(?:khata|खाता|account)")
_AS = regex.compile(r"(?i)(?<!\S)as\s")
_NOT = spellings(no="no not none chhaina chaina parena छैन परेन")
_ALL = spellings(all="all everyone sabai सबै")
_VIEWS = spellings(
    own="applied apply applications allotted allotment blocked checklist status result results "
    "my mine mero bhareko pareko natija मेरो भरेको परेको नतिजा",
    current="open upcoming coming current new list all sabai khuleko aaune सबै खुलेको आउने नयाँ",
)
_LONGEST_COMPANY = 200


async def show_issues(command: Invocation) -> None:
    """[COMPANY]. A word such as "applied" or "results" asks for the user's own checklist."""
    views, company = take_keywords(command.argument, _VIEWS)
    if "own" in views:
        await command.call("get_ipo_checklist", company=_company(company))
    else:  # beside other words, "new" may be part of a name
        name = command.argument[:80] if company.strip() else None
        await command.call("get_announcements", kind="offerings", symbol=name)


async def checklist(command: Invocation) -> None:
    """[COMPANY], or the data of one of its buttons"""
    if tick := _TICK.fullmatch(command.argument):
        await command.call("tick_ipo", company=tick[1], account=tick[2], stage=tick[3])
    else:
        await command.call("get_ipo_checklist", company=_company(command.argument))


async def applied(command: Invocation) -> None:
    await _note(command, "applied")


async def allotted(command: Invocation) -> None:
    await _note(command, "allotted")


async def listed(command: Invocation) -> None:
    """[COMPANY] [as SYMBOL]"""
    company, *symbol = _AS.split(command.argument, maxsplit=1)
    await command.call(
        "track_ipo",
        action="listed",
        company=_company(company),
        symbol="".join(symbol).strip()[:80] or None,
    )


def _company(text: str) -> str | None:
    return " ".join(text.split())[:_LONGEST_COMPANY] or None


def _take_accounts(text: str) -> tuple[str | None, str]:
    if _OWNER.search(text):
        return take_account(text)
    rest, *named = _ACCOUNTS.split(text, maxsplit=1)
    if named:
        return " ".join(named[0].split()), rest
    everyone, rest = take_keywords(text, _ALL)
    return "all" if everyone else None, rest


async def _note(command: Invocation, action: str) -> None:
    """[not] [UNITS] COMPANY [PRICE] [DATE] [account NAME, NAME]"""
    if not command.argument:
        await command.call("get_ipo_checklist")
        return
    days, text = take_dates(only_rupees(command.argument), command.today)
    if len(days) > 1:
        raise command.fault("one_date")
    denied, text = take_keywords(text, _NOT)
    accounts, text = _take_accounts(text)
    shapes = ((), ("quantity",), ("price",), ("quantity", "price"))
    terms = next(filter(None, (read_terms(text, figures, {}) for figures in shapes)), None)
    if terms is None or len(terms.names) > 1:
        raise command.misused()
    await command.call(
        "track_ipo",
        action=f"not_{action}" if denied else action,
        company=_company("".join(terms.names)),
        accounts=accounts,
        **check_typed({**terms.figures, "date": days[0] if days else None}),
    )


COMMANDS = (
    *(Command(run, tappable=True) for run in (checklist, listed)),
    *map(Command, (applied, allotted)),
)
