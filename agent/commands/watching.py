"""Commands for the watchlist, alerts and deadlines."""

from decimal import Decimal
from typing import Any

import regex

from agent.commands.invocation import Command, Invocation
from agent.commands.settings import switch
from agent.parsing.command_values import read_number, words_of
from market.symbols.names import Stray
from market.values import Security
from messaging.replies import Button, Card
from portfolio.alerts.conditions import Condition
from tools.arguments import check_typed
from tools.families.notifications.watchlist_names import describe, means_holdings
from tools.results import PublicRefusal

_WORDS: dict[Condition, str] = {
    "above": "above over > mathi माथि up rises badhe बढे",
    "below": "below under < tala muni तल मुनि down falls drops ghate jhare घटे झरे",
    "move": "move moves change % percent pratishat ghatbadh प्रतिशत घटबढ",
    "fall": "fall fell drop girawat गिरावट",
    "rise": "rise gain gains badhot बढोत्तरी",
    "trailing": "trailing trail tsl ट्रेलिङ",
    "volume": "volume vol भोल्युम परिमाण",
    "rsi_above": "rsi_above overbought",
    "rsi_below": "rsi_below oversold",
    "limit": "limit circuit सर्किट",
    "year_high": "year_high high उच्च",
    "year_low": "year_low low न्यून",
    "disclosure": "disclosure disclosures news suchana सूचना समाचार",
}
_CONDITIONS = {word: condition for condition, words in _WORDS.items() for word in words.split()}
_FILLER = "bhanda vanda bhane pugda puge pugyo भन्दा भने पुग्दा पुगे पुग्यो if when to hits"
_RSI = ("rsi", "आरएसआई")
_BESIDE: dict[Condition, str] = {
    "trailing": "stop loss stoploss sl स्टप लस",
    "volume": "x × times unusual average guna गुणा",
}
"""Words that add nothing to a condition, and could be part of a name without it."""
_SIGN = regex.compile(r"(?<!\S)([-+])(?= ?[\d.]{1,20} ?%)")
_SAYS_NOTHING = regex.compile(
    r"""(?<!\S)(?:
        (?: 52[-\ ]?w(?:eeks?)? | \L<filler> )(?!\S)
      | (?=upper|lower) (?<=\S\s+) \w{5} (?=\s+(?:circuit|limit))  # first, UPPER is a symbol
      | ±
    )""",
    regex.VERBOSE | regex.IGNORECASE,
    filler=_FILLER.split(),
)
_ONE_WAY: dict[Condition, Condition] = {"above": "rise", "below": "fall"}
_RSI_WAYS: dict[Condition, Condition] = {
    "above": "rsi_above",
    "rise": "rsi_above",
    "below": "rsi_below",
    "fall": "rsi_below",
}
_EVERYTHING = ("all", "everything", "sabai", "sab", "सबै", "सब")
_SUGGESTED: tuple[tuple[Condition, Decimal | None], ...] = (
    ("move", Decimal(5)),
    ("limit", None),
    ("year_high", None),
    ("year_low", None),
    ("disclosure", None),
)


async def _read(command: Invocation) -> dict[str, Any]:
    """NAME [CONDITION] [NUMBER], in any order."""
    text = await command.with_figures(command.required())
    text = _SIGN.sub(lambda sign: "fall " if sign[1] == "-" else "rise ", text.replace("+-", "±"))
    text = regex.sub(r"(?<=\d)[x×](?!\S)", " x", text)
    # "600mathi" is two words, but C30MF is one symbol.
    spaced = regex.sub(r"([<>%])=?|(?<=(?<![^\s<>=])[\d.,]{1,20})(?=[^\d\s.,]+$)", r" \1 ", text)
    conditions: set[Condition] = set()
    numbers, name = [], []
    for word in words_of(_SAYS_NOTHING.sub("", spaced)):
        if word.casefold() in _CONDITIONS:
            conditions.add(_CONDITIONS[word.casefold()])
        elif (number := read_number(word)) is not None:
            numbers.append(number)
        else:
            name.append(word)
    is_rsi = any(word.casefold() in _RSI for word in name)
    conditions = _of_the_rsi(conditions, numbers) if is_rsi else _combined(conditions)
    idle = {*_RSI, *(word for one in conditions for word in _BESIDE.get(one, "").split())}
    name = [word for word in name if word.casefold() not in idle]
    if not name or len(conditions) > 1 or len(numbers) > 1:
        raise command.misused()
    condition, value = next(iter(conditions), None), next(iter(numbers), None)
    check_typed({"price": value})
    return {"symbol": " ".join(name), "condition": condition, "value": value}


