"""Reads the numbers and dates that people type in commands."""

from datetime import date, timedelta
from decimal import Decimal

import regex

from market.sambat import MONTHS, from_sambat
from tools.results import Refusal

LATIN_DIGITS = str.maketrans("०१२३४५६७८९", "0123456789")
SCALES = {
    name: Decimal(10) ** power
    for power, names in {
        3: "k thousand hajar hazar hajaar हजार हज़ार",
        5: "lakh lakhs lac lacs laakh लाख",
        6: "million",
        7: "crore crores cr karod karor करोड करोड़",
        9: "arba arab arb billion अर्ब अरब",
        11: "kharba kharab खर्ब खरब",
        12: "trillion",
    }.items()
    for name in names.split()
}

_NUMBER = regex.compile(
    r"(?P<digits>(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d{1,15})(?:\.\d{1,9})?) *(?P<scale>\L<scales>)?",
    scales=SCALES,
)
_FILLER = {"at", "on", "of", "each", "units", "shares", "kitta", "कित्ता", "ma", "मा"}
_FILLER |= {"rs", "rs.", "रु", "रु."}
_FIRST_SAMBAT_YEAR = 2050  # NEPSE opened in 2050 BS, and no trade is that late in the Gregorian
_DAYS_AGO = {"today": 0, "aja": 0, "aaja": 0, "आज": 0, "yesterday": 1, "hijo": 1, "हिजो": 1}
_ENGLISH = "january february march april may june july august september october november december"
GREGORIAN_MONTHS = {
    spelling: number
    for number, name in enumerate(_ENGLISH.split(), start=1)
    for spelling in (name, name[:3])
}
_DATE = regex.compile(
    r"""(?<![\w/.-])(?:
        (?P<year>\d{4}) [-/.] (?P<month>\d{1,2}) [-/.] (?P<day>\d{1,2})
      | (?P<day>\d{1,2}) (?:st|nd|rd|th)? \s+ (?P<month>\L<months>) ,? \s+ (?P<year>\d{4})
      | (?P<year>\d{4}) \s+ (?P<month>\L<months>) \s+ (?P<day>\d{1,2}) (?:\s+(?:gate|गते))?
      | (?P<month>\L<months>) \s+ (?P<day>\d{1,2}) ,? \s+ (?P<year>\d{4})
      | (?P<named>\L<named>)
    )(?![\w/-])""",
    regex.VERBOSE | regex.IGNORECASE,
    months=[*MONTHS, *GREGORIAN_MONTHS],
    named=_DAYS_AGO,
)


def read_number(text: str) -> Decimal | None:
    """Such as 1,200.50, १२०० or "2 lakh"."""
    match = _NUMBER.fullmatch(text.translate(LATIN_DIGITS).casefold().strip())
    if match is None:
        return None
    return Decimal(match["digits"].replace(",", "")) * SCALES.get(match["scale"], 1)


def words_of(text: str) -> list[str]:
    """Splits at spaces, keeps "2 lakh" together, and leaves out words such as "at" and "Rs"."""
    words: list[str] = []
    for word in text.replace("@", " ").split():
        if word.casefold() in _FILLER:
            continue
        if words and word.casefold() in SCALES and read_number(words[-1]) is not None:
            words[-1] += word
        else:
            words.append(word)
    return words


def take_dates(text: str, today: date) -> tuple[list[date], str]:
    """The dates in it, in either calendar, and the text without them."""
    text = text.translate(LATIN_DIGITS)
    return [_date(match, today) for match in _DATE.finditer(text)], _DATE.sub("", text).strip()


def _date(match: regex.Match[str], today: date) -> date:
    if match["named"]:
        return today - timedelta(days=_DAYS_AGO[match["named"].casefold()])
    year, month, day = int(match["year"]), match["month"].casefold(), int(match["day"])
    sambat = year >= _FIRST_SAMBAT_YEAR
    try:
        number = int(month) if month.isdigit() else (MONTHS if sambat else GREGORIAN_MONTHS)[month]
        return from_sambat(year, number, day) if sambat else date(year, number, day)
    except (KeyError, ValueError) as error:
        raise Refusal("bad_date", typed=match[0]) from error


def take_account(text: str) -> tuple[str | None, str]:
    """The name after the word "account", and the text before that word."""
    before, *named = regex.split(r"(?i)(?<!\S)(?:account|khata|खाता)[:=]?\s+", text, maxsplit=1)
    return named[0].strip() if named else None, before.strip()


def take_named_numbers(
    words: list[str], names: dict[str, str]
) -> tuple[dict[str, Decimal], list[str]]:
    """Pairs such as "wacc 500" or "10% bonus", under the names' values; and the other words."""
    found, rest = {}, [word.removesuffix("%") for word in words]
    number_first = bool(rest) and rest[-1].casefold() in names
    for word in [word for word in rest if word.casefold() in names]:
        position = rest.index(word) - number_first
        if 0 <= position < len(rest) - 1:
            number = read_number(rest[position + (not number_first)])
            if number is not None:
                found[names[word.casefold()]] = number
                del rest[position : position + 2]
    return found, rest
