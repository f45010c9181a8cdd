"""Reads the figures and names in a typed trade or sum, in whatever order they come."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal
from itertools import groupby, product
from typing import Literal, NamedTuple

import regex

from agent.parsing.command_values import SCALES, read_number

_UNITS = {"kitta", "kittaa", "कित्ता", "unit", "units", "share", "shares", "सेयर", "शेयर"}
_PERCENT = {"%", "percent", "pratishat", "प्रतिशत"}
_CURRENCY = {"rs", "nrs", "npr", "rupees", "rupaiya", "रु", "रू", "रुपैयाँ"}
_BEFORE_A_PRICE = {"@", "at", "rate", "price", "bhau", "भाउ"}
_AFTER_A_PRICE = {"ma", "मा", "each", "per", "prati", "प्रति"}
_FILLER = {"x", "×", "of", "on", "in", "to", "into", "for", "ko", "को", "ka", "का"}
_FILLER |= {"kineko", "kine", "becheko", "beche", "किनेको", "किनेँ", "बेचेको", "बेचेँ"}
_MARKS = _UNITS | _PERCENT | _CURRENCY | _BEFORE_A_PRICE | _AFTER_A_PRICE
_PERHAPS_A_TOTAL = {"for", "total", "jamma", "जम्मा"}

_Mark = Literal["units", "money", "percent"]


class TradeArguments(NamedTuple):
    """The figures and the names that were read from a typed trade or sum."""

    figures: dict[str, Decimal]
    names: list[str]


@dataclass
class _Term:
    text: str
    number: Decimal | None = None
    mark: _Mark | None = None
    """What the words around a number say that it is."""
    label: str | None = None


def spellings(**words: str) -> dict[str, str]:
    """From each spelling to what it spells."""
    return {word: meaning for meaning, spelt in words.items() for word in spelt.split()}


def take_keywords(text: str, keywords: Mapping[str, str]) -> tuple[set[str], str]:
    """What the keywords among its words mean, and the text without them."""
    words = text.split()
    meanings = {keywords[word.casefold()] for word in words if word.casefold() in keywords}
    return meanings, " ".join(word for word in words if word.casefold() not in keywords)


def read_terms(text: str, bare: Sequence[str], labels: Mapping[str, str]) -> TradeArguments | None:
    """Reads the figures and names, or returns None unless there is one plain way to read them.

    A label, as in "wacc 500" or "10% bonus", takes the number on either side. The other numbers
    are the `bare` ones in order, unless "kitta", "Rs" or the like shows that the price is first.
    """
    words = _words(text, labels)
    said = {word.casefold() for word in words}
    if "price" in bare and said & _PERHAPS_A_TOTAL and not said & (_AFTER_A_PRICE - {"ma", "मा"}):
        return None
    terms = list(_terms(words, labels))
    if (labelled := _pair(terms)) is None:
        return None
    rest = [t for n, t in enumerate(terms) if t.number is not None and n not in labelled.values()]
    if len(rest) != len(bare):
        return None
    orders = (rest, rest[::-1]) if "price" in bare else (rest,)
    if (fitting := next((order for order in orders if all(map(_fits, bare, order))), None)) is None:
        return None
    found = dict(zip(bare, fitting, strict=True)) | {name: terms[n] for name, n in labelled.items()}
    runs = groupby(terms, key=lambda term: term.number is None and term.label is None)
    return TradeArguments(
        {name: term.number for name, term in found.items() if term.number is not None},
        [" ".join(term.text for term in run) for is_name, run in runs if is_name],
    )


def _fits(name: str, term: _Term) -> bool:
    return term.mark in (None, "units" if name.endswith("quantity") else "money")


def _words(text: str, labels: Mapping[str, str]) -> list[str]:
    text = regex.sub(r"(?<![\d.])(\d{1,4}):(\d{1,4}(?:\.\d{1,4})?)(?![\d.])", _as_percent, text)
    text = regex.sub(r"[@%]", r" \g<0> ", text)
    text = regex.sub(r"(?<!\d),|,(?!\d)|[.।](?!\S)", " ", text)
    glued = r"(?i)(?<![^\s\d])(\L<known>)[.:=]?(?![^\s\d])"  # 10kitta, Rs.500, wacc=500
    words: list[str] = []
    for word in regex.sub(glued, r" \1 ", text, known=[*_MARKS, *labels]).split():
        if words and word.casefold() in SCALES and read_number(words[-1]) is not None:
            words[-1] += word
        else:
            words.append(word)
    return words


def _as_percent(ratio: regex.Match[str]) -> str:
    """2:1 is one new unit for two held. Rounding 3:1 down would lose a unit in 300."""
    held, new = map(Decimal, ratio.groups())
    return f"{(100 * new / held).quantize(Decimal('0.0001'), ROUND_UP)}%" if held else ratio[0]


def _terms(words: Sequence[str], labels: Mapping[str, str]) -> Iterator[_Term]:
    plain = ["", *(word.casefold() for word in words), "", "", ""]
    for n, word in enumerate(words, start=1):
        if (number := read_number(word)) is not None:
            yield _Term(word, number, _mark(plain[n - 1], *plain[n + 1 : n + 4]))
        elif plain[n] in labels:
            if labels.get(plain[n - 1]) != labels[plain[n]]:  # "cash dividend" is one label
                yield _Term(word, label=labels[plain[n]])
        elif plain[n] not in _MARKS and plain[n] not in _FILLER:
            yield _Term(word)


def _mark(before: str, after: str, second: str, third: str) -> _Mark | None:
    if after in _PERCENT:
        return "percent"
    if before in _BEFORE_A_PRICE or after in _AFTER_A_PRICE:
        return "money"
    if after in _UNITS:
        return "units"
    # Between two numbers, Rs belongs to the second, unless that counts units.
    ours = after in _CURRENCY and (read_number(second) is None or third in _UNITS)
    return "money" if ours or before in _CURRENCY else None


def _pair(terms: Sequence[_Term]) -> dict[str, int] | None:
    """The position of each label's number."""
    labels = {n: term.label for n, term in enumerate(terms) if term.label}
    if len(set(labels.values())) < len(labels):
        return None
    numbers = {n for n, term in enumerate(terms) if term.number is not None}
    percents = {n for n in numbers if terms[n].mark == "percent"}
    free = {n for n in numbers if terms[n].mark != "units"}
    pairings = [
        taken
        for taken in product(*((n - 1, n + 1) for n in labels))
        if len(set(taken)) == len(taken) and percents <= set(taken) <= free
    ]
    if len(pairings) > 1:  # the numbers that have no label come first
        pairings = [p for p in pairings if max(numbers - set(p), default=-1) < min(p)]
    return dict(zip(labels.values(), pairings[0], strict=True)) if len(pairings) == 1 else None