def _combined(said: set[Condition]) -> set[Condition]:
    """Several words may name one condition, as "down" and "%" name a fall."""
    if "trailing" in said:
        return said - {"move", "below", "fall"}
    if "volume" in said:
        return said - {"above", "year_high"}
    if "move" in said or "fall" in said or "rise" in said:
        ways = {_ONE_WAY.get(one, one) for one in said - {"move"}}
        if "move" not in said and said & {"above", "below"}:  # "fall below 500"
            return said - {"fall", "rise"}
        return {"move"} if ways in (set(), {"fall", "rise"}) else ways
    return said


def _of_the_rsi(said: set[Condition], numbers: list[Decimal]) -> set[Condition]:
    """The RSI conditions that the words may mean. A bare number of 50 or more means "above"."""
    if not said and numbers:
        return {"rsi_above" if numbers[0] >= 50 else "rsi_below"}
    ways = {_RSI_WAYS.get(one, one) for one in said}
    return ways if ways and ways <= {"rsi_above", "rsi_below"} else {"rsi_above", "rsi_below"}


async def alert(command: Invocation) -> None:
    asked, words = await _read(command), command.turn.words
    if asked["condition"] or asked["value"] is not None:
        await command.call("change_watchlist", action="add", **asked)
        return
    if means_holdings(asked["symbol"]):
        raise PublicRefusal("alert_not_for_holdings")
    security = (await command.services.exchange.board()).names.find(asked["symbol"])
    if isinstance(security, Stray):
        raise command.not_understood(security.words)
    if not isinstance(security, Security):
        raise command.misused()
    buttons = tuple(
        Button.running(
            describe(words, kind, value), f"alert {security.symbol} {kind} {value or ''}".strip()
        )
        for kind, value in _SUGGESTED
    )
    lines = words("watch.which_alert", symbol=security.symbol).splitlines()
    command.turn.say(Card(lines=tuple(lines), buttons=buttons))


async def watch(command: Invocation) -> None:
    await _change_each(command, "add")


async def unwatch(command: Invocation) -> None:
    if command.argument.casefold() in _EVERYTHING:
        await command.call("clear_watchlist")
    else:
        await _change_each(command, "remove")


async def _change_each(command: Invocation, action: str) -> None:
    """Several names, or else one name and perhaps an alert."""
    asked = await _read(command)
    if (
        asked["condition"] is None
        and asked["value"] is None
        and not means_holdings(asked["symbol"])
    ):
        names = await command.names(asked["symbol"])
        if len(names) > 1:
            await command.call("change_watched_symbols", action=action, symbols=names)
            return
        asked["symbol"] = names[0]
    await command.call("change_watchlist", action=action, **asked)


async def watchlist(command: Invocation) -> None:
    await command.call("get_watchlist")


async def deadlines(command: Invocation) -> None:
    if command.argument:
        await command.call("change_settings", deadlines=switch(command))
    else:
        await command.call("get_deadlines")


async def done(command: Invocation) -> None:
    """[SYMBOL], or from a button the deadline's key."""
    await command.call("mark_done", which=command.argument[:40])


COMMANDS = (
    Command(watchlist, takes_argument=False, tappable=True),
    Command(deadlines),
    *(Command(run, tappable=True) for run in (watch, alert, unwatch, done)),
)
