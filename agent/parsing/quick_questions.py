"""Recognises a message that asks only for the latest figures, so that code can answer it.

Every word must be accounted for, by config/grammar.toml or as a name. When in doubt, the model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

import regex

from agent.parsing.braces import expand_braces
from agent.parsing.command_values import LATIN_DIGITS
from config.files import read_toml
from market.funds.symbols import KNOWN_NAMES, current_symbol
from market.symbols.indices import INDICES, Index, index_named
from market.symbols.names import Ambiguous, Names, is_ordinary, without_postposition
from market.values import Security
from tools.results import Json

MOST_SECURITIES = 3
_LONGEST = 140

_GRAMMAR = read_toml("grammar.toml")
_PHRASES = [
    (regex.compile(pattern, regex.IGNORECASE), text) for pattern, text in _GRAMMAR["phrases"]
]
_OTHER_QUESTION = regex.compile("|".join(_GRAMMAR["other_questions"]), regex.IGNORECASE)
_PRICE_IMPLIED = regex.compile("|".join(_GRAMMAR["price_implied"]), regex.IGNORECASE)
_UNSPOKEN = regex.compile(r"['’]s\b|[\u200c\u200d\ufe0f]", regex.IGNORECASE)
_TOKEN = regex.compile(r"[A-Za-z]+\d+/\d+|\w+|[,/&+]|[%@=<>]")
_SUFFIX = regex.compile(r"(?:हर[ूु]|haru)?(?:क[ोाै]|मा|ले|ko|ma|le)?$")
_NOT_OF_IT = regex.compile(r"(?:ma|le|lai|मा|ले|लाई)$")  # "in it" or "by it", and not "its"
_SPELLINGS = [
    (regex.compile(loose), usual)
    for loose, usual in (
        (r"ch+|x", "ch"), ("bh", "v"), ("dh", "d"), ("sh", "s"), (r"([a-z])\1+", r"\1"),
        ("ी", "ि"), ("ू", "ु"), ("ऊ", "उ"), ("ई", "इ"), ("श", "स"), ("व", "ब"), ("्$|ँ", ""),
    )
]  # fmt: skip

# The kinds of word that each question may have.
_ANY_QUESTION = {
    "name", "filler", "present", "past", "perfect", "today", "now", "last", "guess", "joiner", "or",
}  # fmt: skip
_A_FIGURE = _ANY_QUESTION | {
    "price", "amount", "change", "percent", "points", "how", "doing", "close",
}  # fmt: skip
_A_PRICE = _A_FIGURE | {"company"}
_AN_INDEX = _A_FIGURE | {"index", "sector", "market"}
_THE_DAY = _A_FIGURE | {"index", "market", "summary", "turnover", "total"}
_THE_SESSION = _ANY_QUESTION | {"market", "open", "close", "how"}
_THE_MOVERS = _ANY_QUESTION | {
    "movers", "change", "rising", "most", "which", "count", "company", "market", "price", "percent",
    "summary",
}  # fmt: skip


def _usual_spelling(word: str) -> str:
    for loose, usual in _SPELLINGS:
        word = loose.sub(usual, word)
    return word


_KINDS = {
    _usual_spelling(word): kind
    for kind, entries in _GRAMMAR["words"].items()
    for entry in entries.split()
    for word in expand_braces(entry)
}
_KINDS |= dict.fromkeys(",/&+", "joiner") | {"%": "percent"}


@dataclass(frozen=True)
class QuickQuestion:
    """A question that needs no model, as the tool calls that answer it."""

    calls: list[tuple[str, Json]]
    bare: bool = False
    """Nothing but a name, which could also be the answer to a question."""


def read_question(text: str, names: Names) -> QuickQuestion | None:
    if len(text) > _LONGEST:
        return None
    typed = _TOKEN.findall(_UNSPOKEN.sub("", text.translate(LATIN_DIGITS)))
    text = " ".join(typed)
    if _OTHER_QUESTION.search(text):
        return None
    for phrase, replacement in _PHRASES:
        text = phrase.sub(replacement, text)
    words = _classified(text.split(), names)
    kinds = {kind for _, kind in words}
    if "never" in kinds or _may_mean_another_time(kinds):
        return None
    runs = groupby(words, lambda word: word[1] == "name")
    spans = [[token for token, _ in run] for is_name, run in runs if is_name]
    indices = [index_named(without_postposition(" ".join(span).casefold())) for span in spans]
    others = [span for span, i in zip(spans, indices, strict=True) if i is not INDICES["nepse"]]
    if not others:
        return _about_the_market(kinds, named=bool(spans))
    if len(others) < len(spans) and "joiner" in kinds:  # "NABIL and NEPSE" asks for both
        return None
    if all(indices):
        return _about_an_index({i for i in indices if i and i.name != "nepse"}, kinds)
    bare = kinds <= {"name", "joiner", "company"} and len(words) == len(typed)
    counted = ("amount", "name") in pairwise(kind for _, kind in words)  # "kati NABIL cha"
    priced = _asks_for_a_price(kinds - {"amount"} if counted else kinds)
    # With no word for price, "what is NABIL" may want the company, and "get NABIL" be an order.
    if not (bare or priced or _implies_price(text, kinds)):
        return None
    shouting = len(words) > 3 and not bare and all(token == token.upper() for token in typed)
    symbols = _securities_in(others, names, trust_capitals=not shouting, priced=priced)
    calls: list[tuple[str, Json]] = [("get_stock_price", {"symbol": s}) for s in symbols]
    return QuickQuestion(calls, bare) if 0 < len(calls) <= MOST_SECURITIES else None


def may_ask_for_a_price(text: str) -> bool:
    """For when no company is known, so that no word can be recognised as a name."""
    if len(text) > _LONGEST:
        return False
    tokens = _TOKEN.findall(_UNSPOKEN.sub("", text))
    kinds = set(map(_kind, tokens))
    in_capitals = all(token.isupper() for token in tokens if _kind(token) == "name")
    bare = in_capitals and kinds <= {"name", "joiner", "company", "today", "now"}
    return "name" in kinds and (bare or "price" in kinds or _asks_for_a_price(kinds))


@lru_cache(maxsize=10_000)
def _kind(token: str) -> str:
    word = token.casefold()
    forms = (word, without_postposition(word), _SUFFIX.sub("", word))
    return next((_KINDS[s] for s in map(_usual_spelling, forms) if s in _KINDS), "name")


def _classified(tokens: Sequence[str], names: Names) -> list[tuple[str, str]]:
    """Each token with its kind. In Salt Trading and Three Star, both words are the name's."""
    kinds = [_kind(token) for token in tokens]
    for at, pair in enumerate(pairwise(tokens)):
        if kinds[at : at + 2].count("name") == 1 and names.go_together(*pair):
            kinds[at : at + 2] = "name", "name"
    return list(zip(tokens, kinds, strict=True))


