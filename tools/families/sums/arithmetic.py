"""A calculator, so that the model never needs mental arithmetic."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from decimal import Context, Decimal, DecimalException, localcontext
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from market import facts
from market.values import four_places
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
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,39}")
_MOST_EXPRESSIONS = 12


class Sum(Result):
    """An expression and its value."""

    expression: str = Field(exclude=True)
    result: Annotated[Decimal, facts.WORKED_OUT]

    def card(self, words: Words) -> Card:
        return Card(lines=(f"{self.expression} = {words.units(self.result)}",))


class Sums(Result):
    """Several named expressions, worked out in order."""

    expressions: dict[str, str] = Field(exclude=True)
    results: Annotated[dict[str, Decimal], facts.WORKED_OUT]

    def card(self, words: Words) -> Card:
        lines = (
            f"{name}: {self.expressions[name]} = {words.units(result)}"
            for name, result in self.results.items()
        )
        return Card(lines=tuple(lines))


def _checked(expressions: dict[str, str] | None, info: ValidationInfo) -> dict[str, str] | None:
    """Part of validation, so that a malformed call does not count against the user's limit."""
    if "expression" in info.data and bool(info.data["expression"]) == bool(expressions):
        raise ValueError("give either expression or expressions")
    if not all(map(_NAME.fullmatch, expressions or ())):
        raise ValueError("a name is up to 40 Latin letters, digits and _, with no digit first")
    return expressions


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
    ]
    | None = None,
    expressions: Annotated[
        dict[str, Annotated[str, Field(max_length=300, pattern=r"^[A-Za-z0-9_+\-*/(). ]+$")]]
        | None,
        Field(
            validate_default=True,
            min_length=1,
            max_length=_MOST_EXPRESSIONS,
            description="Several at once, by name. A later one may use an earlier one's name: "
            '{"fall": "8000*0.1", "left": "8000-fall"}',
        ),
        AfterValidator(_checked),
    ] = None,
) -> Sum | Sums:
    """Works out arithmetic exactly, to four decimal places: one expression, or several named ones.

    Use it for a difference, product, ratio or percentage that no other tool gives, and put all that
    the answer needs in one call. Do not use it for fees, tax, dividends, a new average cost or a
    target price, which have their own tools. It needs either expression or expressions, with
    numbers from tool results or from the user.
    """
    if expression:
        try:
            return Sum(expression=expression, result=_work_out(expression, {})[1])
        except (SyntaxError, DecimalException) as error:
            raise PublicRefusal("bad_sum") from error
    assert expressions
    exact: dict[str, Decimal] = {}
    rounded: dict[str, Decimal] = {}
    for name, text in expressions.items():
        try:
            exact[name], rounded[name] = _work_out(text, exact)
        except (SyntaxError, DecimalException) as error:
            raise PublicRefusal("bad_named_sum", name=name) from error
    return Sums(expressions=expressions, results=rounded)


def _work_out(expression: str, earlier: Mapping[str, Decimal]) -> tuple[Decimal, Decimal]:
    """Its value in full, for later expressions, and to four places."""
    source = re.sub(r"(?<![\w.])0+(?=\d)", "", expression)
    # The prefix lets "yield" and "return" be names, and the space makes 1e9 and 0x10 errors.
    source = _NAME.sub(r" _\g<0>", source).strip()
    with localcontext(_WITHIN):
        value = _value(ast.parse(source, mode="eval").body, source, earlier)
        return value, four_places(value)


def _value(node: ast.expr, source: str, earlier: Mapping[str, Decimal]) -> Decimal:
    match node:
        case ast.Constant(int() | float()):
            return +Decimal(source[node.col_offset : node.end_col_offset])
        case ast.Name(prefixed) if prefixed[1:] in earlier:
            return earlier[prefixed[1:]]
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return _value(operand, source, earlier) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            operands = (_value(side, source, earlier) for side in (left, right))
            return _OPERATORS[type(sign)](*operands)
    raise SyntaxError
