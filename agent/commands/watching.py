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
from tools.families.notifications.watchlist import describe

_WORDS: dict[Condition, str] = {
    "above": "above over > mathi माथि up rises badhe बढे",
    "below": "below under < tala muni तल मुनि down falls drops ghate jhare घटे झरे",
    "move": "move moves change % percent pratishat ghatbadh प्रतिशत घटबढ",
    "limit": "limit circuit सर्किट",
    "year_high": "year_high high उच्च",
    "year_low": "year_low low न्यून",
    "disclosure": "disclosure disclosures news suchana सूचना समाचार",
}
_CONDITIONS = {word: condition for condition, words in _WORDS.items() for word in words.split()}
_FILLER = "bhanda vanda bhane pugda puge pugyo भन्दा भने पुग्दा पुगे पुग्यो if when to hits"
_SAYS_NOTHING = regex.compile(
    r"""(?<!\S)(?:
        (?: 52[-\ ]?w(?:eeks?)? | \L<filler> )(?!\S)
      | (?=upper|lower) (?<=\S\s+) \w{5} (?=\s+(?:circuit|limit))  # first, UPPER is a symbol
      | [-+±] (?=\s*[\d.]+\s*%) | ±
    )""",
    regex.VERBOSE | regex.IGNORECASE,
    filler=_FILLER.split(),
)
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
    # "600mathi" is two words, but C30MF is one symbol.
    spaced = regex.sub(r"([<>%])=?|(?<=(?<![^\s<>=])[\d.,]{1,20})(?=[^\d\s.,]+$)", r" \1 ", text)
    conditions, numbers, name = set(), [], []
    for word in words_of(_SAYS_NOTHING.sub("", spaced)):
        if word.casefold() in _CONDITIONS:
            conditions.add(_CONDITIONS[word.casefold()])
        elif (number := read_number(word)) is not None:
            numbers.append(number)
        else:
            name.append(word)
    if "move" in conditions:  # "down 5%": the reply says that it is watched both ways
        conditions -= {"above", "below"}
    if not name or len(conditions) > 1 or len(numbers) > 1:
        raise command.misused()
    condition, value = next(iter(conditions), None), next(iter(numbers), None)
    check_typed({"price": value})
    return {"symbol": " ".join(name), "condition": condition, "value": value}


async def alert(command: Invocation) -> None:
    asked, words = await _read(command), command.turn.words
    if asked["condition"] or asked["value"] is not None:
        await command.call("change_watchlist", action="add", **asked)
        return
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
    if asked["condition"] is None and asked["value"] is None:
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
