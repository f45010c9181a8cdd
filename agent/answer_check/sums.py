"""The short sums that a reader could redo: one or two steps, on figures whose units fit."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import accumulate, combinations, permutations
from typing import NamedTuple

from market.facts import Unit


class Operand(NamedTuple):
    """A figure in a sum. If it has no unit, it may be money, units or a plain number."""

    value: Decimal
    unit: Unit | None


def forms_of(operand: Decimal) -> set[Decimal]:
    """What an operand may stand for. 0.1, 0.9 and 1.1 may each be 10%."""
    return {operand, operand * 100, abs(operand - 1) * 100} if operand < 2 else {operand}


def sums_of(operands: Sequence[Operand], unit: Unit | None) -> Iterator[Decimal]:
    """Every result that has the unit, or every result at all for None."""
    money, units, percents = (_having(operands, each) for each in ("money", "units", "percent"))
    if unit in ("money", None):
        yield from _of_money(money, units, percents)
    if unit in ("units", None):
        yield from _totals(units)
        for whole in (*(a / b for a, b in permutations(money, 2)), *_parts(units, percents)):
            yield from (whole.to_integral_value(way) for way in (ROUND_FLOOR, ROUND_CEILING))
    if unit in ("percent", None):
        yield from _totals(percents)
        yield from (100 - rate for rate in percents)
        for amounts in (money, units):
            for part, whole in permutations(amounts, 2):
                yield from (100 * part / whole, 100 * abs(part - whole) / whole)
    if unit is None:
        yield from (a / b for a, b in permutations(money, 2))


def _of_money(
    money: Sequence[Decimal], units: Sequence[Decimal], percents: Sequence[Decimal]
) -> Iterator[Decimal]:
    yield from _totals(money)
    yield from _parts(money, percents)
    yield from percents  # a dividend is a percentage of Rs 100
    for quantity in units:
        yield from (rate * quantity for rate in percents)
        yield from (amount / quantity for amount in money)
        yield from (price * quantity for price in money)
        yield from (abs(a - b) * quantity for a, b in combinations(money, 2))


def _having(operands: Sequence[Operand], unit: str) -> list[Decimal]:
    fitting = (unit,) if unit == "percent" else (unit, None)
    return [operand.value for operand in operands if operand.value and operand.unit in fitting]


def _totals(values: Sequence[Decimal]) -> Iterator[Decimal]:
    """Of any two, their difference, and the total of any that stand in a row."""
    for a, b in combinations(values, 2):
        yield from (a + b, abs(a - b))
    for start in range(len(values)):
        yield from list(accumulate(values[start:]))[2:]


def _parts(wholes: Sequence[Decimal], percents: Sequence[Decimal]) -> Iterator[Decimal]:
    for whole in wholes:
        for part in (whole * rate / 100 for rate in percents):
            yield from (part, whole + part, whole - part)
