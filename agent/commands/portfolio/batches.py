"""A message with several trades in it: pasted brokers' texts, typed lines, or both."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeAlias

import regex

from agent.commands.invocation import Invocation
from agent.parsing.broker_texts import BrokerText, is_from_a_broker, read_texts
from agent.parsing.command_values import take_account
from portfolio.entries import account_name
from tools.arguments import Side, check_typed
from tools.families.portfolio.recording.batches import MOST_TRADES, BatchTrade, Confirmation
from tools.results import Refusal

LineReader: TypeAlias = Callable[[Invocation], Awaitable[dict[str, Any]]]
"""Gives a typed trade's symbol, quantity, price, date and account."""

_COMMAND = regex.compile(r"(?i)(?:/(?=\w)|(?=(?:bought|sold|hold)\b))(\w++)(?:@\w++)?\s*+")
_SIDES: dict[str, Side] = {"bought": "buy", "sold": "sell"}


def is_a_batch(argument: str) -> bool:
    """One trade may run over several lines, but then only one has a name and two figures."""
    lines = [line.strip() for line in argument.splitlines()]
    whole = [line for line in lines if len(regex.findall(r"(?<![\d/.,-])\d", line)) > 1]
    return is_from_a_broker(argument) or len(whole) > 1 or any(map(_COMMAND.match, lines[1:]))


def lines_of(command: Invocation) -> tuple[list[Invocation], str | None]:
    """Each line as a command of its own, and the account that a line names for all of them."""
    lines, name, account = [], command.name, None
    for line in filter(None, map(str.strip, command.argument.splitlines())):
        named, rest = take_account(line)
        if named and not rest:
            account = check_typed({"account": named})["account"]
        elif is_from_a_broker(line):
            lines.append(replace(command, argument=line))
        else:
            typed = _COMMAND.match(line)
            name = typed[1].casefold() if typed else name
            lines.append(replace(command, name=name, argument=line[typed.end() if typed else 0 :]))
    if len(lines) > MOST_TRADES:
        raise Refusal("too_many_trades", cap=MOST_TRADES)
    return lines, account


async def read_line(line: Invocation, read: LineReader, names: tuple[str, ...]) -> dict[str, Any]:
    """Refuses the whole message for a line that is unclear, and asks nothing about it."""
    unread = Refusal("unread_line", line=f"{line.turn.words.slash}{line.name} {line.argument}"[:80])
    if line.name not in names:
        raise unread
    kind, line.turn.kind = line.turn.kind, "refused"  # so that no question is left open
    try:
        return await read(line)
    except Refusal as refusal:
        raise unread from refusal
    finally:
        line.turn.kind = kind


async def record_batch(command: Invocation, read: LineReader) -> None:
    """Shows one card for each account."""
    lines, for_all = lines_of(command)
    accounts: defaultdict[str | None, list[Confirmation]] = defaultdict(list)
    texts: list[BrokerText | None] = []
    for line in lines:
        if is_from_a_broker(line.argument):
            texts += (pasted := read_texts(line.argument, command.today))
            account, found = for_all, [_confirmation(text) for text in pasted if text]
        else:
            typed = await read_line(line, read, tuple(_SIDES))
            trade = BatchTrade(_SIDES[line.name], *(typed[name] for name in BatchTrade._fields[1:]))
            account = typed["account"] or for_all
            found = [Confirmation(typed["date"] or command.today, [trade])]
        if found:
            accounts[account and account_name(account)] += found
    if command.turn.shared and texts:
        raise Refusal("text_in_a_group")
    if sum(len(each.trades) for found in accounts.values() for each in found) > MOST_TRADES:
        raise Refusal("too_many_trades", cap=MOST_TRADES)
    if unread := [str(number) for number, text in enumerate(texts, start=1) if text is None]:
        command.say("batch.unread" if texts[1:] else "batch.unread_one", numbers=", ".join(unread))
    for account, confirmations in accounts.items():
        await command.call("record_trades", confirmations=confirmations, account=account)


def _confirmation(text: BrokerText) -> Confirmation:
    trades = [BatchTrade(*trade) for trade in text.trades]
    return Confirmation(text.day, trades, True, text.broker, text.payable, text.day_inferred)
