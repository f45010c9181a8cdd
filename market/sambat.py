"""Bikram Sambat dates as people write them. Everything is stored as Gregorian."""

from datetime import date, timedelta

from nepali.datetime import nepalidate

_SPELLINGS = (
    "baisakh baishakh baisakha vaisakh vaishakh वैशाख बैशाख बैसाख",
    "jeth jestha jeshtha jyestha jyeshtha जेठ जेष्ठ ज्येष्ठ",
    "asar asaar ashar asad ashad asadh ashadh असार आषाढ अषाढ",
    "saun sawan shawan shrawan srawan shravan sharwan साउन श्रावण",
    "bhadau bhadra vadau भदौ भाद्र",
    "asoj ashoj aswin ashwin असोज आश्विन",
    "kartik kattik kaartik कात्तिक कार्तिक",
    "mangsir mangshir mansir marga मंसिर मङ्सिर मङ्सीर मार्ग",
    "pus push poush paush पुस पुष पौष",
    "magh माघ",
    "fagun phagun falgun phalgun फागुन फाल्गुन फाल्गुण",
    "chait chaitra चैत चैत्र",
)
MONTHS = {name: n for n, names in enumerate(_SPELLINGS, start=1) for name in names.split()}
_SHRAWAN = 4


def from_sambat(year: int, month: int, day: int) -> date:
    """Raises ValueError if there is no such day."""
    gregorian: date = nepalidate(year, month, day).to_date()
    return gregorian


def to_sambat(day: date) -> tuple[int, int, int]:
    """Raises ValueError beyond the years that the calendar has been published for."""
    sambat = nepalidate.from_date(day)
    return sambat.year, sambat.month, sambat.day


def month_ends(year: int, month: int) -> tuple[date, date]:
    """The last days of the month before and of this one. Raises ValueError if there is none."""
    first, following = (
        from_sambat(year, month, 1),
        from_sambat(year + month // 12, month % 12 + 1, 1),
    )
    return first - timedelta(days=1), following - timedelta(days=1)


def fiscal_year_of(day: date) -> int:
    """The Bikram Sambat year in which its fiscal year began, on the first of Shrawan."""
    year, month, _ = to_sambat(day)
    return year if month >= _SHRAWAN else year - 1


def fiscal_year_start(year: int) -> date:
    return from_sambat(year, _SHRAWAN, 1)
