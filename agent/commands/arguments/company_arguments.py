"""Tells a company's name from the other words of a command."""

from agent.commands.invocation import Invocation
from market.companies.disclosure_search import split_off_topics
from market.symbols.names import Stray, Unknown
from tools.results import Refusal

_CHART = frozenset(["chart", "graph", "चार्ट", "ग्राफ"])
_QUOTES = str.maketrans("“”", '""')
_LONGEST_SEARCH = 80


def company_and_chart(text: str) -> dict[str, object]:
    """NAME [chart]"""
    name, _, last = text.rpartition(" ")
    return {"symbol": name, "chart": True} if name and last.lower() in _CHART else {"symbol": text}


async def company_and_words(command: Invocation, text: str) -> dict[str, str | None]:
    """Splits the text into a company and the words to search for.

    Quoted text, topics, and any words that name no company are all searched for.
    """
    if len(text) > _LONGEST_SEARCH:
        raise Refusal("search_too_long", cap=_LONGEST_SEARCH)
    board = await command.services.exchange.board()
    parts = text.translate(_QUOTES).split('"')
    unquoted = " ".join(" ".join(parts[::2]).split())
    topics, rest = split_off_topics(unquoted)
    if unquoted.upper() in board.securities:
        topics, rest = "", unquoted
    symbol, others = rest, rest.split()
    if rest and isinstance(board.names.find(rest), Unknown | Stray):
        ends = (word for word in (others[0], others[-1]) if word.upper() in board.securities)
        symbol = next(ends, "")
        topics = " ".join([topics, *(word for word in others if word != symbol)])
    return {"symbol": symbol or None, "words": " ".join([topics, *parts[1::2]]).strip() or None}