def _may_mean_another_time(kinds: set[str]) -> bool:
    if "guess" in kinds and "present" not in kinds:
        return "now" not in kinds or not kinds.isdisjoint({"how", "close", "rising"})
    if kinds & {"today", "now"}:
        return False
    if "past" in kinds:
        return "last" not in kinds or "price" not in kinds
    return "perfect" in kinds and "most" not in kinds and not kinds.isdisjoint({"change", "how"})


def _asks_for_a_price(kinds: set[str]) -> bool:
    if not kinds <= _A_PRICE or (kinds & {"percent", "points"} and "change" not in kinds):
        return False
    if kinds & {"price", "change"}:
        return True
    if kinds & {"how", "doing"}:  # without a day, "NABIL kasto cha" asks for an opinion
        return "close" not in kinds and ("today" in kinds or kinds >= {"now", "doing"})
    return "amount" in kinds  # but "is Nabil Bank closed today" is about its branches


def _implies_price(text: str, kinds: set[str]) -> bool:
    just_when = kinds - {"name", "joiner", "company"} in ({"today"}, {"now"})
    return kinds <= _ANY_QUESTION | {"company"} and (just_when or bool(_PRICE_IMPLIED.search(text)))


def _about_an_index(indices: set[Index], kinds: set[str]) -> QuickQuestion | None:
    index, *more = indices
    if more or not kinds <= _AN_INDEX:
        return None
    # "Hydro" may also be a company spoken of before, or all such shares, or a call for an opinion.
    its_day = kinds & {"today", "now"} and kinds & {"how", "change", "amount"}
    its_sector = "sector" in kinds and "price" not in kinds and its_day
    if kinds & {"index", "points"} or its_sector or (not index.sector and "amount" in kinds):
        return QuickQuestion([("get_index_value", {"index": index.name})])
    return None


