"""Reads chart indicators, technical screens and alert conditions from a message's terms.

Each function gives the words of a command line. It gives None if a figure would be left over, or
could mean two things.
"""

from collections.abc import Sequence

from agent.everyday.terms import Term

_PLAIN_INDICATORS = {"bollinger": "bb", "rsi": "rsi", "macd": "macd"}
_AVERAGES = {"exponential_average": "ema", "moving_average": "sma"}


def _concepts(terms: Sequence[Term]) -> set[str]:
    return {concept for term in terms for concept in term.concepts}


def _numbers(terms: Sequence[Term]) -> list[str]:
    return [term.value for term in terms if "number" in term.concepts]


def direction(said: set[str]) -> str:
    """Gives above or below. Empty if the message has neither, or both."""
    up, down = said & {"above", "went_up"}, said & {"below", "went_down"}
    return "" if bool(up) == bool(down) else "above" if up else "below"


def _lengths(terms: Sequence[Term]) -> list[str]:
    """The days of moving averages, as in "50 day" or "ema 20"."""
    days = [t.value[:-1] for t in terms if "period" in t.concepts and t.value.endswith("d")]
    return [*_numbers(terms), *days]


def indicators(terms: Sequence[Term]) -> str | None:
    """With the chart's period, if there is one."""
    said = _concepts(terms)
    names = [name for concept, name in _PLAIN_INDICATORS.items() if concept in said]
    kinds = [kind for concept, kind in _AVERAGES.items() if concept in said]
    periods = [term.value for term in terms if "period" in term.concepts]
    if kinds:
        periods = [period for period in periods if not period.endswith("d")]
        names += [kinds[0] + days for days in _lengths(terms) or [""]]
    is_unclear = kinds[1:] or periods[1:] or (_numbers(terms) and not kinds)
    uncounted = _concepts([term for term in terms if "period" not in term.concepts])
    if is_unclear or uncounted & {"week", "month", "year", "since", "all_time", "ytd"}:
        return None
    return " ".join([*periods, *names])


def alert_condition(terms: Sequence[Term]) -> str | None:
    said, numbers = _concepts(terms), _numbers(terms)
    if numbers[1:] or "period" in said or len(said & {"trailing", "rsi", "volume", "circuit"}) > 1:
        return None
    number, way = "".join(numbers), direction(said)
    if "percent" in said:
        if not number or said & {"rsi", "volume", "circuit"}:
            return None
        if "trailing" in said:
            return f"trailing {number}%"
        kind = {"above": "rise", "below": "fall", "": "move"}[way]
        if not way and "swings" not in said:
            return None
        # "5% down from here" and a stop loss are levels, and not a day's change.
        return None if said & {"stop_loss", "target", "from_here"} else f"{kind} {number}%"
    if "volume" in said:
        is_a_multiple = "times" in said or not number
        return f"volume {number}" if is_a_multiple and way != "below" else None
    if extreme := said & {"oversold", "overbought"}:
        return None if number or len(extreme) > 1 else extreme.pop()
    if "rsi" in said and number:
        return f"rsi {way} {number}"
    return "limit" if "circuit" in said and not number else None


def screen_condition(terms: Sequence[Term]) -> str | None:
    said, numbers = _concepts(terms), _numbers(terms)
    asked = said & {"oversold", "overbought", "rsi", "volume", "circuit", "moving_average"}
    sign = {"above": ">", "below": "<", "": ""}[direction(said)]
    if len(asked) != 1 or len(_lengths(terms)) > 1:
        return None
    if "moving_average" in asked:
        return f"price{sign}ma{_lengths(terms)[0]}" if sign and _lengths(terms) else None
    if "period" in said:
        return None
    if numbers:
        if "rsi" in asked and sign:
            return f"rsi{sign}{numbers[0]}"
        is_a_multiple = said >= {"volume", "times"} and sign != "<"
        return f"relvolume>={numbers[0]} sort:-relvolume" if is_a_multiple else None
    side = "up" if "upper_circuit" in said else "down" if "lower_circuit" in said else ""
    return {
        "oversold": "rsi<=30 sort:rsi",
        "overbought": "rsi>=70 sort:-rsi",
        "volume": "relvolume>=2 sort:-relvolume" if "unusual" in said else None,
        "circuit": f"limit:{side}".rstrip(":"),
    }.get(asked.pop())
