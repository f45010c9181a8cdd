"""Finds the figures in a text, whether in digits or in words."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

import regex

from agent.answer_check.reading.word_lists import one_of
from agent.parsing.command_values import SCALES
from config.files import read_toml
from market.facts import Unit

_WORDS = read_toml("answer_check/numbers.toml")
_SCALES = SCALES | dict.fromkeys(_WORDS["hundred"].split(), Decimal(100))
_NUMBER_WORDS = {
    word.replace("_", " "): Decimal(value)
    for value, words in _WORDS["values"].items()
    for word in words.split()
}
_FRACTIONS = {
    word: Decimal(value) for value, words in _WORDS["fractions"].items() for word in words.split()
}
_UNITS: tuple[Unit, ...] = ("percent", "money", "units")
_END = r"(?! \p{Latin} )"
_DIGITS = r"(?: \d{1,3} (?:,\d{2,3}){0,8} ,\d{3} (?!\d) | \d{1,18} ) (?:\.\d{1,12})?"


def _phrases(name: str) -> str:
    return one_of(phrase.replace("_", " ") for phrase in _WORDS[name].split())


_NUMBER, _MONEY, _KITTA = one_of(_NUMBER_WORDS), _phrases("money"), _phrases("units")
_SPOKEN = rf"""(?: (?P<part>{one_of(_FRACTIONS)}) \s )? (?P<part>{_NUMBER})
    (?: [\s-] (?P<part>{_NUMBER}) )?"""
_SCALE = rf"(?P<part> {one_of(_SCALES)} ) {_END}"
_FIGURE = regex.compile(
    rf"""
    (?<![\p{{L}}\p{{M}}])
    (?: (?P<roughly> {_phrases("roughly")} ) \s{{0,3}} )?
    (?: (?<![\d%)] \s?) (?P<sign>[-+−▲▼]) )?
    (?: (?P<money> {_phrases("currency")} ) \.? \s{{0,3}} (?P<sign>[-+−])?
      | (?<! \d | \d\. | \p{{Latin}}\d{{1,4}}/ ) )
    (?: (?P<part>{_DIGITS}) (?: \s? {_SCALE} (?: \s (?P<part>{_DIGITS}) \s? {_SCALE} ){{0,4}} )?
      | (?P<spoken>
          {_SPOKEN} (?: \s? {_SCALE} (?: \s (?:and \s)? {_SPOKEN} \s? {_SCALE} ){{0,4}}
                        (?: \s (?:and \s)? (?: {_SPOKEN} | [\p{{L}}\p{{M}}]{{3,12}} )
                            (?= \s (?:{_MONEY}|{_KITTA}) ) )? )?
          (?: \s {_phrases("point")} (?: \s (?P<decimal>{_NUMBER}) ){{1,2}} )? {_END} )
    )
    (?: \s{{0,3}}
        (?: (?P<percent>{_phrases("percent")}) | (?P<units>{_KITTA}) | (?P<money>{_MONEY}) )
        (?: (?<=%) | {_END} ) )?
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE,
)
_SHARES = {
    phrase.replace("_", " "): Decimal(value)
    for value, phrases in _WORDS["shares"].items()
    for phrase in phrases.split()
}
_SHARE = regex.compile(rf"\b{one_of(_SHARES)}(?!\p{{Latin}})", regex.IGNORECASE)
_POINTS = regex.compile(_phrases("points"), regex.IGNORECASE)
_RANGE = regex.compile(r"\s?(?:[-–+/]|to|देखि|dekhi)\s?", regex.IGNORECASE)


