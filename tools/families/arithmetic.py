"""A calculator, so that the model never needs mental arithmetic."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import Context, Decimal, DecimalException, localcontext
from typing import Annotated

from pydantic import Field

from market.figures import four_places
from messaging.replies import Card
from messaging.words import Words
from tools.context import Public
from tools.definition import Risk, tool
from tools.results import PublicRefusal, Result

_OPERATORS: dict[type[ast.operator], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
}
_WITHIN = Context(prec=28, Emax=18, Emin=-18)  # so 9**9**9 overflows at once


class Sum(Result):
    expression: str = Field(exclude=True)
    result: Decimal

    def card(self, words: Words) -> Card:
        return Card(lines=(f"{self.expression} = {words.units(self.result)}",))


@tool(Risk.LOW, derives=True)
async def calculate(
    context: Public,
    expression: Annotated[
        str,
        Field(
            max_length=300,
            pattern=r"^[0-9+\-*/(). ]+$",
            description="With + - * / // ** and brackets, and no commas: (545-500)/500*100",
        ),
    ],
) -> Sum:
    """Works out one arithmetic expression exactly, to four decimal places.

    Use it for every difference, product, ratio or percentage that no other tool has given you. Do
    not use it for fees, tax or dividends, which have their own tools. It needs an expression whose
    numbers come from tool results or from the user.
    """
    source = re.sub(r"(?<![\d.])0+(?=\d)", "", expression)
    try:
        with localcontext(_WITHIN):
            result = four_places(_value(ast.parse(source, mode="eval").body, source))
    except (SyntaxError, DecimalException) as error:
        raise PublicRefusal("bad_sum") from error
    return Sum(expression=expression, result=result)


def _value(node: ast.expr, source: str) -> Decimal:
    match node:
        case ast.Constant(int() | float()):
            return +Decimal(source[node.col_offset : node.end_col_offset])
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return _value(operand, source) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left, source), _value(right, source))
    raise SyntaxError
