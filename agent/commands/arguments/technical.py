"""Reads the indicators of a chart command, and the conditions of a screen."""

import re
from decimal import Decimal
from typing import Any

from agent.commands.invocation import Invocation
from agent.parsing.command_values import only_rupees, read_number
from market.prices.baselines import AVERAGE_DAYS, RETURN_DAYS
from market.symbols.indices import sector_named

_INDICATOR = re.compile(
    r"""(?<![^\s,+])(?:
        (?P<average>[sde]?ma) (?: [ :-]? (?P<days>\d{1,4}) )?
      | (?P<days_first>\d{1,3}) [ -]? (?P<average_last>[sde]?ma)
      | (?P<bollinger>bb|bollinger|बोलिन्जर) (?:\ bands?)?
      | (?P<rsi>rsi|आरएसआई) (?:\ ?14)?
      | (?P<macd>macd)
    )(?![^\s,+])[,+]?""",
    re.VERBOSE | re.IGNORECASE,
)
_JOINING = re.compile(r"(?<!\S)(?:with|and|ra|sahit|र|सहित)(?!\S)", re.IGNORECASE)

_FIGURES = {
    "price": "price",
    "change": "change_percent",
    "pe": "pe",
    "pb": "pb",
    "dividend": "dividend_percent",
    "yield": "yield_percent",
    "turnover": "turnover",
    "high": "below_high_percent",
    "low": "above_low_percent",
    "volume": "volume",
    "relvolume": "volume_ratio",
    "rsi": "rsi",
    "return": "return_1y_percent",
    **{f"return{period}": f"return_{period}_percent" for period in RETURN_DAYS},
    **{f"{ma}{n}": f"from_average_{n}_percent" for n in AVERAGE_DAYS for ma in ("ma", "sma")},
}
_CONDITION = re.compile(
    r"(?<![a-z/])([a-z/][a-z/\d]{0,19}) *([<>])(=?) *(-?)([\d,.]+)%?"
    r"( *[^\s\d<>]{1,20}(?!\S| *[<>]))?"
)
_REWRITES = (
    (re.compile(r"p/([eb])"), r"p\1"),
    (re.compile(r"\bprice ?([<>]=?) ?(s?ma\d{1,3})\b"), r"\2\g<1>0"),
    (re.compile(r"\bvolume ?([<>]=? ?[\d.]{1,8}) ?[x×](?!\S)"), r"relvolume\1"),
    (re.compile(r"\breturn[ :_](\d[wmy])"), r"return\1"),
)
_AT_LIMIT = re.compile(
    r"(?<!\S)(?:(upper|lower) )?(?:limit|circuit|सर्किट)(?::(up|down|upper|lower))?(?!\S)"
)
_SIDES = {"": "either", "up": "upper", "upper": "upper", "down": "lower", "lower": "lower"}
_OPTION = re.compile(r"(sort) *: *(-?)(\w+)")
_LEAST_STEP = Decimal("0.0001")


def take_indicators(text: str) -> tuple[list[str], str]:
    """The indicators in a chart command, as the tool names them, and the rest of it."""
    names = []
    for found in _INDICATOR.finditer(text):
        if average := (found["average"] or found["average_last"] or "").casefold():
            days = found["days"] or found["days_first"]
            kind = "ema" if average == "ema" else "sma"
            names += [f"{kind}{int(n)}" for n in ([days] if days else ["20", "50"])]
        else:
            names += [name for name in ("bollinger", "rsi", "macd") if found[name]]
    if not names:
        return [], text
    rest = _JOINING.sub(" ", _INDICATOR.sub(" ", text))
    return list(dict.fromkeys(names)), " ".join(rest.split()).strip(", ")


async def screen(command: Invocation) -> None:
    """[SECTOR] [FIGURE<N | FIGURE>N]... [limit[:up|:down]] [sort:FIGURE | sort:-FIGURE] [page:N]"""
    text = only_rupees(command.without_page()).casefold()
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    options = {name: (minus, value) for name, minus, value in _OPTION.findall(text)}
    sides = {_SIDES[before or after] for before, after in _AT_LIMIT.findall(text)}
    text = _AT_LIMIT.sub("", _OPTION.sub("", text))
    conditions = [_condition(command, *found) for found in _CONDITION.findall(text)]
    sector_name = _CONDITION.sub(lambda m: "" if _is_a_scale(m[6]) else m[6] or "", text).strip()
    sector = sector_named(sector_name)
    descending, sort = options.get("sort", ("-", "turnover"))
    if sort not in _FIGURES or (sector_name and not sector):
        raise command.not_understood(sector_name if sort in _FIGURES else sort)
    await command.call_for_page(
        "screen_stocks",
        sector=sector,
        where=conditions,
        sort_by=_FIGURES[sort],
        ascending=not descending,
        at_limit="either" if len(sides) > 1 else next(iter(sides), None),
    )


def _condition(command: Invocation, *found: str) -> dict[str, Any]:
    figure, sign, or_equal, minus, number, word = found
    bound = read_number(number + word if _is_a_scale(word) else number)
    if figure not in _FIGURES or bound is None:
        raise command.not_understood(number if figure in _FIGURES else figure)
    bound, short = -bound if minus else bound, 0 if or_equal else _LEAST_STEP
    limit = {"max": bound - short} if sign == "<" else {"min": bound + short}
    return {"figure": _FIGURES[figure]} | limit


def _is_a_scale(word: str | None) -> bool:
    """Whether the word after a number multiplies it, as "lakh" does, and so is no sector's name."""
    return read_number(f"1{word or ''}") is not None
