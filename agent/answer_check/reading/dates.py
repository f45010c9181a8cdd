"""Finds the dates in a text, in either calendar, and the numbers that only name a time."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import regex

from agent.answer_check.reading.word_lists import one_of
from agent.parsing.command_values import GREGORIAN_MONTHS
from config.files import read_toml
from market.sambat import MONTHS, from_sambat, to_sambat

_WORDS = read_toml("answer_check/numbers.toml")
_GREGORIAN = GREGORIAN_MONTHS | {
    name: month for month, names in enumerate(_WORDS["months"], 1) for name in names.split()
}
_WEEKDAYS = {name: day for day, names in enumerate(_WORDS["weekdays"]) for name in names.split()}
_FIRST_SAMBAT_YEAR = 2050
_NAMED_LENGTHS = ("20", "50", "200", "52")
"""The days of the moving averages, and the weeks of a year's range."""
_DIGITS = regex.compile(r"\d+")
_FLAGS = regex.VERBOSE | regex.IGNORECASE
_NOT_IN_A_FIGURE = r"(?<! [\w.] | \d, | (?:\brs|npr|रु|रू|₹) \.? \s? )"
_MONTH, _WEEKDAY = one_of([*MONTHS, *_GREGORIAN]), one_of(_WEEKDAYS)
_DATE = regex.compile(
    rf"""
    (?<!\w) (?: (?P<weekday> {_WEEKDAY} ) [\s,(]{{1,3}} (?:the \s)? )? {_NOT_IN_A_FIGURE}
    (?: (?P<year>\d{{4}}) [-/.] (?P<number>\d\d?) [-/.] (?P<day>\d\d?)
      | (?P<year>20\d\d) \s (?: \L<year_words> \s )? (?P<month>{_MONTH}) \s (?P<day>\d\d?)
      | (?P<day>\d\d?) (?:st|nd|rd|th)? \s (?:of \s)? (?P<month>{_MONTH}) (?!\p{{Latin}})
        (?: ,? \s (?P<year>20\d\d) (?![-/]\d) )?
      | (?!(?-i:may|jun|जुन)\s)  # "may" is a verb too, and "jun" is Nepali for "which"
        (?P<month>{_MONTH}) \s (?P<day>[0-3]?\d) (?:st|nd|rd|th)?
        (?: ,? \s (?P<year>20\d\d) (?![-/]\d) )?
    )
    (?! [.,]?\d | \s?% )
    (?: \s? (?:गते|gate) )?
    (?: [\s,()]{{1,3}} (?P<weekday> {_WEEKDAY} ) (?! \p{{Latin}} | ,?\s\d ) )?
    """,
    _FLAGS,
    year_words=_WORDS["year_words"].split(),
)
_PERIOD = regex.compile(
    rf"""
    (?=[\drsedm]) {_NOT_IN_A_FIGURE}
    (?: (?:20|0)? (?P<fiscal_year>[78]\d) [/-] (?:20|0)? [789]\d
      | (?: (?P<length>\d{{1,3}})
            (?: \.\d | [-–/] \d{{1,3}} | (?: , | ,? \s \L<joins> ) \s \d{{1,3}} ){{0,2}}
            [\s-]? (?P<span> \L<spans> ) | (?P<length>\d\d?\d?) (?P<span>[dwmy]) )
        (?!\p{{Latin}})
      | (?: rsi | [sed]ma | (?-i:MA) | ma(?!\s) )  # "ma 20" is Nepali for "in ... 20"
        [\s(-]{{0,2}} (?P<length>9|14|20|50|200) \b
      | \d{{1,2}} : \d{{1,2}} (?:\.\d+)?          # a time, or 1:1 rights
      | \d{{1,3}} (?:st|nd|rd|th|औं|औँ|ौं)
      | (?:19|20)\d\d [/-] \d\d
      | \d\d? \s? (?:गते|gate)
    )
    (?! [.,]?\d | \s?% )
    """,
    _FLAGS,
    spans=[span.replace("_", " ") for span in _WORDS["spans"].split()],
    joins=("and", "ra", "र", "aur"),
)


class WrittenDate(NamedTuple):
    """A date as a text gives it: perhaps with no year, and perhaps with its weekday."""

    text: str
    start: int
    end: int
    sambat: bool
    year: int | None
    month: int
    day: int
    weekday: int | None

    def is_day(self, known: date) -> bool:
        try:
            year, month, day = to_sambat(known) if self.sambat else known.timetuple()[:3]
        except ValueError:
            return False
        return (month, day) == (self.month, self.day) and self.year in (None, year)

    def near(self, today: date) -> date | None:
        """The day itself. With no year, it is the one nearest to today."""
        this_year = to_sambat(today)[0] if self.sambat else today.year
        days = []
        for year in [self.year] if self.year else range(this_year - 1, this_year + 2):
            with suppress(ValueError):
                days.append((from_sambat if self.sambat else date)(year, self.month, self.day))
        return min(days, key=lambda day: abs(day - today), default=None)


class Period(NamedTuple):
    """A length of time, a fiscal year or a time of day. Its number is not a figure."""

    start: int
    end: int
    name: str
    """As facts have it: "2081/82", or "50" for 50 days. Empty for any other."""
    is_a_length: bool


def dates_in(text: str) -> Iterator[WrittenDate]:
    """The text must have Latin digits."""
    for found in _DATE.finditer(text) if _DIGITS.search(text) else ():
        year, name = int(found["year"]) if found["year"] else None, found["month"]
        month = name.casefold() if name else ""
        weekdays = found.captures("weekday")
        yield WrittenDate(
            found[0],
            *found.span(),
            sambat=month in MONTHS if month else (year or 0) >= _FIRST_SAMBAT_YEAR,
            year=year,
            month=MONTHS.get(month) or _GREGORIAN.get(month) or int(found["number"] or 0),
            day=int(found["day"]),
            weekday=_WEEKDAYS.get(weekdays[0].casefold()) if weekdays else None,
        )


def periods_in(text: str) -> Iterator[Period]:
    for found in _PERIOD.finditer(text) if _DIGITS.search(text) else ():
        if year := found["fiscal_year"]:
            name = f"20{year}/{int(year) + 1}"
        else:
            alone = len(_DIGITS.findall(found[0])) == 1
            name = found["length"] if alone and found["length"] in _NAMED_LENGTHS else ""
        yield Period(*found.span(), name, is_a_length=bool(found["span"]))
