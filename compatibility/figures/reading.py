"""Finds the figures in a text, leaving out the numbers that are not figures."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from importlib.resources import files
from typing import Literal, TypeAlias, get_args

import regex

from agent.parsing.command_values import GREGORIAN_MONTHS, LATIN_DIGITS, SCALES
from market.sambat import MONTHS

_FLAGS = regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE
_WORD_LISTS = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
WORDS = {name: words.split() for name, words in _WORD_LISTS.items()}
_NOT_A_FIGURE = regex.compile(
    r"""
    (?<! (?:\brs|npr|रु|₹|\$) \.? \s? ) (?<![\d.,])
    (?:
        \d{4} [-/.] \d{1,2} [-/.] \d{1,2}  |  \d{1,2} [-/] \d{1,2} [-/] \d{2,4}
      | \b \d{1,2} (?:st|nd|rd|th)? \s+ (?:of\s+)? \L<months> (?!\p{Latin}) (?:,?\s+ 20\d\d)?
      | \b \L<months> \.? \s+ \d{1,2} (?:st|nd|rd|th)? \b (?:,?\s+ 20\d\d)?
      | (?:19|20)\d\d \s+ \L<months> (?: \s+ \d{1,2} \b )?
      | (?: \b (?:in|year|fy|वर्ष|barsa) \s+ )? 2?0\d\d / (?:20|0)? \d\d  # a fiscal year
      | \b (?: \L<months> ,? | in | since | year | fy | सन् | वर्ष | barsa ) \s+ (?:19|20)\d\d
      | (?:19|20)\d\d \s* (?:bs|ad|साल|saal|sal) (?!\p{Latin})
      | \d{1,2} : \d{1,2} (?: : \d\d )?                   # a time, or 1:1 rights
      | (?<=^[ >*]{0,12}) \d{1,2} [.)] (?=\s)                  # a list's number
      | \b T \s? \+ \s? \d  |  \b nepse-\d\d
      | \b (?:rsi|sma|ema) [\s(-]* (?:9|14|20|50|200) \b  # an indicator's length
      | \d+ (?:st|nd|rd|th|औं|औँ|ौं)
      | \d+ (?: \s? [-–/] \s? \d+ )? [\s-]? \L<spans> (?!\p{Latin})
    )
    (?! [.,]?\d | \s?% )
    """,
    _FLAGS,
    months=[*MONTHS, *GREGORIAN_MONTHS.keys() - {"may"}, *WORDS["months"]],
    spans=WORDS["spans"],
)
_NUMBER = r"(?:\d{1,3}(?:,\d{2,3}){0,8},\d{3}(?!\d)|\d+)(?:\.\d+)?"
_SCALED = rf"(?P<number> {_NUMBER} ) \s* (?P<scale> \L<scales> ) (?!\p{{Latin}})"
_FIGURE = regex.compile(
    rf"""
    (?P<roughly> \L<roughly> \.? [\s*]* )?
    (?: (?P<money> (?<!\p{{Latin}}) \L<before> \.? [\s*]* [-+−]? )
      | (?<! \p{{Latin}} [\d/]{0, 12} | \d | \d\. )             # not part of a symbol
    )
    (?: {_SCALED} (?: \s+ {_SCALED} )* | (?P<number> {_NUMBER} ) )
    [\s*]* (?: (?P<percent> \L<percent> | per\ cent )
             | (?: (?P<units> \L<units> ) | (?P<money> \L<money> ) ) (?!\p{{Latin}}) )?
    """,
    _FLAGS,
    scales=SCALES,
    **{name: WORDS[name] for name in ("roughly", "before", "percent", "money", "units")},
)
_SUPPOSING = regex.compile(
    r"""
      (?: ^\W{0,12} | let'?s\s ) say \b  |  \b \L<supposing>
    | \b if \s+ (?:you|a|an|someone) \b [^,]{0,25}? \b (?:buy|bought|sell|sold|pay|paid|invest|earn)
    | (?:यदि|\byadi) \s (?:तपाईं|tapai)  |  (?:मान|\bmaa?n) \s (?:ल|l)
    """,
    _FLAGS,
    supposing=WORDS["supposing"],
)
_SENTENCE = regex.compile(
    r"(?: [^.!?।\n] | (?<= \b (?:rs|nrs|e|e\.g|approx|रु) ) \. | \. (?=\d) )+", _FLAGS
)
_SENTENCE_END = regex.compile(r"""[.!?।]+[*_"'”’)]*\s|\n""")
_LIST_NUMBER = regex.compile(r"[ >*]*\d{1,2}")
_ROLES = {
    role: regex.compile(
        r"\b \L<labels> (?: [\s:|*=(] | \b (?:of|is|was|at|price|close|मूल्य|भाउ) \b )* $",
        _FLAGS,
        labels=WORDS[f"called_{role}"],
    )
    for role in ("high", "low", "previous", "rsi")
}
_COUNT = regex.compile(
    r"(?:10|\d) (?= \** [ ,-]* \p{L} )  |  (?<= \L<counted> \s? ) (?:10|\d) \b (?![.,]\d)",
    _FLAGS,
    counted=WORDS["counted"],
)
_DIGIT = regex.compile(r"\d")
_LONGEST = 30


Unit: TypeAlias = Literal["percent", "money", "units"]
_UNITS: tuple[Unit, ...] = get_args(Unit)


@dataclass(frozen=True)
class Figure:
    """A number as it is written in an answer."""

    text: str
    value: Decimal
    step: Decimal
    """What it is rounded to, as written: 0.1 for 3.5, and 1,000 for 2.45 lakh."""
    unit: Unit | None
    role: str
    """What the words just before it call it, if they are among the few that we can read."""
    roughly: bool
    supposed: bool
    """Its sentence has said, before it, that it is only an example."""
    is_a_count: bool
    """A small number of things, such as "top 5" or "2 banks"."""
    sentence_at: int = field(compare=False)
    """Where in the text its sentence begins."""


def has_digits(text: str) -> bool:
    return _DIGIT.search(text) is not None


def figures_in(text: str) -> Iterator[Figure]:
    """Without dates, times, lengths of time, list numbers, and names such as T+2 or NBF2."""
    if not has_digits(text):
        return
    text = _NOT_A_FIGURE.sub(lambda match: "_" * len(match[0]), text.translate(LATIN_DIGITS))
    for found in _SENTENCE.finditer(text):
        sentence = found[0]
        supposing = _SUPPOSING.search(sentence)
        for match in _FIGURE.finditer(sentence):
            numbers = [
                Decimal(number.replace(",", "")[:_LONGEST]) for number in match.captures("number")
            ]
            scales = [SCALES[scale.casefold()] for scale in match.captures("scale")] or [Decimal(1)]
            places = len(match.captures("number")[-1].partition(".")[2])
            yield Figure(
                text=match[0].removeprefix(match["roughly"] or "").replace("*", "").strip(),
                value=sum(
                    (n * scale for n, scale in zip(numbers, scales, strict=True)), Decimal(0)
                ),
                step=scales[-1].scaleb(-min(places, _LONGEST)),
                unit=next((unit for unit in _UNITS if match[unit]), None),
                role=_role(sentence[: match.start()]),
                is_a_count=bool(_COUNT.match(sentence, match.start("number")))
                and not any(match[name] for name in (*_UNITS, "scale")),
                roughly=bool(match["roughly"]),
                supposed=supposing is not None and supposing.start() <= match.start(),
                sentence_at=found.start(),
            )


def whole_sentences(text: str) -> str:
    """Of a text that is still being written. Space must follow a stop, or "5." may yet be 5.5."""
    sentences = (
        found for found in _SENTENCE.finditer(text) if not _LIST_NUMBER.fullmatch(found[0])
    )
    ends = (_SENTENCE_END.match(text, found.end()) for found in sentences)
    return text[: max((end.end() for end in ends if end), default=0)]


def _role(before: str) -> str:
    return next((role for role, label in _ROLES.items() if label.search(before[-40:])), "")
