"""Finds a holiday on the exchange's list by its name, in either script and any usual spelling."""

from collections.abc import Mapping
from datetime import date, timedelta
from itertools import pairwise

import regex

from market.symbols.spelling import sound

_FESTIVALS = (
    (
        "dashain dasai dashai dashera dussehra badadashain दशैं दशैँ दसैं दशै दशहरा बडादशैं",
        "fulpati phoolpati astami mahaastami mahanawami dashami bijayadashami",
    ),
    (
        "tihar deepawali dipawali diwali तिहार दीपावली दिवाली",
        "laxmipuja gaipuja gobardhan mhapuja bhaitika",
    ),
    ("chhath chhat छठ", ""),
    ("holi fagu होली फागु", ""),
    ("shivaratri shivratri mahashivaratri शिवरात्रि महाशिवरात्रि", ""),
    ("lhosar losar loshar lhochhar ल्होसार लोसार ल्होछार", ""),
    ("christmas xmas क्रिसमस", ""),
    ("eid id ईद", ""),
    ("newyear nayabarsa nawabarsa नयाँवर्ष नववर्ष", ""),
    ("janai rakshabandhan rakhi जनै रक्षाबन्धन", ""),
    ("janmashtami janmasthami krishnastami जन्माष्टमी कृष्णाष्टमी", ""),
    ("republic ganatantra गणतन्त्र", ""),
    ("constitution sambidhan संविधान", ""),
    ("election chunab nirbachan चुनाव निर्वाचन", ""),
)
"""Each festival's names, and then its days that the exchange lists under names of their own."""
_FILLER = frozenset(map(sound, ("bida", "holiday", "holidays", "day", "festival", "parva", "ko")))
_ONE_FESTIVAL = timedelta(days=20)


def days_named(name: str, holidays: Mapping[date, str], today: date) -> list[date]:
    """The days of the current or next such holiday, or else of the latest. Empty if none fits."""
    asked = _sounds(name)
    listed = {day: _sounds(holiday) for day, holiday in sorted(holidays.items())}
    wanted = {
        word
        for names, parts in _FESTIVALS
        if _with_pairs(asked) & set(_sounds(names))
        for word in _sounds(f"{names} {parts}")
    }
    of_the_festival = [day for day, words in listed.items() if wanted & _with_pairs(words)]
    by_name = [day for day, words in listed.items() if asked and _has_all(words, asked)]
    # "Tamu Lhosar" is one of several Lhosars, but "Dashain" is more than the days so named.
    days = by_name if by_name and (len(asked) > 1 or not wanted) else of_the_festival
    nearest = next((day for day in days if day >= today), max(days, default=today))
    return [day for day in days if abs(day - nearest) <= _ONE_FESTIVAL]


def _sounds(name: str) -> list[str]:
    words = map(sound, regex.findall(r"[\p{L}\p{M}]+", name.casefold()))
    return [word for word in words if word and word not in _FILLER]


def _with_pairs(words: list[str]) -> set[str]:
    """Adds neighbouring words joined together, as a name may be one word or two."""
    return {*words, *(sound(first + second) for first, second in pairwise(words))}


def _has_all(words: list[str], asked: list[str]) -> bool:
    known = _with_pairs(words)
    return known.issuperset(asked) or sound("".join(asked)) in known
