"""What a ledger is made of."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

SYMBOL_PATTERN = re.compile(r"[A-Z][A-Z0-9/.-]{0,19}")
"""What a ledger accepts as a symbol, whether or not NEPSE lists it."""

MAIN_ACCOUNT = "main"
LONG_AGO = date.min
"""The day of units that were there before any record begins."""
UNREAD_SYMBOL = ""
"""Stands for a file's row whose symbol could not be read."""
FUND_UNITS, REINVESTED = "fund", "reinvested"
"""References of the history's allotments: a fund's units, and those that its dividend bought."""
OPENING = "opening"
"""The reference of a holding that the user stated, with its WACC and no date of purchase."""
INSTALMENT = "sip"
"""The reference of a purchase that is a SIP's instalment."""
INTEREST = "interest"
"""The reference of a dividend entry that is really a debenture's interest."""
FROM_A_TEXT = "text"
"""Begins the reference of a trade from a broker's text. The broker's number may follow."""

Source: TypeAlias = Literal["typed", "values", "shares", "wacc", "history", "trades"]
"""Typed by the user, or one of the five exports."""

Kind: TypeAlias = Literal[
    "buy", "sell", "ipo", "bonus", "rights", "merger_in", "merger_out", "dividend",
    "added", "removed",  # units that came or went, we do not know how
    "holding", "wacc", "unreadable",  # what a statement says, which moves nothing by itself
]  # fmt: skip

_SIGNS: dict[Kind, int] = dict.fromkeys(("buy", "ipo", "bonus", "rights", "merger_in", "added"), 1)
_SIGNS |= dict.fromkeys(("sell", "merger_out", "removed"), -1)


@dataclass(frozen=True, slots=True)
class Entry:
    """One event or stated balance of one security, typed or imported."""

    symbol: str
    kind: Kind
    day: date
    quantity: Decimal = Decimal(0)
    price: Decimal | None = None
    """For one unit. For a dividend, the whole amount before tax."""
    balance: Decimal | None = None
    """After it, if it is from the transaction history."""
    reference: str = ""
    """A fill's trade id, the kind of a fund's allotment, or what a merger's two halves share."""
    source: Source = "typed"
    account: str = MAIN_ACCOUNT
    change: int = 0
    """Rises with each thing that the user recorded or imported, and is what undo takes back."""
    credited: date | None = None
    """When the demat account moved, if the history tells. It is worked out, not stored."""
    undated: bool = False
    """It bears the day on which it was typed, so it may really be older. Worked out too."""

    @property
    def movement(self) -> Decimal:
        return self.quantity * _SIGNS.get(self.kind, 0)

    @property
    def is_trade(self) -> bool:
        return self.kind in ("buy", "sell")

    @property
    def is_interest(self) -> bool:
        return self.kind == "dividend" and self.reference == INTEREST

    @property
    def is_from_a_text(self) -> bool:
        return self.source == "typed" and self.is_trade and self.reference.startswith(FROM_A_TEXT)


class LedgerWarning(NamedTuple):
    """Something that the user should check. The code is a key in the catalogues' `doubts`."""

    code: str
    symbol: str
    first: Decimal | date | None = None
    second: Decimal | date | None = None


def account_name(typed: str) -> str:
    return " ".join(typed.casefold().split())
