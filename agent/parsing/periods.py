"""Reads the period in a command: a length, a month, a year, a fiscal year or the year to date."""

from datetime import date, timedelta
from typing import NamedTuple, get_args

import regex

from agent.parsing.command_values import FIRST_SAMBAT_YEAR, GREGORIAN_MONTHS, PLAIN_LETTERS
from agent.parsing.trade_arguments import spellings
from market.sambat import MONTHS, fiscal_year_of, fiscal_year_start, from_sambat
from tools.periods import Period
from tools.results import Refusal

_DAY = timedelta(days=1)
_SAMBAT_LEAD = 57  # in July, when a fiscal year begins
_UNITS = spellings(
    d="d day days din दिन",
    w="w week weeks hapta हप्ता",
    m="m mo month months mahina महिना",
    y="y yr year years barsa barsha वर्ष बर्ष",
)
_DAYS_IN = {"d": 1, "w": 7, "m": 365.25 / 12, "y": 365.25}
_PERIOD = regex.compile(
    r"""(?(DEFINE) (?P<a_year>199\d|20\d\d) (?P<fy>(?:fy|आ\.?व\.?)\ ?) )
    (?<![^\s,]) (?:(?:in|for) \ )? (?:
        (?P<word>all|ytd|fytd)
      | (?P<count>[1-9]\d{0,2}) \ ? (?P<unit>\L<units>)
      | (?P<month>\L<months>) \ (?P<year>(?&a_year))
      | (?P<year>(?&a_year)) \ (?P<month>\L<months>)
      | (?&fy)? (?P<fiscal>(?&a_year)|0?[6-9]\d) (?P<mark>[/-]) (?P<until>\d{2,4})
      | (?&fy) (?P<fiscal>(?&a_year)|0?[6-9]\d)
      | (?P<year>(?&a_year)) (?:\ (?:to\ )? (?P<until>(?&a_year)))? (?:\ ?(?:saal|sal|साल|bs|ad))?
    )(?![^\s,])""",
    regex.VERBOSE | regex.IGNORECASE,
    units=_UNITS,
    months=[*MONTHS, *GREGORIAN_MONTHS],
)


class TypedPeriod(NamedTuple):
    """A typed period: one that the history tool names, or else a range of days.

    A return over a range is measured from the day before it.
    """

    start: date | None = None
    end: date | None = None
    period: str | None = None


def take_periods(text: str, today: date) -> tuple[list[TypedPeriod], str]:
    """The periods in it, and the text without them."""
    text = " ".join(text.translate(PLAIN_LETTERS).split())
    periods = []
    for match in _PERIOD.finditer(text):
        try:
            periods.append(_period(match, today))
        except (KeyError, ValueError) as error:
            raise Refusal("bad_period", typed=match[0]) from error
    return periods, _PERIOD.sub("", text).strip()


def _period(match: regex.Match[str], today: date) -> TypedPeriod:
    if word := (match["word"] or "").casefold():
        if word == "all":
            return TypedPeriod(period=word)
        first = date(today.year, 1, 1) if word == "ytd" else _fiscal(fiscal_year_of(today))[0]
        return TypedPeriod(first - _DAY)
    if match["count"]:
        count, unit = int(match["count"]), _UNITS[match["unit"].casefold()]
        if f"{count}{unit}" in get_args(Period):
            return TypedPeriod(period=f"{count}{unit}")
        return TypedPeriod(today - timedelta(days=round(count * _DAYS_IN[unit])))
    first, after = _fiscal_or_span(match) if match["fiscal"] else _years_or_month(match)
    if not first < after or first > today:
        raise ValueError("it is backwards, or has not begun")
    return TypedPeriod(first - _DAY, after - _DAY)


def _years_or_month(match: regex.Match[str]) -> tuple[date, date]:
    """Its first day, and the first day after it."""
    year = int(match["year"])
    if not match["month"]:
        return _first_of(year, 1), _first_of(int(match["until"] or year) + 1, 1)
    months = MONTHS if year >= FIRST_SAMBAT_YEAR else GREGORIAN_MONTHS
    return _month(year, months[match["month"].casefold()])


def _fiscal_or_span(match: regex.Match[str]) -> tuple[date, date]:
    """2081/82 is a fiscal year, 2083-04 a month, and 2079-2082 four years."""
    year, until = int(match["fiscal"]), match["until"]
    year += 2000 if year < 100 else 0
    if until is None or str(year + 1).endswith(until):
        return _fiscal(year if year >= FIRST_SAMBAT_YEAR else year + _SAMBAT_LEAD)
    if match["mark"] == "-" and len(until) == 4:
        return _first_of(year, 1), _first_of(int(until) + 1, 1)
    return _month(year, int(until))


def _fiscal(year: int) -> tuple[date, date]:
    return fiscal_year_start(year), fiscal_year_start(year + 1)


def _month(year: int, month: int) -> tuple[date, date]:
    return _first_of(year, month), _first_of(year + month // 12, month % 12 + 1)


def _first_of(year: int, month: int) -> date:
    return from_sambat(year, month, 1) if year >= FIRST_SAMBAT_YEAR else date(year, month, 1)