class Figure(NamedTuple):
    """A number as a text gives it."""

    text: str
    start: int
    end: int
    value: Decimal
    """Never negative."""
    step: Decimal
    """What it is rounded to, as written: 0.1 for 3.5, and 1,000 for 2.45 lakh."""
    unit: Unit | None
    sign: int
    """0 unless a plus or a minus is written."""
    roughly: bool
    """It says "about" or "over", or is written in words."""

    @property
    def digits(self) -> int:
        """How many are significant."""
        return len(self.value.normalize().as_tuple().digits)

    @property
    def is_precise(self) -> bool:
        """Whether it has too many digits to be met by chance."""
        return self.digits > 2 or self.step < 1

    @property
    def is_in_points(self) -> bool:
        """Whether it may be the gap between two percentages."""
        return bool(_POINTS.search(self.text))

    @property
    def is_round(self) -> bool:
        """As a rule of thumb or an example would be, and market data seldom is."""
        return is_round(self.value)

    def gives(self, exact: Decimal) -> bool:
        """Whether this is a fair way to write that value: rounded, or cut short."""
        exact = abs(exact)
        off = abs(exact - self.value)
        if not self.value or not off:
            return not off
        last_digit = max(self.step, Decimal(1).scaleb(int(self.value.normalize().as_tuple()[2])))
        if self.roughly:
            return off <= self.step / 2 or (off <= last_digit and off <= exact * Decimal("0.1"))
        if off <= self.step / 2 or 0 < exact - self.value < self.step:
            return self.step < 1 or off <= exact * Decimal("0.05")
        return off <= last_digit / 2 and off <= exact * Decimal("0.003") and self.value >= 10_000


def is_round(value: Decimal) -> bool:
    if value != value.to_integral_value():
        return value < 100 and not value * 2 % 1
    digits = value.normalize().as_tuple().digits
    return len(digits) <= 2 or (len(digits) == 3 and digits[1:] in ((2, 5), (7, 5)))


def figures_in(text: str) -> list[Figure]:
    """The text must have Latin digits, and blanks in place of its dates and periods."""
    figures = sorted([*_found_in(text), *_shares_in(text)], key=lambda figure: figure.start)
    for at, (first, second) in enumerate(pairwise(figures)):
        if not first.unit and _RANGE.fullmatch(text, first.end, second.start):
            figures[at] = first._replace(unit=second.unit)  # as in "20-30%"
    return figures


def _shares_in(text: str) -> Iterator[Figure]:
    """Such as "two thirds of". They are meant so loosely that ten points either way is fair."""
    for found in _SHARE.finditer(text):
        value = _SHARES[found[0].casefold()]
        yield Figure(found[0], *found.span(), value, Decimal(20), "percent", sign=0, roughly=True)


def _found_in(text: str) -> Iterator[Figure]:
    for found in _FIGURE.finditer(text):
        parts = [part.casefold() for part in found.captures("part")]
        if parts == ["a"]:
            continue
        unit = next((unit for unit in _UNITS if found[unit]), None)
        value, step = _value_of(parts)
        # "One of them" and "two shares" only count things.
        counts = unit is None or (unit == "units" and value <= 10)
        if found["spoken"] and counts and not _SCALES.keys() & parts:
            continue
        for place, word in enumerate(found.captures("decimal"), start=1):
            step = Decimal(1).scaleb(-place - (_NUMBER_WORDS[word.casefold()] > 9))
            value += _NUMBER_WORDS[word.casefold()] * step
        start = found.end("roughly") if found["roughly"] else found.start()
        yield Figure(
            text[start : found.end()].strip(),
            *found.span(),
            value,
            step,
            unit,
            sign=0 if not found["sign"] else 1 if found["sign"] in "+▲" else -1,
            roughly=bool(found["roughly"] or found["spoken"]),
        )


def _value_of(parts: list[str]) -> tuple[Decimal, Decimal]:
    """The value of numbers and scales in order, and the step that the last one is rounded to."""
    total, group, step = Decimal(0), Decimal(0), Decimal(1)
    for part in parts:
        if scale := _SCALES.get(part):
            total, group, step = total + group * scale, Decimal(0), step * scale
        elif part[0].isdigit():
            group = Decimal(part.replace(",", ""))
            step = Decimal(1).scaleb(-len(part.partition(".")[2]))
        else:
            group += _FRACTIONS.get(part) or _NUMBER_WORDS[part]
            step = Decimal("0.1") if group % 1 else Decimal(1)
    return total + group, step
