"""Recognises a message that asks only for the latest figures, so that code can answer it.

Every word must be accounted for, by config/grammar.toml or as a name. When in doubt, the model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import regex

from agent.typed import LATIN_DIGITS
from config.files import read_toml
from market.figures import Security
from market.indices import INDICES, index_named
from market.names import Ambiguous, Names, is_ordinary, without_postposition
from tools.results import Json

MOST_SECURITIES = 3
_LONGEST = 140

_GRAMMAR = read_toml("grammar.toml")
_PHRASES = [
    (regex.compile(pattern, regex.IGNORECASE), text) for pattern, text in _GRAMMAR["phrases"]
]
_OTHER_QUESTION = regex.compile("|".join(_GRAMMAR["other_questions"]), regex.IGNORECASE)
_PRICE_IMPLIED = regex.compile("|".join(_GRAMMAR["price_implied"]), regex.IGNORECASE)
_WHOLE_DAY = regex.compile(_GRAMMAR["whole_day"], regex.IGNORECASE)
_NOT_OF_IT = regex.compile(r"(?:ma|le|lai|मा|ले|लाई)$")  # "in it" or "by it", and not "its"
_TOKEN = regex.compile(r"[A-Za-z]+\d+/\d+|\w+|[,/&+]|[%@=<>]")
_SPELLINGS = [
    (regex.compile(loose), usual)
    for loose, usual in (
        (r"ch+|^x|x(?=an?$)", "ch"), (r"bh", "v"), (r"aa", "a"), ("ी", "ि"), ("ू", "ु"), ("ऊ", "उ"),
        ("ई", "इ"), ("श", "स"), ("्$|[\u200c\u200dँ]", ""),
    )
]  # fmt: skip


def _usual_spelling(word: str) -> str:
    for loose, usual in _SPELLINGS:
        word = loose.sub(usual, word)
    return word


_KINDS = {
    _usual_spelling(word): kind
    for kind, words in _GRAMMAR["words"].items()
    for word in words.split()
}
_KINDS |= dict.fromkeys(",/&+", "joiner")


@dataclass(frozen=True)
class Quick:
    calls: list[tuple[str, Json]]
    bare: bool = False
    """Nothing but a name, which could also be the answer to a question."""


def _kind(token: str) -> str:
    word = token.casefold()
    forms = (word, without_postposition(word), regex.sub(r"(?:को|मा|ko|ma)$", "", word))
    return next((_KINDS[s] for s in map(_usual_spelling, forms) if s in _KINDS), "name")


def read_question(text: str, names: Names) -> Quick | None:
    if len(text) > _LONGEST:
        return None
    text = " ".join(_TOKEN.findall(regex.sub(r"['’]s\b", "", text.translate(LATIN_DIGITS))))
    if _OTHER_QUESTION.search(text):
        return None
    typed = text
    for phrase, replacement in _PHRASES:
        text = phrase.sub(replacement, text)
    tokens = text.split()
    kinds = {_kind(token) for token in tokens}
    if "guess" in kinds and "present" not in kinds:  # "kati hola" asks for a forecast
        return None
    spans = [list(span) for kind, span in groupby(tokens, _kind) if kind == "name"]
    indices = [index_named(without_postposition(" ".join(span).casefold())) for span in spans]
    others = [
        span for span, index in zip(spans, indices, strict=True) if index is not INDICES["nepse"]
    ]
    if not others:
        return _about_the_market(kinds, named=bool(spans), whole_day=bool(_WHOLE_DAY.search(text)))
    if "index" in kinds:
        named = {index for index in indices if index is not INDICES["nepse"]}
        plain = kinds <= {"name", "filler", "present", "guess", "price", "index", "joiner"}
        [index] = named if len(named) == 1 else [None]
        return Quick([("get_index_value", {"index": index.name})]) if index and plain else None
    beside_nepse = len(others) < len(spans) and "joiner" in kinds  # "NABIL and NEPSE" asks for both
    if beside_nepse or not kinds <= {"name", "filler", "present", "guess", "price", "joiner"}:
        return None
    # With no word for price, "what is NABIL" may want the company, and "get NABIL" be an order.
    bare = {*map(_kind, typed.split())} <= {"name", "joiner"}
    if not (bare or "price" in kinds or _PRICE_IMPLIED.search(typed)):
        return None
    symbols = _securities_in(others, names, tokens, priced="price" in kinds)
    calls: list[tuple[str, Json]] = [
        ("get_stock_price", {"symbol": s}) for s in dict.fromkeys(symbols)
    ]
    return Quick(calls, bare) if 0 < len(calls) <= MOST_SECURITIES else None


def _about_the_market(kinds: set[str], *, named: bool, whole_day: bool) -> Quick | None:
    summary, market = Quick([("get_market_summary", {})]), named or "market" in kinds
    if "movers" in kinds:
        return None if kinds & {"turnover", "index", "price"} else summary
    if "ranking" in kinds:
        return None
    if "turnover" in kinds:  # alone, it may follow a question about one company
        return summary if market or whole_day else None
    if "state" in kinds:
        return summary if market else None
    if named or "index" in kinds:
        return Quick([("get_index_value", {})], bare=kinds <= {"name", "index"})
    return None


def _securities_in(
    spans: Sequence[list[str]], names: Names, tokens: Sequence[str], *, priced: bool
) -> list[str]:
    """None at all unless every span is understood."""
    shouting = all(token == token.upper() for token in tokens) and len(tokens) > 3
    found = [_securities(span, names, trust_capitals=not shouting, priced=priced) for span in spans]
    return [symbol for symbols in found for symbol in symbols or ()] if all(found) else []


def _securities(
    span: list[str], names: Names, *, trust_capitals: bool, priced: bool
) -> list[str] | None:
    """Symbols; or the words themselves if they fit several companies, which brings up buttons."""
    if _NOT_OF_IT.search(span[-1]) and not names.is_whole_word(span[-1].casefold()):
        return None
    symbols = [names.symbol(token) for token in span]
    doubtful = [
        bare
        for token in span
        if (
            (bare := without_postposition(token.casefold())) in _GRAMMAR["several_companies"]
            or is_ordinary(bare)
        )
        and not (trust_capitals and token.isupper())
    ]
    if all(symbols) and (
        not doubtful or (priced and len(span) == 1 and doubtful[0] in _GRAMMAR["usually_symbols"])
    ):
        return [security.symbol for security in symbols if security]
    match names.recognise([token.casefold() for token in span]):
        case Security(symbol=symbol, instrument=kind, status=status) if (
            kind == "equity" or status != "delisted"
        ):
            return [symbol]
        case Ambiguous() if priced and not all(symbols):
            return [" ".join(span)]
    return None
