"""The kinds of argument that several tools take."""

from datetime import date
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from market.board import Board
from market.funds.symbols import current_symbol
from market.symbols.names import Ambiguous, Foreign, Stray, Unknown
from market.values import Security
from messaging.words import grouped
from tools.context import Public
from tools.results import Choices, PublicRefusal

MOST_SYMBOLS = 5
"""How many one command may name."""

ONE_LINE = r"^[^\x00-\x1f]+$"


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number, not true or false")
    return value


def _not_a_number(value: object) -> object:
    if isinstance(value, int | float) or (isinstance(value, str) and value.isdigit()):
        raise ValueError("expected a date such as 2026-08-21")
    return value


Side = Literal["buy", "sell"]
Symbol = Annotated[
    str,
    Field(
        min_length=1,
        max_length=80,
        pattern=ONE_LINE,
        description="A NEPSE symbol such as NABIL, or a company's name in Latin letters",
    ),
]
Quantity = Annotated[
    int, Field(ge=1, le=100_000_000, description="Units (kitta)"), BeforeValidator(_not_a_boolean)
]
Price = Annotated[
    Decimal, Field(gt=0, le=1_000_000, decimal_places=4, description="Nepali rupees for one unit")
]
Amount = Annotated[Decimal, Field(gt=0, le=10**11, decimal_places=2)]
# The upper bound also catches a Bikram Sambat year given as if it were Gregorian.
Day = Annotated[
    date,
    Field(ge=date(1990, 1, 1), lt=date(2050, 1, 1), description="Gregorian, never Bikram Sambat"),
    BeforeValidator(_not_a_number),
]
Account = Annotated[
    str,
    Field(
        min_length=1,
        max_length=40,
        pattern=ONE_LINE,
        description="The name of one of the user's accounts, only if they named one",
    ),
]
Percent = Annotated[Decimal, Field(ge=0, le=5000, decimal_places=4, description="Of par value")]
Gain = Annotated[Decimal, Field(gt=0, le=5000, decimal_places=4, description="Percent of the cost")]
HeldDays = Annotated[int, Field(ge=0, le=40_000)]
Page = Annotated[int, Field(ge=1, le=100)]
FiscalYear = Annotated[int, Field(ge=2060, le=2097, description="2082 for 2082/83")]

_TYPED: dict[str, tuple[Any, str]] = {
    name: (kind, code)
    for kind, code, names in (
        (Quantity, "bad_quantity", "quantity new_quantity held_quantity"),
        (
            Price,
            "bad_price",
            "price limit_price average_cost par_value purchase_price target_average",
        ),
        (Amount, "bad_amount", "amount budget profit"),
        (Gain, "bad_gain", "profit_percent"),
        (Percent, "bad_percent", "cash_percent bonus_percent rights_percent"),
        (HeldDays, "bad_days", "held_days"),
        (FiscalYear, "bad_fiscal_year", "fiscal_year"),
        (Day, "bad_day", "date"),
        (Account, "bad_account", "account"),
    )
    for name in names.split()
}


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_TYPED[name][0])


def check_typed(arguments: dict[str, Any]) -> dict[str, Any]:
    """Refuses in the user's language what the runner would refuse in English, for the model."""
    for name, value in arguments.items():
        if name in _TYPED and value is not None:
            try:
                _adapter(name).validate_python(value)
            except ValidationError as error:
                typed = grouped(value, places=0) if isinstance(value, Decimal) else str(value)
                raise PublicRefusal(_TYPED[name][1], typed=typed[:50]) from error
    return arguments


async def known_board(context: Public) -> Board:
    board = await context.exchange.board()
    if not board.securities and board.quotes.keys() <= board.open_ended.keys():
        raise PublicRefusal("no_market_data")
    return board


async def find_security(context: Public, text: str) -> Security:
    board = await known_board(context)
    if (fund := current_symbol(text.upper())) in board.open_ended and fund not in board.securities:
        raise PublicRefusal("open_ended_fund", symbol=fund)
    match board.names.find(text):
        case Security() as security:
            return security
        case Foreign():
            raise PublicRefusal("foreign", asked=text)
        case Ambiguous(candidates):
            raise _which_of(candidates, "ambiguous", text)
        case Stray((security,), words):  # no button: it would run the call without those words
            raise PublicRefusal("stray_words", symbol=security.symbol, words=words)
        case Unknown(nearest) if nearest:
            raise _which_of(nearest, "unknown_symbol", text)
        case _:
            raise PublicRefusal("not_on_nepse", asked=text)


def label(security: Security) -> str:
    if security.name == security.symbol:
        return security.symbol
    return f"{security.symbol} ({security.name})"


def _which_of(securities: tuple[Security, ...], code: str, asked: str) -> PublicRefusal:
    choices = Choices({security.symbol: security.symbol for security in securities}, asked=asked)
    return PublicRefusal(code, choices, asked=asked, matches=[*map(label, securities)])
