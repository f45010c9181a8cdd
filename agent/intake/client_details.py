"""Takes the client's name and code out of a pasted broker's text, before anything stores it.

Nothing is searched for and blanked out. The message is written afresh from the trades that were
read, so a name in an unexpected place cannot get through.
"""

from datetime import date

import regex

from agent.parsing.broker_texts import UNREAD, is_from_a_broker, read_texts
from agent.parsing.command_values import take_account
from messaging.events import Message

_TYPED_TRADE = regex.compile(r"(?i)/(?:bought|sold|hold)\b")
_ACCOUNT_AT_AN_END = regex.compile(
    r"(?i)^(?:account|khata|खाता) ([\p{L}\p{M}]{1,40}+)\s++(?:B\.? ?No|purchased)"
    r"|[\d).] (?:account|khata|खाता) ([\p{L}\p{M}]{1,40}+)$"
)


def without_client(message: Message, today: date, longest: int) -> Message:
    """A message with brokers' texts becomes the /bought command that records them.

    `longest` is the limit on a message's length. One that is past it stays past it.
    """
    text, quoted = message.text[: longest + 1], message.quoted[:longest]
    changes = {}
    if is_from_a_broker(quoted):
        changes["quoted"] = "\n".join(_rewritten(quoted, today))
    if is_from_a_broker(text):
        if len(text) > longest:
            changes["text"] = "." * len(text)
        elif message.overheard and not _TYPED_TRADE.match(text):  # perhaps for another bot
            changes["text"] = text.split()[0]
        else:
            changes["text"] = _as_command(text, today)
    return message.model_copy(update=changes) if changes else message


def _rewritten(text: str, today: date) -> list[str]:
    return [each.written() if each else UNREAD for each in read_texts(text, today)]


def _as_command(text: str, today: date) -> str:
    """The user's own command lines are kept, and the account that they named."""
    typed, pasted = [], []
    for line in filter(None, map(str.strip, text.splitlines())):
        if command := _TYPED_TRADE.match(line):
            rest = line[command.end() :].strip()
            is_typed = _looks_typed(rest) and not is_from_a_broker(rest)
            typed += [line] if is_typed else []
            pasted += [] if is_typed or not rest else [rest]
        else:
            pasted.append(line)
    if not pasted:
        return text
    account = _account_in(pasted)
    texts = _rewritten("\n".join(pasted), today)
    return "\n".join(["/bought", *texts, *typed, *([f"account {account}"] if account else [])])


def _looks_typed(text: str) -> bool:
    """It has two figures, and none as long as a client's code."""
    figures = regex.findall(r"\d++", text)
    return len(figures) > 1 and max(map(len, figures)) < 7


def _account_in(lines: list[str]) -> str | None:
    """Only before or after all the texts, and never "Account: …", which a broker may write."""
    for line in (lines[0], lines[-1]):
        name, rest = take_account(line)
        if name and not rest and ":" not in line and not regex.search(r"\d{3}", line):
            return name
    found = _ACCOUNT_AT_AN_END.search("\n".join(lines))
    return found[1] or found[2] if found else None
