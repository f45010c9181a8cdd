"""Reads the numbers, dates and account names that people type in commands."""

from datetime import date, timedelta
from decimal import Decimal
from itertools import takewhile

import regex

from config.files import read_toml
from market.sambat import MONTHS, fiscal_year_of, from_sambat
from tools.results import Refusal

LATIN_DIGITS = str.maketrans("०१२३४५६७८९", "0123456789")
PLAIN_LETTERS = LATIN_DIGITS | str.maketrans("İı", "Ii")
"""A pattern that ignores case takes the Turkish letters for an i, but `casefold` does not."""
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
    r"(?:(?:n?rs|npr|रु|रू)\.? *)?"
    r"(?P<digits>(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d{1,15})(?:\.\d{1,9})?)"
    r" *(?P<scale>\L<scales>)?(?:/-)?",
    scales=SCALES,
)
_FILLER = {"at", "on", "of", "each", "units", "shares", "kitta", "कित्ता", "ma", "मा"}
_FILLER |= {"rs", "rs.", "npr", "nrs", "rupees", "रु", "रु.", "रू", "रू.", "रुपैयाँ"}
_OTHER_CURRENCY = regex.compile(
    r"""(?<![\p{L}\p{M}]) (?: \L<names> (?=(?:ko|ma|को|मा)?(?![\p{L}\p{M}])) | भा\.\ ?र[ुू] )
      | (?!₨ | (?<!\S)\$[a-z]) \p{Sc}  # $NABIL is a symbol
    """,
    regex.VERBOSE | regex.IGNORECASE,
    names=read_toml("aliases.toml")["currencies"].split(),
)
FIRST_SAMBAT_YEAR = 2050  # NEPSE opened in 2050 BS, and no trade is that late in the Gregorian
_DAYS_AGO = {"today": 0, "aja": 0, "aaja": 0, "आज": 0, "yesterday": 1, "hijo": 1, "हिजो": 1}
_DAYS_AGO |= dict.fromkeys(("tomorrow", "bholi", "voli", "भोलि", "भोली"), -1)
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
_UNCLEAR_DATE = regex.compile(
    r"""(?<![\w/.-])(?:
        \d{1,2} [-/.] \d{1,2} [-/.] (?:\d\d){1,2}  # the day first, or the month?
      | \d{1,2} (?:st|nd|rd|th)? \s+ \L<months> (?!\s+\d{1,2}\b)  # of which year?
      | \L<months> \s+ \d{1,2}
    )(?![\w/-])""",
    regex.VERBOSE | regex.IGNORECASE,
    months=[*MONTHS, *GREGORIAN_MONTHS],
)
_FISCAL_YEAR = regex.compile(
    r"""(?<!\S) (?:(?:fy|आ\.?व\.?) \s*)? (?:
        (?P<year>\d{4}) (?:[/-]\d{2,4})?
      | 0?(?P<short>\d\d) [/-] \d{2,3}
      | (?P<last>last \s+ year | pohor | पोहोर)
    )(?!\S)""",
    regex.VERBOSE | regex.IGNORECASE,
)
_ACCOUNT = regex.compile(
    r"""(?:(?<!\S)
        (?P<owner>[^\s\d]+?) (?:\s+(?:ko|को) | (?<!e|े|ए)(?:ko|को) | ['’]s) \s+  # not kineko
      | (?<!\S) (?P<pointed>(?:my|this|mero|yo|मेरो|यो) \s+)?
    )(?:account|khata|खाता)(?:(?P<colon>\s*:|=)\s*|(?P<into>ma|मा)?(?:[\s.,।]+|$))""",
    regex.VERBOSE | regex.IGNORECASE,
)
_NEVER_IN_A_NAME = {"ho", "yo", "ma", "hai", "हो", "यो", "मा", "है", "please", "on", "is"}
_NEVER_IN_A_NAME |= {"file", "फाइल", "statement", "history", "details", "import"}


def read_number(text: str) -> Decimal | None:
    """Such as 1,200.50, Rs.500, १२०० or "2 lakh"."""
    match = _NUMBER.fullmatch(text.translate(LATIN_DIGITS).casefold().strip())
    if match is None:
        return None
    return Decimal(match["digits"].replace(",", "")) * SCALES.get(match["scale"], 1)


def only_rupees(text: str) -> str:
    """Refuses a line that names other money, since its figure would be taken for rupees."""
    if currency := _OTHER_CURRENCY.search(text):
        raise Refusal("only_rupees", currency=currency[0])
    return text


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
    text = text.translate(PLAIN_LETTERS)
    rest = _DATE.sub("", text).strip()
    if unclear := _UNCLEAR_DATE.search(rest):
        raise Refusal("unclear_date", typed=unclear[0])
    return [_date(match, today) for match in _DATE.finditer(text)], rest


def _date(match: regex.Match[str], today: date) -> date:
    if match["named"]:
        return today - timedelta(days=_DAYS_AGO[match["named"].casefold()])
    year, month, day = int(match["year"]), match["month"].casefold(), int(match["day"])
    sambat = year >= FIRST_SAMBAT_YEAR
    try:
        number = int(month) if month.isdigit() else (MONTHS if sambat else GREGORIAN_MONTHS)[month]
        return from_sambat(year, number, day) if sambat else date(year, number, day)
    except (KeyError, ValueError) as error:
        raise Refusal("bad_date", typed=match[0]) from error


def take_fiscal_year(text: str, today: date) -> tuple[int | None, str]:
    """The 2082 in "2082/83", "82/83" or "last year", and the text without it."""
    typed = _FISCAL_YEAR.search(text.translate(LATIN_DIGITS))
    if typed is None:
        return None, text
    rest = text[: typed.start()] + text[typed.end() :]
    if typed["last"]:
        return fiscal_year_of(today) - 1, rest
    return int(typed["year"] or f"20{typed['short']}"), rest


def take_account(text: str) -> tuple[str | None, str]:
    """The name in "account aama" or "aama ko khata", and the rest of the text."""
    match = _ACCOUNT.search(text)
    if match is None:
        return None, text.strip()
    before, after = text[: match.start()], text[match.end() :]
    if match["owner"] and not match["colon"]:
        name, rest = match["owner"], after.split()
    else:
        name, rest = ("", after.split()) if match["into"] else _leading_name(after)
        if not name and len(rest) == 1 and not (match["pointed"] or match["into"]):
            name, rest = rest[0], []  # "ma" is also mother
    rest = [word for word in rest if word.casefold() not in _NEVER_IN_A_NAME]
    return name or None, " ".join([*before.split(), *rest])


def _leading_name(text: str) -> tuple[str, list[str]]:
    """It ends at a date, even one that cannot be read, or where the sentence goes on."""
    latin = text.translate(LATIN_DIGITS)
    dates = (_DATE.search(latin), regex.search(r"(?<!\S)\d+[-/.]\d", latin))
    end = min((found.start() for found in dates if found), default=len(text))
    words = text[:end].split()
    name = list(takewhile(lambda word: word.casefold().strip(".,।") not in _NEVER_IN_A_NAME, words))
    return " ".join(name).rstrip(".,।"), [*words[len(name) :], *text[end:].split()]