def _about_the_market(kinds: set[str], *, named: bool) -> QuickQuestion | None:
    summary, market = QuickQuestion([("get_market_summary", {})]), named or "market" in kinds
    today = bool(kinds & {"today", "now"})
    if kinds & {"movers", "rising", "most", "which", "count", "company"}:
        return summary if _asks_for_movers(kinds, market=market, today=today) else None
    if "open" in kinds or ("close" in kinds and kinds <= _THE_SESSION):
        return summary if market and kinds <= _THE_SESSION else None
    if not kinds <= _THE_DAY:
        return None
    if kinds & {"turnover", "total"}:  # alone, it may follow a question about one company
        whole = market or "today" in kinds or "total" in kinds
        plain = "turnover" in kinds and kinds.isdisjoint({"change", "percent", "price"})
        return summary if whole and plain else None
    if "percent" in kinds and "change" not in kinds:
        return None
    if "summary" in kinds:
        return summary if market or (kinds <= {"summary", "today", "filler"} and today) else None
    its_points = "points" in kinds and (market or today)
    if "index" in kinds or its_points or (named and kinds.isdisjoint({"how", "doing", "market"})):
        return QuickQuestion([("get_index_value", {})], bare=kinds <= {"name", "index"})
    asked = today or kinds & {"how", "change", "close"}
    return summary if market and asked and "price" not in kinds else None


def _asks_for_movers(kinds: set[str], *, market: bool, today: bool) -> bool:
    if kinds >= {"amount", "company"}:  # how many rose
        counted = kinds <= _ANY_QUESTION | {"amount", "company", "change", "rising", "market"}
        return counted and today and bool(kinds & {"change", "rising"})
    if not kinds <= _THE_MOVERS:
        return False
    if "movers" in kinds:
        return True
    if kinds.isdisjoint({"change", "rising"}):
        return False
    if today:
        return bool(kinds & {"most", "which", "company"})
    # With no day, "NEPSE's biggest fall" asks for a record, and "dherai badhne share" for a tip.
    return "most" in kinds and not market and ("change" in kinds or "count" in kinds)


def _securities_in(
    spans: Sequence[list[str]], names: Names, *, trust_capitals: bool, priced: bool
) -> list[str]:
    """The securities that are named, or none at all unless every name is understood."""
    found = [_securities(s, names, trust_capitals=trust_capitals, priced=priced) for s in spans]
    if len(spans) == 2 and not all(found):  # Yak and Yeti
        whole = names.recognise([token.casefold() for span in spans for token in span])
        if isinstance(whole, Security) and {"and", "&"} & {*whole.name.casefold().split()}:
            return [whole.symbol]
    return list(dict.fromkeys(s for symbols in found for s in symbols)) if all(found) else []


def _securities(span: list[str], names: Names, *, trust_capitals: bool, priced: bool) -> list[str]:
    """Symbols; or the words themselves if they fit several companies, which brings up buttons."""
    if _NOT_OF_IT.search(span[-1]) and not names.is_whole_word(span[-1].casefold()):
        return []
    if len(span) == 1 and (fund := current_symbol(span[0].upper())) in KNOWN_NAMES:
        return [fund]
    symbols = [names.symbol(token) for token in span]
    doubtful = {
        bare
        for token in span
        if (
            (bare := without_postposition(token.casefold())) in _GRAMMAR["several_companies"]
            or is_ordinary(bare)
        )
        and not (trust_capitals and token.isupper())
    }
    if all(symbols) and doubtful <= set(_GRAMMAR["usually_symbols"] if priced else ()):
        return [security.symbol for security in symbols if security]
    match names.recognise([token.casefold() for token in span]):
        case Security(symbol=symbol, instrument=kind, status=status) if (
            kind == "equity" or status != "delisted"
        ):
            return [symbol]
        case Ambiguous() if (priced or len(span) > 1) and not all(symbols):
            return [" ".join(span)]
    return []
